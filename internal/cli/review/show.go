package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/safetext"
	"signoff/views"
)

type showFlags struct {
	logins cmdutil.LoginFlags
	json   jsonFlags
}

// ShowCommand is `signoff show`.
func ShowCommand() *cobra.Command {
	var f showFlags
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Print one approval with its context",
		Long: `Print one approval with its context.

ID is an id, a unique start of one, NAME/ID as list prints it, or a console link.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.show,
	}
	f.logins.RegisterSeveral(cmd)
	f.json.register(cmd)
	return cmd
}

func (f *showFlags) show(cmd *cobra.Command, args []string) error {
	references, err := parseReferences(args)
	if err != nil {
		return err
	}
	all, err := f.logins.ConnectAll(references...)
	if err != nil {
		return err
	}
	defer all.Close()
	places, doubts, err := locate(cmd.Context(), all, references)
	if err != nil {
		return err
	}
	if err := f.print(cmd, places[0], needNames(all, references)); err != nil {
		return cmdutil.Explained(err)
	}
	if len(doubts) > 0 {
		return errors.New(mayHaveItToo(doubts))
	}
	return nil
}

func (f *showFlags) print(cmd *cobra.Command, at place, named bool) error {
	ctx, out, c := cmd.Context(), cmd.OutOrStdout(), at.on
	if c.Err != nil {
		return c.Err
	}
	entries, err := c.Entries(ctx, []string{at.id})
	if err != nil {
		return err
	}
	state := stateOn(c, entries[0])
	if f.json.findings || !f.json.wanted() {
		state = inFull(ctx, c, entries[0])
	}
	if f.json.wanted() {
		record, err := f.json.record(ctx, c, state.WithContext(state.Context), named)
		if err != nil {
			return err
		}
		return cmdutil.PrintJSON(out, record)
	}
	if named {
		fmt.Fprintln(out, safetext.Line("On "+c.Title))
	}
	return cmdutil.PrintLayout(out, views.Page{ApprovalState: state, Link: c.Link(state.ID)}.Layout())
}

// stateOn is an approval as the views take it. The viewer must have been identified.
func stateOn(c *cmdutil.Connection, entry *approval.Entry) views.ApprovalState {
	viewpoint := views.Viewpoint{Viewer: c.Source.Viewer, Names: c.Source.Names, Now: c.API.Now()}
	return views.ApprovalState{Viewpoint: viewpoint, Entry: entry, HandOver: c.Source.HandOver(entry)}
}

// inFull is an approval with its findings and its context. The viewer must have been identified.
func inFull(ctx context.Context, c *cmdutil.Connection, entry *approval.Entry) views.ApprovalState {
	state := stateOn(c, c.Examine(ctx, []*approval.Entry{entry})[0])
	state.Context = c.ReadContext(ctx, state.Entry)
	return state
}
