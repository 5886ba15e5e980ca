package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"signoff/client"
)

// minStandingPrefix keeps a slip of the finger from naming a standing approval.
const minStandingPrefix = 4

func standingCommand() *cobra.Command {
	cmd := standingListCommand()
	cmd.Use = "standing"
	cmd.Short = "List and revoke standing approvals"
	cmd.AddCommand(standingListCommand(), standingRevokeCommand())
	return cmd
}

func standingListCommand() *cobra.Command {
	var logins loginFlags
	cmd := &cobra.Command{Use: "list", Short: "List the standing approvals in force", Args: cobra.NoArgs}
	logins.register(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print a JSON array")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := logins.connect()
		if err != nil {
			return err
		}
		defer c.close()
		inForce, err := readStanding(cmd.Context(), c.API)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), append([]client.Standing{}, inForce...))
		}
		var rows [][]string
		for _, s := range inForce {
			rows = append(rows, []string{
				fmt.Sprintf("%.8s", s.ID), s.Agent, s.Session, s.Tool,
				strconv.Itoa(s.Uses), s.MakerName, stamp(s.ExpiresAt), standingCalls(&s),
			})
		}
		headings := []string{"ID", "AGENT", "RUN", "TOOL", "USES", "MADE BY", "ENDS", "CALLS"}
		return printTable(cmd.OutOrStdout(), headings, rows)
	}
	return cmd
}

// standingCalls says which of its tool's calls a standing approval covers.
func standingCalls(standing *client.Standing) string {
	if len(standing.Commands) > 0 {
		return "commands that start with: " + strings.Join(standing.Commands, ", ")
	}
	return "exactly " + cmp.Or(standing.ArgumentsStart, "the approved arguments")
}

func readStanding(ctx context.Context, api *client.Client) ([]client.Standing, error) {
	me, err := api.Whoami(ctx)
	if err != nil {
		return nil, explained(err)
	}
	if !me.Features.Has(client.FeatureStanding) {
		return nil, errors.New("this runtime has no standing approvals: only signoff's own does, with --local or a server")
	}
	listing, err := api.Standing(ctx)
	if err == nil && listing.Cut {
		return nil, errors.New("the runtime gave only part of the standing approvals: try again")
	}
	return listing.Items, explained(err)
}

func standingRevokeCommand() *cobra.Command {
	var logins loginFlags
	cmd := &cobra.Command{
		Use:               "revoke ID...",
		Short:             "End standing approvals at once, given their ids or unique starts of them",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	logins.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := logins.connect()
		if err != nil {
			return err
		}
		defer c.close()
		inForce, err := readStanding(cmd.Context(), c.API)
		if err != nil {
			return err
		}
		// One that is not found must not keep the others in force.
		var failures error
		for _, arg := range args {
			failures = errors.Join(failures, revokeStanding(cmd, c.API, inForce, arg))
		}
		return failures
	}
	return cmd
}

func revokeStanding(cmd *cobra.Command, api *client.Client, inForce []client.Standing, given string) error {
	prefix := strings.ToLower(strings.TrimSpace(given))
	if len(prefix) < minStandingPrefix {
		return misuse("%q is too short: give at least %d characters of the id", given, minStandingPrefix)
	}
	var ids []string
	for _, standing := range inForce {
		if strings.HasPrefix(standing.ID, prefix) {
			ids = append(ids, standing.ID)
		}
	}
	if len(ids) == 0 {
		return fmt.Errorf("no standing approval in force starts with %q: `signoff standing` lists them", given)
	}
	if len(ids) > 1 {
		return misuse("several standing approvals start with %q: give more of the id", given)
	}
	revoked, err := api.RevokeStanding(cmd.Context(), ids[0])
	if err != nil {
		return explained(err)
	}
	stderrLog(cmd)(fmt.Sprintf("Standing approval %.8s, for %s, has ended.", revoked.ID, revoked.Tool))
	return nil
}
