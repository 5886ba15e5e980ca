package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/inbox"
)

// filterFlags are the filters that the Inbox and list share.
type filterFlags struct {
	project, tier, search string
	yours, unassigned     bool
	limit                 int
}

func (f *filterFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.project, "project", "", "only this project, by name, slug or id")
	flags.StringVar(&f.tier, "tier", "", "only this tier: standard, senior or admin")
	flags.StringVar(&f.search, "search", "", "only those with these words in the tool, agent, project or arguments")
	flags.BoolVar(&f.yours, "yours", false, "only those assigned to you")
	flags.BoolVar(&f.unassigned, "unassigned", false, "only those assigned to no one")
	flags.IntVar(&f.limit, "limit", 500, fmt.Sprintf("the most approvals to read, up to %d", feed.MaxLimit))
	cmd.MarkFlagsMutuallyExclusive("yours", "unassigned")
	completeWith(cmd, "tier", client.Roles)
}

// filter checks the flags. The project needs the runtime, so it is left to findProject.
func (f *filterFlags) filter() (filter inbox.Filter, err error) {
	if f.limit < 1 || f.limit > feed.MaxLimit {
		return filter, misuse("--limit is %d: give 1 to %d", f.limit, feed.MaxLimit)
	}
	if filter.Search = f.search; f.yours {
		filter.Assignment = inbox.Yours
	} else if f.unassigned {
		filter.Assignment = inbox.Unassigned
	}
	if f.tier != "" {
		filter.Tier, err = oneOf("--tier", f.tier, client.Roles)
	}
	return filter, err
}

func (f *filterFlags) findProject(ctx context.Context, c *connection) (string, error) {
	wanted := strings.TrimSpace(f.project)
	if id, err := uuid.Parse(wanted); err == nil {
		return id.String(), nil
	} else if wanted == "" {
		return "", nil
	}
	projects, err := c.feed.Projects(ctx)
	if err != nil {
		return "", explained(err)
	}
	var names, matches []string
	for _, project := range projects {
		if names = append(names, project.Name); strings.EqualFold(project.Name, wanted) || strings.EqualFold(project.Slug, wanted) {
			matches = append(matches, project.ID)
		}
	}
	switch len(matches) {
	case 0:
		return "", misuse("you can read no project called %q: pick one of %s", wanted, strings.Join(names, ", "))
	case 1:
		return matches[0], nil
	}
	return "", misuse("several projects are called %q: give one of the ids %s", wanted, strings.Join(matches, ", "))
}

// oneOf reads a word from a fixed set, in any letter case, with a dash or a space for an underscore.
func oneOf[Word ~string](what, given string, words []Word) (Word, error) {
	word := Word(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(given))))
	if !slices.Contains(words, word) {
		return "", misuse("%s cannot be %q: give one of %s", what, given, strings.Join(asStrings(words), ", "))
	}
	return word, nil
}

func asStrings[Word ~string](words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return texts
}

func completeWith[Word ~string](cmd *cobra.Command, flag string, words []Word) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(asStrings(words), cobra.ShellCompDirectiveNoFileComp)))
}
