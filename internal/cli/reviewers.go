package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/internal/safetext"
)

func reviewersCommand() *cobra.Command {
	cmd := rosterListCommand()
	cmd.Use, cmd.Short = "reviewers", "List, add and remove reviewers"
	cmd.AddCommand(rosterListCommand(),
		rosterChangeCommand("add PERSON", "Put a person on the roster", true, decide.AddReviewer),
		rosterChangeCommand("role PERSON", "Change a reviewer's role", true, decide.ChangeRole),
		rosterChangeCommand("remove PERSON", "Take a reviewer off the roster; their past decisions stay", false,
			func(person client.Person, _ client.Role) decide.RosterChange { return decide.RemoveReviewer(person) }))
	return cmd
}

func rosterListCommand() *cobra.Command {
	var logins loginFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the roster",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := logins.connect()
			if err != nil {
				return err
			}
			defer c.close()
			roster, err := c.api.Reviewers(cmd.Context())
			if err != nil {
				return explained(err)
			}
			if roster.Cut {
				defer fmt.Fprintln(cmd.ErrOrStderr(), "signoff: the runtime gave only part of the roster")
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), append([]client.Reviewer{}, roster.Items...))
			}
			rows := make([][]string, len(roster.Items))
			for i, r := range roster.Items {
				state := "removed"
				if r.Active() {
					state = "active"
				}
				rows[i] = []string{r.ID, inbox.Names{}.Reviewer(r), string(r.Role), r.CreatedAt.Local().Format(time.DateOnly), state}
			}
			return printTable(cmd.OutOrStdout(), []string{"ID", "NAME", "ROLE", "ADDED", "STATE"}, rows)
		},
	}
	logins.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

func rosterChangeCommand(use, short string, takesRole bool, plan func(client.Person, client.Role) decide.RosterChange) *cobra.Command {
	var logins loginFlags
	var role string
	var yes bool
	cmd := &cobra.Command{
		Use:               use,
		Short:             short,
		Long:              short + ".\n\nPERSON is a name, an email or an id, or (except with --yes) a unique part of a name or email.\nOnly a tenant admin may do this.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var tier client.Role
			if takesRole {
				if tier, err = oneOf("--role", role, client.Roles); err != nil {
					return err
				}
			}
			if err := requireAsking(yes); err != nil {
				return err
			}
			c, err := logins.connect()
			if err != nil {
				return err
			}
			defer c.close()
			person, roster, err := findPerson(cmd.Context(), c, strings.Join(args, " "), yes)
			if err != nil {
				return explained(err)
			}
			change := plan(person, tier)
			if err = change.Check(roster); err == nil && !yes {
				err = confirm(cmd, "On "+c.title+": "+change.Question)
			}
			if err == nil {
				err = change.Make(cmd.Context(), c.api)
			}
			if errors.Is(err, decide.ErrRosterNotKnown) {
				return &exitError{code: exitNotKnown, cause: err}
			} else if err != nil {
				return explained(err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), safetext.Line(change.Done))
			return err
		},
	}
	logins.register(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	if takesRole {
		cmd.Flags().StringVar(&role, "role", "", "standard, senior or admin: they decide that tier and those below")
		cobra.CheckErr(cmd.MarkFlagRequired("role"))
		completeWith(cmd, "role", client.Roles)
	}
	return cmd
}

func findPerson(ctx context.Context, c *connection, query string, exactly bool) (found client.Person, roster client.Listing[client.Reviewer], err error) {
	identity, err := c.feed.Identify(ctx)
	if err != nil {
		return found, roster, err
	}
	if why := identity.Viewer.WhyNotManage(); why != "" {
		return found, roster, errors.New(why)
	}
	people, err := c.api.People(ctx)
	// Without a directory, those on the roster can still be changed.
	if err != nil && client.AsError(err).Status != http.StatusNotFound {
		return found, roster, err
	}
	if identity.RosterErr != nil {
		return found, roster, identity.RosterErr
	}
	matches, exact := inbox.FindPeople(withRoster(people.Items, identity), personQuery(query, identity))
	switch {
	case len(matches) == 0:
		return found, roster, fmt.Errorf("nobody is called %q: check the name or email", query)
	case len(matches) > 1 || exactly && !exact:
		var names []string
		for _, person := range matches[:min(len(matches), 5)] {
			names = append(names, inbox.NameAndEmail(person))
		}
		return found, roster, fmt.Errorf("%q could be %s: give their email or whole id", query, strings.Join(names, ", "))
	}
	return matches[0], identity.Roster, nil
}

// withRoster adds the reviewers whom the directory does not list.
func withRoster(people []client.Person, identity feed.Identity) []client.Person {
	for _, r := range identity.Roster.Items {
		if !slices.ContainsFunc(people, func(p client.Person) bool { return strings.EqualFold(p.UserID, r.UserID) }) {
			people = append(people, client.Person{UserID: r.UserID, DisplayName: r.DisplayName})
		}
	}
	return people
}

// personQuery lets the id that `reviewers list` prints stand for its person.
func personQuery(query string, identity feed.Identity) string {
	for _, r := range identity.Roster.Items {
		if strings.EqualFold(r.ID, strings.TrimSpace(query)) {
			return r.UserID
		}
	}
	return query
}
