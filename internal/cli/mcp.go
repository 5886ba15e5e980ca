package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"signoff/internal/agent/proxy"
	"signoff/internal/gc"
)

type mcpFlags struct {
	gateFlags
	alwaysAsk []string
}

func mcpCommand() *cobra.Command {
	var f mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp [--always-ask PATTERN]... [-- SERVER ARGS...]",
		Short: "Give an agent escalate_to_human, and hold another MCP server's tools for approval",
		Long: `Run an MCP server over stdio with the tool escalate_to_human.

Given another server's command, stand in front of it: each call of a tool that matches a pattern
waits until a person approves it. With no pattern, every call waits.`,
		Example: `  signoff mcp
  signoff mcp --always-ask 'stripe_*' -- ./payments-server --live`,
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringArrayVar(&f.alwaysAsk, "always-ask", nil, "hold the tools that match this `pattern`, with * and ?; repeat it, or use commas")
	return cmd
}

func (f *mcpFlags) patterns(cmd *cobra.Command, server []string) (patterns []string, err error) {
	if len(server) > 0 && cmd.ArgsLenAtDash() != 0 {
		return nil, misuse("%q is not a flag: put the server's command after --, and quote a pattern so that the shell leaves its * alone", server[0])
	}
	if len(f.alwaysAsk) == 0 {
		return nil, nil
	}
	if len(server) == 0 {
		return nil, misuse("--always-ask needs a server to stand in front of: add -- SERVER ARGS")
	}
	for pattern := range strings.SplitSeq(strings.Join(f.alwaysAsk, ","), ",") {
		if pattern = strings.TrimSpace(pattern); pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	if len(patterns) == 0 {
		return nil, misuse("--always-ask is empty: give a tool's name, or leave the flag out to hold every call")
	}
	return patterns, nil
}

func (f *mcpFlags) run(cmd *cobra.Command, server []string) error {
	patterns, err := f.patterns(cmd, server)
	if err != nil {
		return err
	}
	gate, done, err := f.connect(cmd, "mcp")
	if err != nil {
		return err
	}
	defer done()
	gate.Log("Requests will wait in the Inbox. Open it with: " + gate.InboxCommand)

	ctx, stdio := cmd.Context(), proxy.Stdio(cmd.InOrStdin(), cmd.OutOrStdout())
	if len(server) == 0 {
		return proxy.Serve(ctx, gate, stdio, cmd.Root().Version)
	}
	// The SDK takes fresh buffers for every message and the live heap is tiny,
	// so at the usual pace it is collections that set the slowest calls.
	gc.SetPercent(400)
	err = proxy.Run(ctx, stdio, proxy.Config{
		Gate: gate, Server: proxy.Command{Words: server, Stderr: cmd.ErrOrStderr()}, Patterns: patterns, Version: cmd.Root().Version,
	})
	if _, unmatched := errors.AsType[*proxy.UnmatchedError](err); unmatched {
		return misuse("%w", err)
	}
	return err
}
