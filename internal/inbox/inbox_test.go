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
		ID: fmt.Sprint("id", n), Status: client.Pending, RequiredRole: client.Standard, CreatedAt: time.Unix(int64(n), 0), SubjectKind: client.KindToolCall,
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
					batches = append(batches, &inbox.Batch{Items: []inbox.Item{{ApprovalID: row.ID, Result: inbox.Result{Outcome: inbox.Recorded, Closed: true}}}})
					in.Track(source, batches)
					in.Advance()
				}
			},
			"": func(t *rapid.T) {
				for _, row := range in.All() {
					require.True(t, !row.Gone() && !decided[row.ID] || row == in.Current(), "only the cursor holds a row that has left")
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

func TestTheOddOneOutComesFirst(t *testing.T) {
	usual := func(n, cents int) string {
		return fmt.Sprintf(`"order":"B-%d","to":"user%d@shop.test","lines":[{"cents":%d}],"currency":%q`, n, n, cents, []string{"EUR", "USD"}[n%2])
	}
	for reason, arguments := range map[string]string{
		"lines[].cents is 900000":     usual(1, 900_000),
		"lines[].cents is -3000":      usual(1, -3000),
		"has an extra key: force":     usual(1, 3000) + `,"force":true`,
		"has hidden characters":       usual(1, 3000) + `,"\u200b":1`,
		"repeats a key":               usual(1, 3000) + `,"order":"B-2"`,
		"others go to shop.test":      `"order":"B-1","to":"user1@elsewhere.test","lines":[{"cents":3000}],"currency":"EUR"`,
		"order is *":                  `"order":"*","to":"user1@shop.test","lines":[{"cents":3000}],"currency":"EUR"`,
		"others are numbers":          `"order":"B-1","to":"user1@shop.test","lines":[{"cents":"3000"}],"currency":"EUR"`,
		"currency is BTC":             `"order":"B-1","to":"user1@shop.test","lines":[{"cents":3000}],"currency":"BTC"`,
		"lacks to":                    `"order":"B-1","lines":[{"cents":3000}],"currency":"EUR"`,
		"lines (items) is 3":          `"order":"B-1","to":"user1@shop.test","lines":[{"cents":3000},{"cents":3000},{"cents":3000}],"currency":"EUR"`,
		"a different kind of request": "",
	} {
		t.Run(reason, rapid.MakeCheck(func(t *rapid.T) {
			var entries []*inbox.Entry
			for n := range rapid.IntRange(12, 80).Draw(t, "size") {
				entries = append(entries, call(n, "refund", "{"+usual(n, 1000+n*1237%4000)+"}"))
			}
			require.Empty(t, inbox.NewDigest(entries, inbox.Names{}).Odd)

			odd := call(-1, "refund", "{"+arguments+"}")
			if arguments == "" {
				odd = call(-1, "db.drop", `{}`)
			}
			digest := inbox.NewDigest(slices.Insert(entries, rapid.IntRange(0, len(entries)).Draw(t, "place"), odd), inbox.Names{})
			require.Len(t, digest.Odd, 1)
			require.Same(t, odd, digest.Odd[0].Entry)
			require.Contains(t, fmt.Sprint(digest.Odd[0].Reasons), reason)
		}))
	}
}

func TestADigestGivesWhatIsSharedAndTheRangeOfTheRest(t *testing.T) {
	digest := inbox.NewDigest([]*inbox.Entry{
		call(1, "pay", `{"sum":"$9.50","live":true}`), call(2, "pay", `{"sum":"$1,200.00","live":true}`),
	}, inbox.Names{})
	assert.Equal(t, []inbox.Field{{Path: "live", Text: "true"}, {Path: "(agent)", Text: "bot"}}, digest.Groups[0].Shared)
	assert.Equal(t, []inbox.Field{{Path: "sum", Text: "$9.50 to $1,200.00"}}, digest.Groups[0].Varied)
	require.Len(t, digest.Odd, 1)
	assert.Equal(t, "id2", digest.Odd[0].Entry.ID)
}

func TestALongStatementThatDiffersOnlyAtItsEndStandsOut(t *testing.T) {
	const update = `{"sql":"UPDATE orders SET status = 'cancelled', cancelled_at = now() WHERE id %s"}`
	entries := []*inbox.Entry{call(0, "db.run", fmt.Sprintf(update, "> 0"))}
	for n := range 7 {
		entries = append(entries, call(n+1, "db.run", fmt.Sprintf(update, fmt.Sprint("= 10", n))))
	}
	odd := inbox.NewDigest(entries, inbox.Names{}).Odd
	require.Len(t, odd, 1)
	assert.Regexp(t, `WHERE id > 0; 7 others are of the form ….*WHERE id = #$`, odd[0].Reasons[0])
}

func TestAStrayToolStandsOutAmongSeveralCommonOnesButNotInAThoroughMix(t *testing.T) {
	odd := func(tools string) int {
		var entries []*inbox.Entry
		for n, tool := range tools {
			entries = append(entries, call(n, string(tool), `{}`))
		}
		return len(inbox.NewDigest(entries, inbox.Names{}).Odd)
	}
	assert.Equal(t, 1, odd("aaaaabbbbbx"))
	assert.Zero(t, odd("aaabcdefg"))
}
