package cli

import (
	"github.com/spf13/cobra"

	"signoff/views"
)

func showCommand() *cobra.Command {
	var logins loginFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Print one approval with its context",
		Long:              "Print one approval with its context. ID is an id, a unique start of one, or a console link.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, out := cmd.Context(), cmd.OutOrStdout()
			references, err := parseReferences(args)
			if err != nil {
				return err
			}
			c, err := logins.connect(references...)
			if err != nil {
				return err
			}
			defer c.close()
			awaitSetting := c.setting(ctx)
			entries, err := c.entries(ctx, references)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(out, entries[0].Wire)
			}
			setting, err := awaitSetting()
			if err != nil {
				return err
			}
			subject := views.Subject{Setting: setting, Entry: entries[0], Context: c.feed.Context(ctx, entries[0], setting.Viewer, setting.Names)}
			return printLayout(out, views.Page{Subject: subject, Link: c.link(subject.ID)}.Layout())
		},
	}
	logins.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the approval as the runtime sent it")
	return cmd
}
