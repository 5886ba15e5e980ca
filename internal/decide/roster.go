package decide

import (
	"context"
	"errors"
	"fmt"

	"signoff/client"
	"signoff/internal/inbox"
)

// AddReviewer reads the roster afresh first, because the API would silently overwrite someone who is on it.
func AddReviewer(ctx context.Context, api *client.Client, person client.Person, role client.Role) error {
	row, onRoster, err := findReviewer(ctx, api, person.UserID)
	if err != nil {
		return err
	}
	if onRoster {
		return fmt.Errorf("%s is on the roster already, as %s: change their role instead", inbox.PersonName(person), inbox.AReviewer(row.Role))
	}
	_, err = api.Register(ctx, client.Registration{UserID: person.UserID, Role: role, DisplayName: person.DisplayName})
	return err
}

// ChangeRole reads the roster afresh first, because the API would bring back someone who was just removed.
func ChangeRole(ctx context.Context, api *client.Client, userID string, role client.Role) error {
	row, onRoster, err := findReviewer(ctx, api, userID)
	if err != nil {
		return err
	}
	if !onRoster {
		return errors.New("they are not on the roster any more: add them instead")
	}
	_, err = api.Register(ctx, client.Registration{UserID: row.UserID, Role: role, DisplayName: row.DisplayName})
	return err
}

func findReviewer(ctx context.Context, api *client.Client, userID string) (client.Reviewer, bool, error) {
	roster, err := api.Reviewers(ctx)
	row, onRoster := inbox.ActiveReviewer(roster.Items, userID)
	if err == nil && roster.Cut && !onRoster {
		err = errors.New("the runtime gave only part of the roster, so signoff cannot tell whether they are on it: use Kindgi's console")
	}
	return row, onRoster, err
}
