package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/inbox"
)

// maxWaitTokens is how many the API takes at once.
const maxWaitTokens = 50

var orders = []client.Order{client.OldestFirst, client.NewestFirst}

func statusWords() []client.Status {
	return slices.Concat([]client.Status{"open", "closed", "all"}, client.OpenStatuses, client.ClosedStatuses)
}

// selection is what list's flags ask of every runtime.
type selection struct {
	query  client.Query
	filter inbox.Filter
	// period is set for each runtime, by its own clock.
	period period
}

func (f *listFlags) selection(cmd *cobra.Command) (selection, error) {
	if err := refuseEmpty(cmd, "decided-by", "org", "run"); err != nil {
		return selection{}, err
	}
	switch {
	case f.noDescendants && f.run == "":
		return selection{}, misuse("--no-descendants needs --run: give the run's id")
	case len(f.waitTokens) > maxWaitTokens:
		return selection{}, misuse("--wait-token is given %d times: give it at most %d", len(f.waitTokens), maxWaitTokens)
	}
	filter, err := f.filters.filter()
	if err != nil {
		return selection{}, err
	}
	if err := f.period.check(cmd); err != nil {
		return selection{}, err
	}

	query := filter.Query()
	if filter.Assignment == inbox.Yours {
		filter.Assignment = inbox.Anyone // the query sees to it
	}
	query.RunOnly = f.noDescendants
	for _, token := range f.waitTokens {
		query.WaitTokens = append(query.WaitTokens, strings.TrimSpace(token))
	}
	if slices.Contains(query.WaitTokens, "") {
		return selection{}, misuse("--wait-token is empty: give it a value, or leave it out")
	}
	var errs [4]error
	query.Order, errs[0] = oneOf("--order", f.order, orders)
	query.OrgID, errs[1] = wholeID("--org", f.org)
	query.RunID, errs[2] = wholeID("--run", f.run)
	query.Statuses, errs[3] = f.wantedStatuses()
	return selection{query: query, filter: filter}, cmp.Or(errs[:]...)
}

func wholeID(flag, given string) (string, error) {
	if given == "" {
		return "", nil
	}
	id, err := uuid.Parse(strings.TrimSpace(given))
	if err != nil {
		return "", misuse("%s cannot be %q: give its whole id", flag, given)
	}
	return id.String(), nil
}

// wantedStatuses gives nil for all of them.
func (f *listFlags) wantedStatuses() ([]client.Status, error) {
	words := f.statuses
	if len(words) == 0 {
		words = []string{"open"}
		if f.decidedBy != "" || f.period.isSet() {
			words = []string{"closed"}
		}
	}
	var statuses []client.Status
	for _, word := range words {
		status, err := oneOf("--status", word, statusWords())
		if err != nil {
			return nil, err
		}
		switch status {
		case "all":
			return nil, nil
		case "open":
			statuses = append(statuses, client.OpenStatuses...)
		case "closed":
			statuses = append(statuses, client.ClosedStatuses...)
		default:
			statuses = append(statuses, status)
		}
	}
	slices.Sort(statuses)
	return slices.Compact(statuses), nil
}

func (s selection) hasOpen() bool {
	isOpen := func(status client.Status) bool { return !status.Closed() }
	return s.query.Statuses == nil || slices.ContainsFunc(s.query.Statuses, isOpen)
}

func (s selection) hasClosed() bool {
	return s.query.Statuses == nil || slices.ContainsFunc(s.query.Statuses, client.Status.Closed)
}

// holds checks what the API cannot, and what an old runtime ignores.
func (s selection) holds(e *inbox.Entry) bool {
	at := e.CreatedAt
	if e.Status.Closed() {
		at = e.ClosedAt()
	}
	hasToken := len(s.query.WaitTokens) == 0 || slices.Contains(s.query.WaitTokens, e.WaitTokenID)
	return hasToken && s.period.holds(at)
}

// decider is whom --decided-by means on one runtime. The zero decider is anyone.
type decider struct {
	isViewer bool
	// name is also compared with the name that a decision records, which may be of someone who is gone.
	name string
	// ids is the person's user id, and each row that they have had on the roster.
	ids []string
	// unknown is the error to give if nobody has the name and no decision records it.
	unknown error
}

// findDecider needs the viewer identified, unless no name is given.
func findDecider(ctx context.Context, c *connection, given string) (decider, error) {
	name := strings.TrimSpace(given)
	if name == "" || strings.EqualFold(name, "me") {
		return decider{isViewer: name != ""}, nil
	}
	matches, _, err := matchPeople(ctx, c, name)
	switch {
	case err != nil:
		return decider{}, err
	case len(matches) == 0 && client.Transient(c.Directory().RosterErr):
		return decider{}, c.Directory().RosterErr
	case len(matches) == 0:
		unknown := fmt.Errorf("nobody is called %q: `signoff reviewers` lists the names", name)
		return decider{name: name, unknown: misuse("%w", unknownName{unknown})}, nil
	case len(matches) > 1:
		return decider{}, misuse("%w", ambiguousPerson(name, matches))
	}
	person := decider{ids: []string{matches[0].UserID}}
	for _, row := range c.Source.Names.Roster {
		if strings.EqualFold(row.UserID, matches[0].UserID) {
			person.ids = append(person.ids, row.ID)
		}
	}
	return person, nil
}

func (d decider) decided(e *inbox.Entry) bool {
	if d.name == "" && d.ids == nil {
		return true
	}
	if e.Decision == nil {
		return false
	}
	if d.name != "" {
		return strings.EqualFold(d.name, e.Decision.DeciderName)
	}
	return slices.ContainsFunc(d.ids, func(id string) bool {
		return strings.EqualFold(id, e.Decision.ReviewerID) || strings.EqualFold("user:"+id, e.Decision.DecidedBy)
	})
}
