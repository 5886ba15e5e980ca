package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/decide"
	"signoff/internal/safetext"
)

// ReviewersCommand is `signoff reviewers`.
func ReviewersCommand() *cobra.Command {
	cmd := rosterListCommand()
	cmd.Use = "reviewers"
	cmd.Short = "List, add and remove reviewers"
	remove := func(person client.Person, _ client.Role) decide.RosterChange { return decide.RemoveReviewer(person) }
	cmd.AddCommand(
		rosterListCommand(),
		rosterChangeCommand("add PERSON", "Put a person on the roster",
			&rosterChangeFlags{takesRole: true, plan: decide.AddReviewer}),
		rosterChangeCommand("role PERSON", "Change a reviewer's role",
			&rosterChangeFlags{takesRole: true, plan: decide.ChangeRole}),
		rosterChangeCommand("remove PERSON", "Take a reviewer off the roster; their past decisions stay",
			&rosterChangeFlags{plan: remove}),
	)
	return cmd
}

type rosterListFlags struct {
	logins cmdutil.LoginFlags
	json   bool
}

func rosterListCommand() *cobra.Command {
	var f rosterListFlags
	cmd := &cobra.Command{Use: "list", Short: "List the roster", Args: cobra.NoArgs, RunE: f.list}
	f.logins.Register(cmd)
	cmd.Flags().BoolVar(&f.json, "json", false, "print a JSON array")
	return cmd
}

func (f *rosterListFlags) list(cmd *cobra.Command, _ []string) error {
	c, err := f.logins.Connect()
	if err != nil {
		return err
	}
	defer c.Close()
	roster, err := c.API.Reviewers(cmd.Context())
	if err != nil {
		return cmdutil.Explained(err)
	}
	if roster.Cut {
		defer cmdutil.Warn(cmd, "the runtime gave only part of the roster")
	}
	if f.json {
		return cmdutil.PrintJSON(cmd.OutOrStdout(), append([]client.Reviewer{}, roster.Items...))
	}
	var rows [][]string
	for _, reviewer := range roster.Items {
		state := "removed"
		if reviewer.Active() {
			state = "active"
		}
		added := reviewer.CreatedAt.Local().Format(time.DateOnly)
		rows = append(rows, []string{reviewer.ID, approval.Names{}.Reviewer(reviewer), string(reviewer.Role), added, state})
	}
	return cmdutil.PrintTable(cmd.OutOrStdout(), []string{"ID", "NAME", "ROLE", "ADDED", "STATE"}, rows)
}

type rosterChangeFlags struct {
	plan      func(client.Person, client.Role) decide.RosterChange
	takesRole bool

	logins cmdutil.LoginFlags
	role   string
	yes    bool
}

func rosterChangeCommand(use, short string, f *rosterChangeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Long: short + `.

PERSON is a name, an email or an id, or (except with --yes) a unique part of a name or email.
Only a tenant admin may do this.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.change,
	}
	f.logins.Register(cmd)
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	if f.takesRole {
		cmd.Flags().StringVar(&f.role, "role", "", "standard, senior or admin: they decide that tier and those below")
		cobra.CheckErr(cmd.MarkFlagRequired("role"))
		cmdutil.CompleteWith(cmd, "role", client.Roles)
	}
	return cmd
}

func (f *rosterChangeFlags) change(cmd *cobra.Command, args []string) error {
	var role client.Role
	var err error
	if f.takesRole {
		role, err = cmdutil.OneOf("--role", f.role, client.Roles)
	}
	if err != nil {
		return err
	}
	if err := cmdutil.RequireAsking(f.yes); err != nil {
		return err
	}
	c, err := f.logins.Connect()
	if err != nil {
		return err
	}
	defer c.Close()
	change, err := f.prepare(cmd.Context(), c, strings.Join(args, " "), role)
	if err != nil {
		return cmdutil.Explained(err)
	}
	if !f.yes {
		if err := cmdutil.Confirm(cmd, "On "+c.Title+": "+change.Question); err != nil {
			return err
		}
	}
	err = change.Make(cmd.Context(), c.API)
	if errors.Is(err, decide.ErrRosterNotKnown) {
		return &cmdutil.ExitError{Code: cmdutil.ExitNotKnown, Cause: err}
	}
	if err != nil {
		return cmdutil.Explained(err)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), safetext.Line(change.Done))
	return err
}

// prepare finds the person, and checks that the viewer may make the change and that it fits the roster.
func (f *rosterChangeFlags) prepare(
	ctx context.Context, c *cmdutil.Connection, query string, role client.Role,
) (decide.RosterChange, error) {
	var none decide.RosterChange
	if err := c.Identify(ctx); err != nil {
		return none, err
	}
	identity := c.Directory()
	if why := identity.Viewer.WhyNotManage(); why != "" {
		return none, errors.New(why)
	}
	if identity.RosterErr != nil {
		return none, identity.RosterErr
	}
	if err := c.ReadPeople(ctx); err != nil {
		return none, err
	}
	matches, exactly := c.Source.Names.FindPeople(query)
	switch {
	case len(matches) == 0:
		return none, fmt.Errorf("nobody is called %q: check the name or email", query)
	case len(matches) > 1 || f.yes && !exactly:
		return none, approval.Ambiguous(query, matches)
	}
	change := f.plan(matches[0], role)
	return change, change.Check(identity.Roster)
}
