package query

import (
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/approval"
)

// Decider is whom by:NAME means on one runtime.
type Decider struct {
	// People is those whom the name fits. With none, it is compared with the name that a decision records,
	// which may be of someone who is gone.
	People []client.Person

	name   string
	viewer approval.Viewer
	// ids is the people's user ids, and each row that they have had on the roster.
	ids []string
}

// MeansViewer reports whether a decider's name is the word for oneself.
func MeansViewer(name string) bool { return strings.EqualFold(strings.TrimSpace(name), "me") }

// FindDecider takes me, a name or a part of one, an email or an id.
func FindDecider(name string, viewer approval.Viewer, names approval.Names) Decider {
	decider := Decider{name: strings.TrimSpace(name), viewer: viewer}
	if MeansViewer(name) {
		return decider
	}
	decider.People, _ = names.FindPeople(name)
	for _, person := range decider.People {
		decider.ids = append(decider.ids, person.UserID)
		for _, row := range names.Roster {
			if approval.SameID(row.UserID, person.UserID) {
				decider.ids = append(decider.ids, row.ID)
			}
		}
	}
	return decider
}

// Decided reports whether the entry's decision is theirs.
func (d Decider) Decided(e *approval.Entry) bool {
	switch {
	case e.Decision == nil:
		return false
	case MeansViewer(d.name):
		return d.viewer.Made(e.Decision)
	case len(d.People) == 0:
		return strings.EqualFold(d.name, e.Decision.DeciderName)
	}
	return slices.ContainsFunc(d.ids, func(id string) bool {
		return approval.SameID(id, e.Decision.ReviewerID) || approval.SameID("user:"+id, e.Decision.DecidedBy)
	})
}

// DeciderTerm is the search term for one person's decisions: by their name, if that is theirs alone.
func DeciderTerm(n approval.Names, reviewer client.Reviewer) string {
	name := n.Reviewer(reviewer)
	matches, _ := n.FindPeople(name)
	isTheirsAlone := len(matches) == 1 && approval.SameID(matches[0].UserID, reviewer.UserID)
	if !isTheirsAlone || MeansViewer(name) || strings.Contains(name, `"`) {
		return "by:" + reviewer.UserID
	}
	return Term("by", name)
}
