// Package cli is the command tree. The commands are in review, ask and admin, by who uses them.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"signoff/internal/cli/admin"
	"signoff/internal/cli/ask"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/cli/review"
	"signoff/internal/safetext"
)

// version is set by the release build.
var version string

// Main runs the command line and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// net/http logs the bytes that a server sends unasked, which can hold the token and would garble the Inbox.
	log.SetOutput(io.Discard)
	root := Root()
	// What fails before a command's own code starts is a mistake in the command line.
	started := false
	markStart(root, &started)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return cmdutil.ExitDone
	}
	if !started {
		err = cmdutil.Misuse("%w\nRun `%s --help` for usage.", err, command.CommandPath())
	}
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, "signoff:", safetext.Block(err.Error()))
	}
	return cmdutil.ExitCode(err)
}

func markStart(command *cobra.Command, started *bool) {
	if run := command.RunE; run != nil {
		command.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, sub := range command.Commands() {
		markStart(sub, started)
	}
}

// Root is the whole command tree.
func Root() *cobra.Command {
	root := review.InboxCommand()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.Version = version
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = cmp.Or(version, build.Main.Version, "(devel)")
	}
	root.AddCommand(review.DemoCommand(), review.ListCommand(), review.ShowCommand(), review.DecideCommand(),
		review.StandingCommand())
	root.AddCommand(ask.Command(), ask.MCPCommand(), ask.HookCommand())
	root.AddCommand(admin.ServeCommand(), admin.TokenCommand(), admin.ReviewersCommand(), admin.AuditCommand(),
		admin.RulesCommand(), admin.PruneCommand())
	return root
}
