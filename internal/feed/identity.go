package feed

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
)

// Identity is who the token belongs to, and the roster that was read to learn it.
type Identity struct {
	Viewer approval.Viewer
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
	reading.Go(crash.Guarded(func() { identity.Roster, identity.RosterErr = f.api.Reviewers(ctx) }))
	whoami, err := f.api.Whoami(ctx)
	reading.Wait()
	if err != nil {
		return Identity{}, err
	}

	viewer := approval.Viewer{
		Known:         true,
		TenantID:      whoami.TenantID,
		UserID:        whoami.UserID,
		Actor:         whoami.Actor,
		Role:          whoami.ReviewerRole,
		TenantAdmin:   slices.Contains(whoami.Scopes, "tenant-admin"),
		ReadOnly:      whoami.ReadOnly,
		ProjectID:     whoami.ProjectID,
		MemberKey:     whoami.KeyRole == "member",
		TellsChanges:  whoami.Features.Has(client.FeatureChanges),
		AllowsEdits:   whoami.Features.Has(client.FeatureEdit),
		TellsSessions: whoami.Features.Has(client.FeatureSessions),
		KeepsStanding: whoami.Features.Has(client.FeatureStanding),
		CanTake:       whoami.Features.Has(client.FeatureTake),
		KeepsReviews:  whoami.Features.Has(client.FeatureReviews),
		OldRuntime:    whoami.Actor == "",
	}
	if whoami.TenantAdmin != nil {
		viewer.TenantAdmin = *whoami.TenantAdmin
	}
	if whoami.Actor == "" && whoami.UserID != "" {
		viewer.Actor = "user:" + whoami.UserID
	}
	// whoami has no reviewer id, which assignedTo and some decisions go by.
	row, onRoster := approval.ActiveReviewer(identity.Roster.Items, whoami.UserID)
	if onRoster {
		viewer.ReviewerID, viewer.Role = row.ID, cmp.Or(viewer.Role, row.Role)
	} else if viewer.Role != "" {
		permissions, err := f.api.Permissions(ctx)
		if err == nil {
			viewer.ReviewerID = permissions.Reviewer.ID
		}
	}
	person := cmp.Or(whoami.User, &client.Person{})
	viewer.Name = cmp.Or(
		person.DisplayName, row.DisplayName, person.PrimaryEmail, approval.ShortID(viewer.Actor), "this token")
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
	return i.Viewer.Role != "" && i.Viewer.ReviewerID == "" && client.Transient(i.RosterErr)
}
