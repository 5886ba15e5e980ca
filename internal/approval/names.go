package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/wording"
)

// Names turns ids into what people call things, where the runtime lets that be read.
// The zero Names knows none. It never changes once made.
type Names struct {
	Projects []client.Project
	Roster   []client.Reviewer
	people   []client.Person
	byID     map[string]string
}

// NewNames indexes the projects, the roster and, for a tenant admin, the directory.
func NewNames(projects []client.Project, roster []client.Reviewer, people []client.Person) Names {
	names := Names{Projects: projects, Roster: roster, people: people, byID: map[string]string{}}
	learn := func(id, name string) {
		if name != "" {
			names.byID[strings.ToLower(id)] = name
		}
	}
	for _, project := range projects {
		learn(project.ID, project.Name)
	}
	for _, person := range people {
		learn(person.UserID, cmp.Or(person.DisplayName, person.PrimaryEmail))
	}
	for _, reviewer := range roster {
		learn(reviewer.UserID, reviewer.DisplayName)
		learn(reviewer.ID, names.byID[strings.ToLower(reviewer.UserID)])
	}
	return names
}

// Of is the name of a project, a user or a roster row, or "".
func (n Names) Of(id string) string { return n.byID[strings.ToLower(id)] }

// Project falls back to the start of the id.
func (n Names) Project(id string) string { return cmp.Or(n.Of(id), ShortID(id)) }

// Actor names user:<id>. Any other actor stays as it is written.
func (n Names) Actor(actor string) string {
	return cmp.Or(n.Of(strings.TrimPrefix(actor, "user:")), actor)
}

// Reviewer falls back to the user's id.
func (n Names) Reviewer(r client.Reviewer) string {
	return cmp.Or(r.DisplayName, n.Of(r.UserID), r.UserID)
}

// Decider prefers the name that was recorded with the decision.
func (n Names) Decider(d *client.Decision) string {
	return cmp.Or(d.DeciderName, n.Of(d.ReviewerID), n.Of(strings.TrimPrefix(d.DecidedBy, "user:")), "another reviewer")
}

// ActiveReviewer finds a user's row on a roster.
func ActiveReviewer(roster []client.Reviewer, userID string) (client.Reviewer, bool) {
	i := slices.IndexFunc(roster, func(r client.Reviewer) bool { return r.Active() && SameID(r.UserID, userID) })
	if i < 0 {
		return client.Reviewer{}, false
	}
	return roster[i], true
}

// PersonName is the name, else the email, else the id.
func PersonName(p client.Person) string { return cmp.Or(p.DisplayName, p.PrimaryEmail, p.UserID) }

// NameAndEmail tells apart two people of one name.
func NameAndEmail(p client.Person) string {
	if p.DisplayName == "" || p.PrimaryEmail == "" {
		return PersonName(p)
	}
	return p.DisplayName + " (" + p.PrimaryEmail + ")"
}

// matchPeople gives those whose id, name or email is the query, or failing that, holds all its words.
func matchPeople(people []client.Person, query string) (found []client.Person, exactly bool) {
	words := strings.Fields(strings.ToLower(query))
	query = strings.Join(words, " ")
	var exact, partial []client.Person
	for _, person := range people {
		text := strings.ToLower(person.DisplayName + " " + person.PrimaryEmail)
		if SameID(query, person.UserID) || SameID(query, person.PrimaryEmail) || SameID(query, person.DisplayName) {
			exact = append(exact, person)
		} else if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			partial = append(partial, person)
		}
	}
	if exact != nil {
		return exact, true
	}
	return partial, false
}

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
		if SameID(row.ID, strings.TrimSpace(query)) {
			query = row.UserID
		}
	}
	return matchPeople(people, query)
}

// Ambiguous says that a query names several people.
func Ambiguous(query string, matches []client.Person) error {
	const mostNamed = 5
	names := wording.Join(matches[:min(len(matches), mostNamed)], ", ", NameAndEmail)
	return fmt.Errorf("%q could be %s: give their whole name, their email or their id", query, names)
}
