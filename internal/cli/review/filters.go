package review

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/config"
	"signoff/internal/deployment"
	"signoff/internal/query"
	"signoff/internal/wording"
)

// filterFlags are the filters that the Inbox and list share.
type filterFlags struct {
	project, tier, tool, agent string
	search, saved              string
	yours, unassigned          bool
	limit                      int
	cmd                        *cobra.Command
}

func (f *filterFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.project, "project", "", "only this project, by name, slug or id")
	flags.StringVar(&f.tier, "tier", "", "only this tier: standard, senior or admin")
	flags.StringVar(&f.tool, "tool", "", "only calls of the tool with exactly this `name`; * stands for any text")
	flags.StringVar(&f.agent, "agent", "", "only the agent with exactly this `name`; * stands for any text")
	flags.StringVar(&f.search, "search", "",
		"only those that match all these `terms`: words, -word, tool:, agent:, project:, is:flagged, cents<5000")
	flags.StringVar(&f.saved, "saved", "", "only those found by the search of this `name` in the config file")
	flags.BoolVar(&f.yours, "yours", false, "only those assigned to you")
	flags.BoolVar(&f.unassigned, "unassigned", false, "only those assigned to no one")
	flags.IntVar(&f.limit, "limit", 500, fmt.Sprintf("the most approvals to read, up to %d", deployment.MaxLimit))
	cmd.MarkFlagsMutuallyExclusive("yours", "unassigned")
	cmdutil.CompleteWith(cmd, "tier", client.Roles)
}

// filter checks the flags.
func (f *filterFlags) filter() (query.Filter, error) {
	if err := cmdutil.RefuseEmpty(f.cmd, "project", "tier", "tool", "agent", "search", "saved"); err != nil {
		return query.Filter{}, err
	}
	if f.limit < 1 || f.limit > deployment.MaxLimit {
		return query.Filter{}, cmdutil.Misuse("--limit is %d: give 1 to %d", f.limit, deployment.MaxLimit)
	}
	savedTerms, err := f.savedTerms()
	if err != nil {
		return query.Filter{}, err
	}
	filter := query.Filter{
		Project: strings.TrimSpace(f.project),
		Tool:    strings.TrimSpace(f.tool),
		Agent:   strings.TrimSpace(f.agent),
		Search:  strings.TrimSpace(savedTerms + " " + f.search),
	}
	if _, err := filter.HistoryTerms(time.Now()); err != nil {
		return query.Filter{}, cmdutil.Misuse("in the search, %w", err)
	}
	switch {
	case f.yours:
		filter.Assignment = query.Yours
	case f.unassigned:
		filter.Assignment = query.Unassigned
	}
	if f.tier != "" {
		filter.Tier, err = cmdutil.OneOf("--tier", f.tier, client.Roles)
	}
	return filter, err
}

func (f *filterFlags) savedTerms() (string, error) {
	if f.saved == "" {
		return "", nil
	}
	settings, err := config.Load()
	if err != nil {
		return "", err
	}
	for _, search := range settings.Searches {
		if strings.EqualFold(search.Name, strings.TrimSpace(f.saved)) {
			return search.Terms, nil
		}
	}
	names := wording.Join(settings.Searches, ", ", func(search config.Search) string { return search.Name })
	return "", cmdutil.Misuse(`%s has no search called %q (it has: %s): check the name, or add it under "searches"`,
		settings.Path, f.saved, cmp.Or(names, "none"))
}

// explainedName makes a wrong name in a filter a mistake in the command line.
func explainedName(err error) error {
	if _, isName := errors.AsType[deployment.NameError](err); isName {
		return cmdutil.Misuse("%w", err)
	}
	return err
}
