package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"signoff/internal/cli/cmdutil"
	"signoff/internal/deployment"
	"signoff/internal/lists"
	"signoff/internal/login"
)

// parseReferences reads the approvals that a command line names.
func parseReferences(args []string) ([]login.Reference, error) {
	references := make([]login.Reference, len(args))
	for i, arg := range args {
		var err error
		references[i], err = login.ParseReference(arg)
		if err != nil {
			return nil, cmdutil.Misuse("%w", err)
		}
	}
	return references, nil
}

// place is where an approval is. A restored backup has the same ids, so an id alone does not say.
type place struct {
	on *cmdutil.Connection
	id string
}

func (p place) String() string { return p.on.Label(p.id, true) }

// locate finds each reference's runtime and whole id, and gives each place once, in the order given.
// It sends no id to a runtime that may not have it: where several fit, it reads their lists.
// doubts has a sentence for each runtime that could not be ruled out as a second holder of some id.
func locate(ctx context.Context, all cmdutil.Connections, references []login.Reference) ([]place, []string, error) {
	searched := lists.Filter(all, func(c *cmdutil.Connection) bool {
		isInQuestion := func(r login.Reference) bool { return c.Fits(r) && len(fittingOf(all, r)) > 1 }
		return slices.ContainsFunc(references, isInQuestion)
	})
	indexes := askEach(ctx, searched, func(ctx context.Context, c *cmdutil.Connection) (deployment.Index, error) {
		return c.Index(ctx)
	})

	var places []place
	var doubts []string
	for _, reference := range references {
		fitting := fittingOf(all, reference)
		found := place{on: fitting[0], id: reference.ID}
		if len(fitting) > 1 {
			var newDoubts []string
			var err error
			found, newDoubts, err = lookUp(reference, indexes)
			if err != nil {
				return nil, nil, err
			}
			doubts = append(doubts, newDoubts...)
		}
		places = append(places, found)
	}
	for _, c := range all {
		if err := expand(ctx, c, places); err != nil {
			return nil, nil, err
		}
	}
	slices.Sort(doubts)
	return lists.Distinct(places, func(p place) place { return p }), slices.Compact(doubts), nil
}

func fittingOf(all cmdutil.Connections, reference login.Reference) cmdutil.Connections {
	return lists.Filter(all, func(c *cmdutil.Connection) bool { return c.Fits(reference) })
}

// expand makes whole the ids of those places on this runtime that have only the start of one.
func expand(ctx context.Context, c *cmdutil.Connection, places []place) error {
	var partial []*string
	for i, p := range places {
		if p.on == c && uuid.Validate(p.id) != nil {
			partial = append(partial, &places[i].id)
		}
	}
	switch {
	case len(partial) == 0:
		return nil
	case c.Err != nil:
		return c.Err
	}
	return cmdutil.Explained(c.Expand(ctx, partial))
}

// lookUp gives the one place in the indexes that a reference matches.
func lookUp(reference login.Reference, indexes []answer[deployment.Index]) (place, []string, error) {
	indexes = lists.Filter(indexes, func(a answer[deployment.Index]) bool { return a.from.Fits(reference) })
	var matches []place
	var askedAt time.Time
	for _, listed := range indexes {
		for _, id := range listed.value.Matching(reference.ID) {
			matches = append(matches, place{on: listed.from, id: id})
			askedAt = listed.value.AskedAt[id]
		}
	}
	if len(matches) > 1 {
		return place{}, nil, cmdutil.Misuse("%s could be %s or %s: give the one that you mean in this form",
			reference.ID, matches[0], matches[1])
	}

	var doubts []string
	for _, listed := range indexes {
		wholeAfter := listed.value.WholeAfter
		switch {
		case len(matches) == 1 && matches[0].on == listed.from:
		case listed.err != nil:
			doubts = append(doubts, listed.from.Failure(listed.err))
		case !wholeAfter.IsZero() && !askedAt.After(wholeAfter):
			// A copy of an approval was asked at the same time as the original.
			doubts = append(doubts, listed.from.Name+": It holds more approvals than are searched for an id.")
		}
	}
	if len(matches) == 0 {
		missing := fmt.Sprintf("%s was found on no deployment: check it with `signoff list`, or give it as NAME/ID",
			reference.ID)
		return place{}, nil, errors.New(strings.Join(append([]string{missing}, doubts...), "\n"))
	}
	return matches[0], doubts, nil
}

// mayHaveItToo words locate's doubts.
func mayHaveItToo(doubts []string) string {
	return "not every deployment could be searched, so another may have the same id. Give NAME/ID to be sure.\n" +
		strings.Join(doubts, "\n")
}

// needNames reports whether the output has to say which deployment each approval is on.
func needNames(all cmdutil.Connections, references []login.Reference) bool {
	return len(all) > 1 || slices.ContainsFunc(references, func(r login.Reference) bool { return r.Deployment != "" })
}
