//go:build heavy

package feed_test

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/feed"
	"signoff/internal/query"
)

const largeBytes = 2 << 20

// largeCalls serves calls of 2 MiB as Kindgi would, whatever size of page that makes. Each ends in a word of its own.
type largeCalls int

func (largeCalls) approval(n int) string {
	return fmt.Sprintf(`{"id":"%d","status":"pending","subjectKind":"tool-call:pending",`+
		`"subjectRef":{"toolId":"t","arguments":{"data":"%s word%dend"}}}`, n, strings.Repeat("x", largeBytes), n)
}

func (count largeCalls) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, isOne := strings.CutPrefix(r.URL.Path, "/v1/approvals/")
	if isOne {
		n, _ := strconv.Atoi(id)
		fmt.Fprint(w, count.approval(n))
		return
	}
	apiQuery := r.URL.Query()
	from, _ := strconv.Atoi(apiQuery.Get("cursor"))
	limit, _ := strconv.Atoi(apiQuery.Get("limit"))
	to := min(from+limit, int(count))
	var data []string
	for n := from; n < to; n++ {
		data = append(data, count.approval(map[string]int{"asc": n, "desc": int(count) - 1 - n}[apiQuery.Get("order")]))
	}
	const page = `{"data":[%s],"hasMore":%v,"nextCursor":"%d","order":%q}`
	fmt.Fprintf(w, page, strings.Join(data, ","), to < int(count), to, apiQuery.Get("order"))
}

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestHeavyLargeApprovalsAreKeptWithinABudgetAndAllStayReachable(t *testing.T) {
	const count = 33 // one page of them all is past what the client reads
	f := feed.New(client.New("http://kindgi.test", "token", client.InProcess(largeCalls(count))))
	filter := query.Filter{Search: "word25end"}
	before := heapBytes()
	reading, err := f.Poll(t.Context(), feed.Want{Limit: 500, Filter: filter}, nil)
	require.NoError(t, err)
	assert.Less(t, heapBytes()-before, feed.BodyBytes+3*largeBytes)
	require.Len(t, reading.Entries, count)
	assert.Equal(t, query.Complete, reading.Coverage)

	entry := reading.Entries[slices.IndexFunc(reading.Entries, func(e *approval.Entry) bool { return e.ID == "25" })]
	require.False(t, entry.HasBody())
	assert.True(t, filter.Matcher(approval.Viewer{}, approval.Names{}, time.Now())(entry))

	whole, err := f.Whole(t.Context(), entry)
	require.NoError(t, err)
	assert.True(t, whole.SameSubject(entry))
	assert.Contains(t, whole.Details.Text, "word25end")
}
