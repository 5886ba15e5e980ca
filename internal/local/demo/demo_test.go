package demo

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

func open(t *testing.T, pace time.Duration) *client.Client {
	t.Helper()
	handler, stop, err := start(t.Context(), pace)
	require.NoError(t, err)
	t.Cleanup(stop)
	return client.New("http://demo", "", client.InProcess(handler))
}

func list(t *testing.T, api *client.Client, statuses ...client.Status) []client.Approval {
	t.Helper()
	page, err := api.Approvals(client.Query{Statuses: statuses, Order: client.OldestFirst}).Next(t.Context())
	require.NoError(t, err)
	return page.Data
}

func TestTheQueueOpensOnARefundWithItsContext(t *testing.T) {
	api := open(t, time.Hour)
	waiting := list(t, api, client.OpenStatuses...)
	subject := gjson.ParseBytes(waiting[0].SubjectRef)
	assert.Equal(t, "B-77", subject.Get("arguments.order").Str)

	said, err := api.Conversation(t.Context(), subject.Get("conversationId").Str)
	require.NoError(t, err)
	assert.JSONEq(t, `"The lamp came broken."`, string(said.Items[0].Content))
	tool, err := api.Tool(t.Context(), subject.Get("toolId").Str, subject.Get("toolVersion").Str)
	require.NoError(t, err)
	assert.Contains(t, tool.Description, "Returns money")

	var kinds []string
	for _, approval := range waiting {
		kinds = append(kinds, approval.SubjectKind)
		_, err := api.Complete(t.Context(), approval.ID, client.Deciding{Verdict: client.Reject}, "")
		require.NoError(t, err)
	}
	assert.Subset(
		t,
		kinds,
		[]string{
			client.KindToolCall,
			client.KindSessionGate,
			client.KindPromotion,
			client.KindMemoryFact,
			client.KindQuestion,
		},
	)
}

func TestTheViewerCanTryTheRoster(t *testing.T) {
	api := open(t, time.Hour)
	me, err := api.Whoami(t.Context())
	require.NoError(t, err)
	assert.Equal(t, client.Senior, me.ReviewerRole)
	people, err := api.People(t.Context())
	require.NoError(t, err)
	roster, err := api.Reviewers(t.Context())
	require.NoError(t, err)
	assert.Greater(t, len(people.Items), len(roster.Items))
}

func TestAColleagueDecidesWhatArrives(t *testing.T) {
	api := open(t, time.Millisecond)
	require.Eventually(t, func() bool {
		rejected := list(t, api, client.Rejected)
		last := rejected[len(rejected)-1]
		return strings.Contains(string(last.SubjectRef), "B-134") && last.Decision.DeciderName == "Ben Carter"
	}, 10*time.Second, 5*time.Millisecond)
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		_, stop, err := Start(b.Context())
		require.NoError(b, err)
		stop()
	}
}
