package cli

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/inbox"
)

// matchPeople looks a name, an email or an id up on the roster and, for a tenant admin, in the directory.
// exactly is false if the query is only a part of what it matched.
func matchPeople(ctx context.Context, c *connection, query string) (matches []client.Person, exactly bool, err error) {
	var people []client.Person
	if c.Source.Viewer.TenantAdmin {
		directory, err := c.API.People(ctx)
		// A runtime need not have a directory.
		if err != nil && client.AsError(err).Status != http.StatusNotFound {
			return nil, false, err
		}
		people = directory.Items
	}
	for _, row := range c.Source.Names.Roster {
		isListed := slices.ContainsFunc(people, func(p client.Person) bool { return strings.EqualFold(p.UserID, row.UserID) })
		if !isListed {
			people = append(people, client.Person{UserID: row.UserID, DisplayName: row.DisplayName})
		}
		// The id that `reviewers list` prints stands for its person.
		if strings.EqualFold(row.ID, strings.TrimSpace(query)) {
			query = row.UserID
		}
	}
	matches, exactly = inbox.FindPeople(people, query)
	return matches, exactly, nil
}

func ambiguousPerson(query string, matches []client.Person) error {
	const mostNamed = 5
	var names []string
	for _, person := range matches[:min(len(matches), mostNamed)] {
		names = append(names, inbox.NameAndEmail(person))
	}
	return fmt.Errorf("%q could be %s: give their whole name, their email or their id", query, strings.Join(names, ", "))
}
