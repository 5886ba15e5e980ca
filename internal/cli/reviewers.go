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
		rosterChangeCommand("add PERSON", "Put a person on the roster", true, addReviewer),
		rosterChangeCommand("role PERSON", "Change a reviewer's role", true, changeRole),
		rosterChangeCommand("remove PERSON", "Take a reviewer off the roster; their past decisions stay", false, removeReviewer))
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

// rosterChange is a question, the change that a yes makes, and what to say after it.
type rosterChange struct {
	question, done string
	make           func(context.Context) error
}

// rosterTarget is the person whom a change is about, with their row if they have one.
type rosterTarget struct {
	api      *client.Client
	person   client.Person
	row      client.Reviewer
	onRoster bool
	role     client.Role
}

func rosterChangeCommand(use, short string, takesRole bool, plan func(rosterTarget) (rosterChange, error)) *cobra.Command {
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
			var target rosterTarget
			if takesRole {
				if target.role, err = oneOf("--role", role, client.Roles); err != nil {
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
			if err := target.find(cmd.Context(), c, strings.Join(args, " "), yes); err != nil {
				return explained(err)
			}
			change, err := plan(target)
			if err == nil && !yes {
				err = confirm(cmd, "On "+c.name+": "+change.question)
			}
			if err == nil {
				err = change.make(cmd.Context())
			}
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), safetext.Line(change.done))
			}
			return explained(err)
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

func (t *rosterTarget) find(ctx context.Context, c *connection, query string, exactly bool) error {
	identity, err := c.feed.Identify(ctx)
	if err != nil {
		return err
	}
	if why := identity.Viewer.WhyNotManage(); why != "" {
		return errors.New(why)
	}
	people, err := c.api.People(ctx)
	// Without a directory, those on the roster can still be changed.
	if err != nil && client.AsError(err).Status != http.StatusNotFound {
		return err
	}
	if identity.RosterErr != nil {
		return identity.RosterErr
	}
	matches, exact := inbox.FindPeople(withRoster(people.Items, identity), personQuery(query, identity))
	switch {
	case len(matches) == 0:
		return fmt.Errorf("nobody is called %q: check the name or email", query)
	case len(matches) > 1 || exactly && !exact:
		var names []string
		for _, person := range matches[:min(len(matches), 5)] {
			names = append(names, inbox.NameAndEmail(person))
		}
		return fmt.Errorf("%q could be %s: give their email or whole id", query, strings.Join(names, ", "))
	}
	t.api, t.person = c.api, matches[0]
	t.row, t.onRoster = inbox.ActiveReviewer(identity.Roster.Items, t.person.UserID)
	return nil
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

func addReviewer(t rosterTarget) (rosterChange, error) {
	if t.onRoster {
		return rosterChange{}, fmt.Errorf("%s is on the roster already, as %s: `signoff reviewers role` changes that", inbox.PersonName(t.person), inbox.AReviewer(t.row.Role))
	}
	return t.roleChange(func(ctx context.Context) error { return decide.AddReviewer(ctx, t.api, t.person, t.role) }), nil
}

func changeRole(t rosterTarget) (rosterChange, error) {
	return t.roleChange(func(ctx context.Context) error { return decide.ChangeRole(ctx, t.api, t.person.UserID, t.role) }), t.requireRow()
}

func removeReviewer(t rosterTarget) (rosterChange, error) {
	name := inbox.NameAndEmail(t.person)
	return rosterChange{"Remove " + name + " from the roster?", name + " is off the roster.", func(ctx context.Context) error {
		return t.api.Unregister(ctx, t.row.ID)
	}}, t.requireRow()
}

func (t rosterTarget) roleChange(change func(context.Context) error) rosterChange {
	name, role := inbox.NameAndEmail(t.person), inbox.AReviewer(t.role)
	return rosterChange{"Make " + name + " " + role + "?", name + " is now " + role + ".", change}
}

func (t rosterTarget) requireRow() error {
	if !t.onRoster {
		return fmt.Errorf("%s is not on the roster: `signoff reviewers add` puts them on it", inbox.PersonName(t.person))
	}
	return nil
}
