package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"signoff/internal/safetext"
	"signoff/views"
)

type showFlags struct {
	logins loginFlags
	json   bool
}

func showCommand() *cobra.Command {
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
	f.logins.registerSeveral(cmd)
	cmd.Flags().BoolVar(&f.json, "json", false, "print the approval as the runtime sent it")
	return cmd
}

func (f *showFlags) show(cmd *cobra.Command, args []string) error {
	references, err := parseReferences(args)
	if err != nil {
		return err
	}
	all, err := f.logins.connectAll(references...)
	if err != nil {
		return err
	}
	defer all.close()
	places, doubts, err := all.locate(cmd.Context(), references)
	if err != nil {
		return err
	}
	if err := f.print(cmd, places[0], all.needNames(references)); err != nil {
		return explained(err)
	}
	if len(doubts) > 0 {
		return errors.New(mayHaveItToo(doubts))
	}
	return nil
}

func (f *showFlags) print(cmd *cobra.Command, at place, named bool) error {
	ctx, out, c := cmd.Context(), cmd.OutOrStdout(), at.on
	if c.err != nil {
		return c.err
	}
	entries, err := c.entries(ctx, []string{at.id})
	if err != nil {
		return err
	}
	subject := c.subject(entries[0])
	if f.json {
		record, err := listed{subject, c}.record(ctx, named)
		if err != nil {
			return err
		}
		return printJSON(out, record)
	}
	subject.Context = c.Feed.Context(ctx, subject.Entry, subject.Viewer, subject.Names)
	if named {
		fmt.Fprintln(out, safetext.Line("On "+c.Title))
	}
	return printLayout(out, views.Page{Subject: subject, Link: c.Link(subject.ID)}.Layout())
}
