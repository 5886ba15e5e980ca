package inbox_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/internal/approval"
	"signoff/internal/approval/approvaltest"
	"signoff/internal/inbox"
)

func digestOf(entries ...*approval.Entry) inbox.Digest {
	source := &inbox.Source{}
	rows := make([]*inbox.Row, len(entries))
	for i, entry := range entries {
		rows[i] = inbox.NewRow(source, entry)
	}
	return inbox.NewDigest(rows)
}

func TestTheOddOneOutComesFirst(t *testing.T) {
	usual := func(n, cents int) string {
		return fmt.Sprintf(`"order":"B-%d","to":"user%d@shop.test","lines":[{"cents":%d}]`, n, n, cents)
	}
	for name, odd := range map[string]*approval.Entry{
		"an amount":         approvaltest.Call(-1, "refund", "{"+usual(1, 900_000)+"}"),
		"an extra key":      approvaltest.Call(-1, "refund", "{"+usual(1, 3000)+`,"force":true}`),
		"hidden characters": approvaltest.Call(-1, "refund", "{"+usual(1, 3000)+`,"\u200b":1}`),
		"a repeated key":    approvaltest.Call(-1, "refund", "{"+usual(1, 3000)+`,"order":"B-2"}`),
		"another tool":      approvaltest.Call(-1, "db.drop", `{}`),
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			var entries []*approval.Entry
			for n := range rapid.IntRange(12, 80).Draw(t, "size") {
				entries = append(entries, approvaltest.Call(n, "refund", "{"+usual(n, 1000+n*1237%4000)+"}"))
			}
			require.Empty(t, digestOf(entries...).Flagged)

			digest := digestOf(slices.Insert(entries, rapid.IntRange(0, len(entries)).Draw(t, "place"), odd)...)
			require.Len(t, digest.Flagged, 1)
			require.Same(t, odd, digest.Flagged[0].Row.Entry)
		}))
	}
}

func TestAStrayToolStandsOutAmongSeveralCommonOnesButNotInAThoroughMix(t *testing.T) {
	flagged := func(tools string) int {
		var entries []*approval.Entry
		for n, tool := range tools {
			entries = append(entries, approvaltest.Call(n, string(tool), `{}`))
		}
		return len(digestOf(entries...).Flagged)
	}
	assert.Equal(t, 1, flagged("aaaaabbbbbx"))
	assert.Zero(t, flagged("aaabcdefg"))
}

func TestTotalsAreExactAndNeverMixCurrencies(t *testing.T) {
	for want, arguments := range map[string][]string{
		"0.30":                   {`{"amount":0.10}`, `{"amount":0.2}`},
		"18,014,398,509,481,986": {`{"amount":9007199254740993}`, `{"amount":9007199254740993}`},
		"-1,000":                 {`{"amount":[-1500,400]}`, `{"amount":[100]}`},
		"1,209.50 $ + 3.00 €":    {`{"amount":"$9.50"}`, `{"amount":"$1,200.00"}`, `{"amount":"3 €"}`},
		"3 EUR + 5 USD": {
			`{"amount":1,"currency":"EUR"}`, `{"amount":5,"currency":"USD"}`, `{"amount":2,"currency":"EUR"}`,
		},
		"7, without 3 values that cannot be added": {
			`{"amount":7}`, `{"amount":"12,50"}`, `{"amount":"all"}`, `{"amount":1e999999999}`,
		},
	} {
		var entries []*approval.Entry
		for n, text := range arguments {
			entries = append(entries, approvaltest.Call(n, "pay", text))
		}
		totals := digestOf(entries...).Groups[0].Totals
		if assert.Len(t, totals, 1, want) {
			assert.Equal(t, want, totals[0].Text)
		}
	}
}

func TestWhatADigestCannotListIsCountedAsUnread(t *testing.T) {
	long := strings.Repeat("word ", 200)
	group := digestOf(
		approvaltest.Call(1, "t", `{"body":"`+long+`a"}`),
		approvaltest.Call(2, "t", `{"body":"`+long+`b"}`),
		approvaltest.Call(3, "t", `{"body":"short","ids":[`+strings.Repeat("1,", 300)+`2]}`),
	).Groups[0]
	assert.Contains(t, group.Columns, "body")
	assert.Equal(t, 3, group.Unread)
	assert.Equal(t, 1, group.Partial)
}

func BenchmarkDigestOfTenThousand(b *testing.B) {
	var entries []*approval.Entry
	for n := range 10_000 {
		const arguments = `{"order":"B-%d","cents":%d,"to":"user%d@shop.test","reason":"the parcel %d came late"}`
		entries = append(entries, approvaltest.Call(n, "refund", fmt.Sprintf(arguments, n, 1000+n*37%4000, n, n)))
	}
	for b.Loop() {
		digestOf(entries...)
	}
}
