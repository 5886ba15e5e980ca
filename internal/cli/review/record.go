package review

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"
	"github.com/tidwall/sjson"

	"signoff/internal/approval"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/inspect"
)

// jsonFlags choose the JSON form of list and show.
type jsonFlags struct{ json, findings bool }

func (f *jsonFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON, as the runtime sent it")
	cmd.Flags().BoolVar(&f.findings, "findings", false, `print JSON with "flagged", "findings" and "unchecked" added`)
}

func (f *jsonFlags) wanted() bool { return f.json || f.findings }

// record is an approval as the runtime sent it, with the keys that signoff adds.
func (f *jsonFlags) record(
	ctx context.Context, c *cmdutil.Connection, entry *approval.Entry, named bool,
) (json.RawMessage, error) {
	record, err := c.Wire(ctx, entry)
	if err != nil {
		return nil, err
	}
	type member struct {
		key   string
		value any
	}
	var added []member
	if named {
		added = append(added, member{"deployment", c.Name})
	}
	if f.findings {
		added = append(added,
			member{"flagged", entry.Flagged()},
			member{"findings", append([]inspect.Finding{}, entry.Findings...)},
			member{"unchecked", append([]string{}, entry.Unchecked...)})
	}
	for _, m := range added {
		record, err = sjson.SetBytes(record, m.key, m.value)
		if err != nil {
			return nil, err
		}
	}
	return record, nil
}
