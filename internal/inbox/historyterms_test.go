package inbox_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/query"
)

// BenchmarkHistorySearch is one key in History's search, with as much as History reads by itself and ten times that.
func BenchmarkHistorySearch(b *testing.B) {
	for _, size := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var roster []client.Reviewer
			for n := range 100 {
				id := fmt.Sprint("person-", n)
				roster = append(roster, client.Reviewer{ID: "row-" + id, UserID: id, DisplayName: id})
			}
			source := &inbox.Source{Names: approval.NewNames(nil, roster, nil), AsOf: time.Now()}
			var entries []*approval.Entry
			for n := range size {
				entries = append(entries, approval.NewEntry(&client.Approval{
					ID: fmt.Sprint(n), Status: client.Approved, DecidedAt: source.AsOf.Add(-time.Duration(n) * time.Minute),
					Decision: &client.Decision{ReviewerID: roster[n%len(roster)].ID},
				}))
			}
			list := inbox.NewList(query.LatestClosed)
			list.Add(source, entries...)
			for b.Loop() {
				list.SetFilter(query.Filter{Search: "by:person-7 is:approved since:1000m"})
			}
			require.Len(b, list.Shown(), 10)
		})
	}
}
