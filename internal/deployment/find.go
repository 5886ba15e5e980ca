package deployment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
	"signoff/internal/feed"
	"signoff/internal/lists"
	"signoff/internal/query"
	"signoff/internal/wording"
)

// MaxLimit is the most approvals that a list holds.
const MaxLimit = feed.MaxLimit

// Request is which approvals are wanted.
type Request struct {
	Filter query.Filter
	// Query is what a filter cannot say, such as the statuses and the order.
	Query client.Query
}

// search plans a read, for History and for Find. It asks the runtime for no more than can pass the filter.
func (d *Deployment) search(wanted Request, viewer approval.Viewer) *feed.Search {
	asked := wanted.Filter.Onto(wanted.Query)
	terms, _ := wanted.Filter.HistoryTerms(d.API.Now()) // a wrong time does not change whose decisions are meant
	asked.DecidedByMe = asked.DecidedByMe || terms.Yours
	return d.feed.Search(asked, viewer).For(wanted.Filter)
}

// Found is what a runtime has that matches a request.
type Found struct {
	client.Listing[*approval.Entry]
	// Unchecked says what the search could not check, or is "".
	Unchecked string
}

// NameError is a name in a filter that does not mean one project or one person.
type NameError struct {
	error
	// Unknown is true if it means nothing on this runtime. Another runtime may know it.
	Unknown bool
}

// Find reads the first so many approvals that match, and identifies the viewer. The filter's times must be valid.
func (d *Deployment) Find(ctx context.Context, wanted Request, limit int) (Found, error) {
	awaitIdentity := d.startIdentifying(ctx)
	var err error
	wanted.Filter.ProjectID, err = d.FindProject(ctx, wanted.Filter.Project)
	if err != nil {
		return Found{}, err
	}

	// The list waits for the viewer, the names and the clock only if the filter goes by them.
	var viewer approval.Viewer
	var names approval.Names
	var unknownDecider error
	terms, _ := wanted.Filter.HistoryTerms(d.API.Now())
	if terms.Any || wanted.Filter.Search != "" || wanted.Filter.Assignment == query.Yours {
		if err := awaitIdentity(); err != nil {
			return Found{}, err
		}
		unknownDecider, err = d.checkDeciders(ctx, terms.Deciders)
		if err != nil {
			return Found{}, err
		}
		viewer, names = d.Source.Viewer, d.Source.Names
	}

	// A recent period is at the newest end of a history that may be too long to read.
	fromNewest := !terms.Period.Since.IsZero() && wanted.Query.Order == client.OldestFirst
	if fromNewest {
		wanted.Query.Order = client.NewestFirst
		limit = 10 * MaxLimit
	}
	var found Found
	found.Listing, found.Unchecked, err = d.search(wanted, viewer).Find(ctx, limit, names)
	switch {
	case err != nil:
		return Found{}, err
	case len(found.Items) > 0:
	case found.Cut:
		return Found{}, errors.New(
			"none could be read, but the runtime holds more than it let signoff reach: narrow the list with --project or --tier")
	case unknownDecider != nil:
		return Found{}, unknownDecider
	}
	if fromNewest {
		slices.Reverse(found.Items)
	}
	if err := awaitIdentity(); err != nil {
		return Found{}, err
	}
	d.ReadHandOvers(ctx, found.Items)
	return found, nil
}

// startIdentifying reads who the viewer is beside whatever else is read. The function it gives waits for that.
func (d *Deployment) startIdentifying(ctx context.Context) (await func() error) {
	result := make(chan error, 1)
	crash.Go(func() { result <- d.Identify(ctx) })
	return sync.OnceValue(func() error { return <-result })
}

// FindProject gives the id of the project with a name, a slug or an id. No name gives "".
func (d *Deployment) FindProject(ctx context.Context, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if id, err := uuid.Parse(name); err == nil {
		return id.String(), nil
	}
	projects, err := d.feed.Projects(ctx)
	if err != nil {
		return "", err
	}
	matches := lists.Filter(projects, func(project client.Project) bool { return project.Called(name) })
	switch len(matches) {
	case 0:
		names := wording.Join(projects, ", ", func(project client.Project) string { return project.Name })
		err := fmt.Errorf("you can read no project called %q: pick one of %s", name, names)
		return "", NameError{error: err, Unknown: true}
	case 1:
		return matches[0].ID, nil
	}
	ids := wording.Join(matches, ", ", func(project client.Project) string { return project.ID })
	err = fmt.Errorf("several projects are called %q: give one of the ids %s", name, ids)
	return "", NameError{error: err}
}

// checkDeciders refuses a name that fits several people. It needs the viewer identified.
// unknown is the error to give if nothing is found, for a name that nobody has but that a decision may record.
func (d *Deployment) checkDeciders(ctx context.Context, names []string) (unknown, err error) {
	names = slices.DeleteFunc(names, query.MeansViewer)
	if len(names) == 0 {
		return nil, nil
	}
	if err := d.ReadPeople(ctx); err != nil {
		return nil, err
	}
	for _, name := range names {
		matches, _ := d.Source.Names.FindPeople(name)
		switch {
		case len(matches) == 0 && client.Transient(d.directory.RosterErr):
			return nil, d.directory.RosterErr
		case len(matches) == 0:
			nobody := fmt.Errorf("nobody is called %q: `signoff reviewers` lists the names", name)
			unknown = NameError{error: nobody, Unknown: true}
		case len(matches) > 1:
			return nil, NameError{error: approval.Ambiguous(name, matches)}
		}
	}
	return unknown, nil
}
