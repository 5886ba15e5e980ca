package inbox

import (
	"fmt"
	"slices"
	"strings"

	"signoff/client"
)

// FindPeople looks a name, an email or an id up on the roster and in the directory, as far as that is known.
// exactly is false if the query is only a part of what it matched.
func (n Names) FindPeople(query string) (found []client.Person, exactly bool) {
	people := slices.Clone(n.people)
	listed := map[string]bool{}
	for _, person := range people {
		listed[strings.ToLower(person.UserID)] = true
	}
	for _, row := range n.Roster {
		if !listed[strings.ToLower(row.UserID)] {
			listed[strings.ToLower(row.UserID)] = true
			people = append(people, client.Person{UserID: row.UserID, DisplayName: row.DisplayName})
		}
		// The id that `reviewers list` prints stands for its person.
		if sameID(row.ID, strings.TrimSpace(query)) {
			query = row.UserID
		}
	}
	return FindPeople(people, query)
}

// Ambiguous says that a query names several people.
func Ambiguous(query string, matches []client.Person) error {
	const mostNamed = 5
	var names []string
	for _, person := range matches[:min(len(matches), mostNamed)] {
		names = append(names, NameAndEmail(person))
	}
	return fmt.Errorf("%q could be %s: give their whole name, their email or their id", query, strings.Join(names, ", "))
}

// Decider is whom by:NAME and --decided-by mean on one runtime.
type Decider struct {
	// People is those whom the name fits. With none, it is compared with the name that a decision records,
	// which may be of someone who is gone.
	People []client.Person

	name   string
	viewer Viewer
	// ids is the people's user ids, and each row that they have had on the roster.
	ids []string
}

// MeansViewer reports whether a decider's name is the word for oneself.
func MeansViewer(name string) bool { return strings.EqualFold(strings.TrimSpace(name), "me") }

// FindDecider takes me, a name or a part of one, an email or an id.
func FindDecider(name string, viewer Viewer, names Names) Decider {
	decider := Decider{name: strings.TrimSpace(name), viewer: viewer}
	if MeansViewer(name) {
		return decider
	}
	decider.People, _ = names.FindPeople(name)
	for _, person := range decider.People {
		decider.ids = append(decider.ids, person.UserID)
		for _, row := range names.Roster {
			if sameID(row.UserID, person.UserID) {
				decider.ids = append(decider.ids, row.ID)
			}
		}
	}
	return decider
}

// Decided reports whether the entry's decision is theirs.
func (d Decider) Decided(e *Entry) bool {
	switch {
	case e.Decision == nil:
		return false
	case MeansViewer(d.name):
		return d.viewer.Made(e.Decision)
	case len(d.People) == 0:
		return strings.EqualFold(d.name, e.Decision.DeciderName)
	}
	return slices.ContainsFunc(d.ids, func(id string) bool {
		return sameID(id, e.Decision.ReviewerID) || sameID("user:"+id, e.Decision.DecidedBy)
	})
}

// DeciderTerm is the search term for one person's decisions: by their name, if that is theirs alone.
func (n Names) DeciderTerm(reviewer client.Reviewer) string {
	name := n.Reviewer(reviewer)
	matches, _ := n.FindPeople(name)
	switch {
	case len(matches) != 1 || !sameID(matches[0].UserID, reviewer.UserID) || MeansViewer(name),
		strings.Contains(name, `"`):
		return "by:" + reviewer.UserID
	case len(splitSearch(name)) > 1:
		return `by:"` + name + `"`
	}
	return "by:" + name
}
