package decide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"signoff/client"
	"signoff/internal/approval"
)

// RosterChange is a change to the roster, with the words that ask for it and report it.
type RosterChange struct {
	Question, Effect, Done string

	person client.Person
	// role is empty for a removal.
	role  client.Role
	isNew bool
}

// ErrRosterNotKnown is a change that may have been made, though its call failed.
var ErrRosterNotKnown = errors.New(
	"it is not known whether the change was made: look at the roster before you try again")

// AddReviewer puts a person on the roster.
func AddReviewer(person client.Person, role client.Role) RosterChange {
	change := ChangeRole(person, role)
	change.isNew = true
	return change
}

// ChangeRole gives a reviewer another role.
func ChangeRole(person client.Person, role client.Role) RosterChange {
	name := approval.NameAndEmail(person)
	return RosterChange{
		Question: "Make " + name + " " + approval.AReviewer(role) + "?",
		Effect:   "They can then decide what needs this tier or a lower one.",
		Done:     name + " is now " + approval.AReviewer(role) + ".",
		person:   person,
		role:     role,
	}
}

// RemoveReviewer takes a reviewer off the roster.
func RemoveReviewer(person client.Person) RosterChange {
	name := approval.NameAndEmail(person)
	return RosterChange{
		Question: "Remove " + name + " from the roster?",
		Effect:   "They can no longer decide. Their past decisions stay.",
		Done:     name + " is off the roster.",
		person:   person,
	}
}

// Check says why the change does not fit this roster. The API would go ahead regardless:
// it overwrites someone who is there, and brings back someone who was removed.
func (c RosterChange) Check(roster client.Listing[client.Reviewer]) error {
	name := approval.PersonName(c.person)
	row, onRoster := approval.ActiveReviewer(roster.Items, c.person.UserID)
	switch {
	case onRoster && c.isNew:
		return fmt.Errorf("%s is on the roster already, as %s: change their role instead", name, approval.AReviewer(row.Role))
	case !onRoster && roster.Cut:
		return errors.New("the runtime gave only part of the roster, so signoff cannot tell who is on it: " +
			"use Kindgi's console")
	case !onRoster && !c.isNew:
		return fmt.Errorf("%s is not on the roster: add them first", name)
	}
	return nil
}

// Make checks the change against a fresh roster, and sends it.
func (c RosterChange) Make(ctx context.Context, api *client.Client) error {
	roster, err := api.Reviewers(ctx)
	if err != nil {
		return err
	}
	if err := c.Check(roster); err != nil {
		return err
	}
	row, _ := approval.ActiveReviewer(roster.Items, c.person.UserID)
	if c.role == "" {
		err = api.Unregister(ctx, row.ID)
	} else {
		_, err = api.Register(ctx, client.Registration{
			UserID:      cmp.Or(row.UserID, c.person.UserID),
			Role:        c.role,
			DisplayName: cmp.Or(row.DisplayName, c.person.DisplayName),
		})
	}
	status := client.AsError(err).Status
	refused := status >= http.StatusBadRequest && status < http.StatusInternalServerError
	if err == nil || refused || client.NeverLeft(err) {
		return err
	}
	return fmt.Errorf("%s, so %w", err.Error(), ErrRosterNotKnown)
}
