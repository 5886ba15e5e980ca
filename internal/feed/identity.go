package feed

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"

	"signoff/client"
	"signoff/internal/inbox"
)

// Identity is who the token belongs to, and the roster that was read to learn it.
type Identity struct {
	Viewer inbox.Viewer
	Roster client.Listing[client.Reviewer]
	// RosterErr does not fail the identity: only reviewers and tenant admins may read the roster.
	RosterErr error
}

// Identify reads who the viewer is, in one round trip where it can.
func (f *Feed) Identify(ctx context.Context) (Identity, error) {
	if err := f.awaitBudget(ctx); err != nil {
		return Identity{}, err
	}
	var identity Identity
	var reading sync.WaitGroup
	reading.Go(func() { identity.Roster, identity.RosterErr = f.api.Reviewers(ctx) })
	who, err := f.api.Whoami(ctx)
	reading.Wait()
	if err != nil {
		return Identity{}, err
	}

	viewer := inbox.Viewer{
		Known: true, TenantID: who.TenantID, UserID: who.UserID, Actor: who.Actor, Role: who.ReviewerRole,
		TenantAdmin: slices.Contains(who.Scopes, "tenant-admin"), ReadOnly: who.ReadOnly, OldRuntime: who.Actor == "",
		ProjectID: who.ProjectID, MemberKey: who.KeyRole == "member",
		TellsChanges: who.Features.Has(client.FeatureChanges),
	}
	if who.TenantAdmin != nil {
		viewer.TenantAdmin = *who.TenantAdmin
	}
	if who.Actor == "" && who.UserID != "" {
		viewer.Actor = "user:" + who.UserID
	}
	// whoami has no reviewer id, which assignedTo and some decisions go by.
	row, onRoster := inbox.ActiveReviewer(identity.Roster.Items, who.UserID)
	if onRoster {
		viewer.ReviewerID, viewer.Role = row.ID, cmp.Or(viewer.Role, row.Role)
	} else if viewer.Role != "" {
		if permissions, err := f.api.Permissions(ctx); err == nil {
			viewer.ReviewerID = permissions.Reviewer.ID
		}
	}
	person := cmp.Or(who.User, &client.Person{})
	viewer.Name = cmp.Or(person.DisplayName, row.DisplayName, person.PrimaryEmail, inbox.ShortID(viewer.Actor), "this token")
	identity.Viewer = viewer
	return identity, nil
}

// Projects reads the projects that the viewer may see.
func (f *Feed) Projects(ctx context.Context) ([]client.Project, error) {
	if err := f.awaitBudget(ctx); err != nil {
		return nil, err
	}
	projects, err := f.api.Projects(ctx)
	return projects.Items, err
}

// Unsure reports whether a passing fault kept the viewer's roster row, and so what is theirs, from being read.
func (i Identity) Unsure() bool {
	return i.Viewer.Role != "" && i.Viewer.ReviewerID == "" && Passing(i.RosterErr)
}

// Passing reports whether a read that failed is worth trying again.
func Passing(err error) bool {
	status := client.AsError(err).Status
	return err != nil && status != http.StatusForbidden && status != http.StatusNotFound && status != http.StatusNotImplemented
}
