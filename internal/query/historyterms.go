package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/span"
)

// This file has the search terms about how an approval closed: is:OUTCOME, by:NAME, since:TIME and until:TIME.

// OutcomeWord is what follows is: for a closed status.
func OutcomeWord(status client.Status) string {
	if status == client.Escalated {
		return "sent-on"
	}
	return string(status)
}

// outcomeNamed gives "" for a word that is no outcome.
func outcomeNamed(word string) client.Status {
	for _, status := range client.ClosedStatuses {
		if word == OutcomeWord(status) || word == string(status) {
			return status
		}
	}
	return ""
}

// matcher looks up a term's person or time once, for all the entries that it will see.
func (t term) matcher(viewer approval.Viewer, names approval.Names, now time.Time) func(*approval.Entry) bool {
	var holds func(*approval.Entry) bool
	switch t.kind {
	case byOutcome:
		status := outcomeNamed(t.text)
		holds = func(e *approval.Entry) bool {
			return e.Status == status || status == client.Escalated && e.HandedOver()
		}
	case byDecider:
		holds = FindDecider(t.text, viewer, names).Decided
	case bySince, byUntil:
		period, err := t.period(now)
		if err != nil {
			return func(*approval.Entry) bool { return false }
		}
		holds = func(e *approval.Entry) bool { return period.Holds(e.LatestAt()) }
	default:
		t.namesProject = slices.ContainsFunc(names.Projects, func(project client.Project) bool {
			return t.isIn(names.Of(project.ID))
		})
		return func(e *approval.Entry) bool { return t.matches(e, names) }
	}
	return func(e *approval.Entry) bool { return holds(e) != t.negated }
}

func (t term) period(now time.Time) (span.Period, error) {
	moment, err := span.ParseMoment(t.text, now)
	if err != nil {
		return span.Period{}, fmt.Errorf("%q is not a time: %w", t.text, err)
	}
	if t.kind == bySince {
		return span.Period{Since: moment.Since}, nil
	}
	return span.Period{Until: moment.Until}, nil
}

// HistoryTerms is what a search asks about how approvals closed, so that no more is read than can match.
type HistoryTerms struct {
	// Any is true if it has such a term.
	Any bool
	// Outcome is "" if the search leaves that open.
	Outcome client.Status
	// Deciders is each name after by:, and Yours is true if only the viewer's decisions can match.
	Deciders []string
	Yours    bool
	Period   span.Period
}

// Statuses is those that can match, or otherwise if there is no such term.
func (t HistoryTerms) Statuses(otherwise []client.Status) []client.Status {
	switch {
	case t.Outcome != "":
		return []client.Status{t.Outcome}
	case t.Any:
		return client.ClosedStatuses
	}
	return otherwise
}

// HistoryTerms reads the filter's terms. The error is for a time that cannot be read, or that nothing can be in.
func (f Filter) HistoryTerms(now time.Time) (HistoryTerms, error) {
	var asked HistoryTerms
	var mistake error
	for _, t := range f.terms() {
		switch t.kind {
		case byOutcome:
			if !t.negated {
				asked.Outcome = outcomeNamed(t.text)
			}
		case byDecider:
			asked.Deciders = append(asked.Deciders, t.text)
			asked.Yours = asked.Yours || !t.negated && MeansViewer(t.text)
		case bySince, byUntil:
			period, err := t.period(now)
			switch {
			case err != nil:
				mistake = err
			case t.negated:
			case t.kind == bySince:
				asked.Period.Since = period.Since
			default:
				asked.Period.Until = period.Until
			}
		default:
			continue
		}
		asked.Any = true
	}
	if mistake == nil && asked.Period.Backwards() {
		mistake = errors.New("since: is not before until:, so nothing could match")
	}
	return asked, mistake
}

// Toggle puts history terms into the search, in place of those about the same thing.
// If they are in force already, it takes them out.
func (f Filter) Toggle(terms string) (next Filter, inForce bool) {
	topic := func(word string) termKind {
		kind := parseTerm(strings.ToLower(word)).kind
		if kind == byUntil {
			return bySince
		}
		return kind
	}
	wanted := topic(splitSearch(terms)[0])
	var kept, replaced []string
	for _, word := range splitSearch(f.Search) {
		if topic(word) == wanted {
			replaced = append(replaced, word)
		} else {
			kept = append(kept, word)
		}
	}
	inForce = slices.EqualFunc(replaced, splitSearch(terms), strings.EqualFold)
	if !inForce {
		kept = append(kept, terms)
	}
	f.Search = strings.Join(kept, " ")
	return f, inForce
}
