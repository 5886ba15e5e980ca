package inbox_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/inbox"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

var ada = inbox.Viewer{Known: true, UserID: "ada", Actor: "user:ada", ReviewerID: "r-ada", Role: client.Senior}

func call(n int, tool, arguments string) *inbox.Entry {
	return inbox.NewEntry(&client.Approval{
		ID: fmt.Sprint("id", n), Status: client.Pending, RequiredRole: client.Standard,
		CreatedAt: time.Unix(int64(n), 0), SubjectKind: client.KindToolCall,
		SubjectRef: fmt.Appendf(nil, `{"agentId":"bot","toolId":%q,"arguments":%s}`, tool, arguments),
	})
}

func TestPollsNeverMoveTheCursorInventADepartureOrReviveADecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inbox.New()
		source := &inbox.Source{Viewer: ada}
		open, decided, made := map[string]*inbox.Entry{}, map[string]bool{}, 0
		var batches []*inbox.Batch
		var earlier []*inbox.Entry
		listed := func() []*inbox.Entry { return slices.SortedFunc(maps.Values(open), inbox.LongestWaiting.Compare) }
		poll := func(reading inbox.Reading) {
			before := in.Current()
			for _, row := range in.Apply(source, reading).Left {
				require.Equal(t, inbox.Complete, reading.Coverage)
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
				entry := call(made, rapid.SampledFrom([]string{"red", "blue"}).Draw(t, "tool"), `{}`)
				open[entry.ID] = entry
			},
			"leave": func(t *rapid.T) {
				if len(open) > 0 {
					delete(open, rapid.SampledFrom(listed()).Draw(t, "leaver").ID)
				}
			},
			"whole poll": func(*rapid.T) {
				earlier = listed()
				poll(inbox.Reading{Entries: earlier, Coverage: inbox.Complete})
				require.Equal(t, len(open), in.Tally().Waiting)
			},
			"cut or old poll": func(t *rapid.T) {
				coverage := rapid.SampledFrom([]inbox.Coverage{inbox.Partial, inbox.OverLimit, inbox.Gap}).Draw(t, "coverage")
				poll(inbox.Reading{Entries: earlier[:rapid.IntRange(0, len(earlier)).Draw(t, "read")], Coverage: coverage})
			},
			"move":   func(t *rapid.T) { in.Move(rapid.IntRange(-3, 3).Draw(t, "by")) },
			"choose": func(*rapid.T) { in.Toggle() },
			"search": func(t *rapid.T) {
				in.SetFilter(inbox.Filter{Search: rapid.SampledFrom([]string{"", "red", "none"}).Draw(t, "search")})
			},
			"decide": func(*rapid.T) {
				if row := in.Current(); row != nil && open[row.ID] != nil {
					delete(open, row.ID)
					decided[row.ID] = true
					item := inbox.Item{ApprovalID: row.ID, Result: inbox.Result{Outcome: inbox.Recorded, Closed: true}}
					batches = append(batches, &inbox.Batch{Items: []inbox.Item{item}})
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

func TestWhoAskedIsComparedInAnyLetterCase(t *testing.T) {
	own := &client.Approval{RequestedBy: "user:ADA", SeparateApprover: true, RequiredRole: client.Standard}
	assert.Contains(t, ada.WhyNot(own, client.Approve), "You asked for it")
	assert.Empty(t, ada.WhyNot(own, client.Reject))
}
