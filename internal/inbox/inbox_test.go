package inbox_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/approval/approvaltest"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/internal/query"
	"signoff/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Run(m) }

func TestPollsNeverMoveTheCursorInventADepartureOrReviveADecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inbox.New()
		source := &inbox.Source{Viewer: approvaltest.Ada}
		open, decided, made := map[string]*approval.Entry{}, map[string]bool{}, 0
		var batches []*journal.Batch
		var earlier []*approval.Entry
		listed := func() []*approval.Entry { return slices.SortedFunc(maps.Values(open), query.LongestWaiting.Compare) }
		poll := func(reading query.Reading) {
			before := in.Current()
			for _, row := range in.Apply(source, reading).Left {
				require.Equal(t, query.Complete, reading.Coverage)
				require.NotContains(t, open, row.ID)
				require.False(t, decided[row.ID], "the viewer's own decision is no departure")
			}
			if before != nil {
				require.Same(t, before, in.Current())
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"arrive": func(t *rapid.T) {
				made++
				entry := approvaltest.Call(made, rapid.SampledFrom([]string{"red", "blue"}).Draw(t, "tool"), `{}`)
				open[entry.ID] = entry
			},
			"leave": func(t *rapid.T) {
				if len(open) > 0 {
					delete(open, rapid.SampledFrom(listed()).Draw(t, "leaver").ID)
				}
			},
			"whole poll": func(*rapid.T) {
				earlier = listed()
				poll(query.Reading{Entries: earlier, Coverage: query.Complete})
				require.Equal(t, len(open), in.Tally().Waiting)
			},
			"cut or old poll": func(t *rapid.T) {
				coverage := rapid.SampledFrom([]query.Coverage{query.Partial, query.OverLimit, query.Gap}).Draw(t, "coverage")
				poll(query.Reading{Entries: earlier[:rapid.IntRange(0, len(earlier)).Draw(t, "read")], Coverage: coverage})
			},
			"move":   func(t *rapid.T) { in.Move(rapid.IntRange(-3, 3).Draw(t, "by")) },
			"choose": func(*rapid.T) { in.Toggle() },
			"search": func(t *rapid.T) {
				in.SetFilter(query.Filter{Search: rapid.SampledFrom([]string{"", "red", "none"}).Draw(t, "search")})
			},
			"decide": func(*rapid.T) {
				if row := in.Current(); row != nil && open[row.ID] != nil {
					delete(open, row.ID)
					decided[row.ID] = true
					item := journal.Item{ApprovalID: row.ID, Result: journal.Result{Outcome: journal.Recorded, Closed: true}}
					batches = append(batches, &journal.Batch{Items: []journal.Item{item}})
					in.Track(source, batches)
					in.Advance()
				}
			},
			"": func(t *rapid.T) {
				for _, row := range in.All() {
					require.True(t, !row.Gone() && !decided[row.ID] || row == in.Current(),
						"only the cursor holds a row that has left")
					require.False(t, decided[row.ID] && !row.Propose(client.Reject).Check().Blocks())
				}
				batch := in.Batch(client.Approve, (*inbox.Row).Marked)
				require.Subset(t, in.Shown(), batch.Rows)
				require.Len(t, batch.Rows, in.Tally().Approvable)
			},
		})
	})
}
