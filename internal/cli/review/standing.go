package review

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/lists"
	"signoff/internal/login"
)

// StandingCommand is `signoff standing`.
func StandingCommand() *cobra.Command {
	cmd := standingListCommand()
	cmd.Use = "standing"
	cmd.Short = "List and revoke standing approvals, and the rules that approvals added"
	cmd.AddCommand(standingListCommand(), standingRevokeCommand())
	return cmd
}

// standingAction is what a subcommand does with the standing approvals in force.
type standingAction func(cmd *cobra.Command, api *client.Client, inForce []client.Standing) error

// withStanding gives a command the login flags, and runs action on what that runtime has.
func withStanding(cmd *cobra.Command, action standingAction) *cobra.Command {
	var logins cmdutil.LoginFlags
	logins.Register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := logins.Connect()
		if err != nil {
			return err
		}
		defer c.Close()
		inForce, err := readStanding(cmd.Context(), c)
		if err != nil {
			return err
		}
		return action(cmd, c.API, inForce)
	}
	return cmd
}

func standingListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the standing approvals in force", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print a JSON array")
	return withStanding(cmd, func(cmd *cobra.Command, _ *client.Client, inForce []client.Standing) error {
		if *asJSON {
			return cmdutil.PrintJSON(cmd.OutOrStdout(), append([]client.Standing{}, inForce...))
		}
		var rows [][]string
		for _, s := range inForce {
			uses, ends := strconv.Itoa(s.Uses), cmdutil.Stamp(s.ExpiresAt)
			if s.Rule != "" {
				uses, ends = "", "never"
			}
			rows = append(rows, []string{
				approval.ShortID(s.ID), s.Agent, s.Session, s.Tool, uses, s.MakerName, ends, cmdutil.StandingCalls(&s),
			})
		}
		headings := []string{"ID", "AGENT", "RUN", "TOOL", "USES", "MADE BY", "ENDS", "CALLS"}
		return cmdutil.PrintTable(cmd.OutOrStdout(), headings, rows)
	})
}

func readStanding(ctx context.Context, c *cmdutil.Connection) ([]client.Standing, error) {
	if err := c.Identify(ctx); err != nil {
		return nil, cmdutil.Explained(err)
	}
	if !c.Source.Viewer.KeepsStanding {
		return nil, errors.New("this runtime has no standing approvals: only signoff's own does, with --local or a server")
	}
	listing, err := c.API.Standing(ctx)
	if err == nil && listing.Cut {
		return nil, errors.New("the runtime gave only part of the standing approvals: try again")
	}
	return listing.Items, cmdutil.Explained(err)
}

func standingRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "revoke ID...",
		Short:             "End standing approvals at once, given their ids or unique starts of them",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	return withStanding(cmd, func(cmd *cobra.Command, api *client.Client, inForce []client.Standing) error {
		// One that is not found must not keep the others in force.
		var failures error
		for _, given := range cmd.Flags().Args() {
			failures = errors.Join(failures, revokeStanding(cmd, api, inForce, given))
		}
		return failures
	})
}

func revokeStanding(cmd *cobra.Command, api *client.Client, inForce []client.Standing, given string) error {
	prefix := strings.ToLower(strings.TrimSpace(given))
	if len(prefix) < login.MinPrefix {
		return cmdutil.Misuse("%q is too short: give at least %d characters of the id", given, login.MinPrefix)
	}
	matches := lists.Filter(inForce, func(s client.Standing) bool { return strings.HasPrefix(s.ID, prefix) })
	if len(matches) == 0 {
		return fmt.Errorf("no standing approval in force starts with %q: `signoff standing` lists them", given)
	}
	if len(matches) > 1 {
		return cmdutil.Misuse("several standing approvals start with %q: give more of the id", given)
	}
	revoked, err := api.RevokeStanding(cmd.Context(), matches[0].ID)
	if err != nil {
		return cmdutil.Explained(err)
	}
	if revoked.Rule != "" {
		cmdutil.StderrLog(cmd)("The rule at " + revoked.RuleAt + " has been removed.")
		return nil
	}
	cmdutil.StderrLog(cmd)(fmt.Sprintf("Standing approval %s, for %s, has ended.",
		approval.ShortID(revoked.ID), revoked.Tool))
	return nil
}
