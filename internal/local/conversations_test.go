package local_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/local/localtest"
)

const lacking = "/signoff/v1/messages/lacking"

// talk makes the messages from one number up to another, of about 300 bytes each and without times.
func talk(from, to int) (messages []client.Message) {
	for i := from; i < to; i++ {
		content := fmt.Appendf(nil, `"Message %d.%s"`, i, strings.Repeat(" And so on.", 26))
		messages = append(messages, client.Message{Role: "user", Content: content})
	}
	return messages
}

func jsonOf[T any](t *testing.T, value T) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func askWith(t *testing.T, agent *client.Client, messages []client.Message) *client.Request {
	draft := client.NewRequest{Question: "Go on?", Conversation: &client.Transcript{Messages: messages}}
	request, err := agent.Ask(t.Context(), draft)
	require.NoError(t, err)
	return request
}

func conversationID(world *localtest.World, approvalID string) string {
	return gjson.GetBytes(world.Get(approvalID).SubjectRef, "conversationId").Str
}

// requireServed wants a request's conversation as it was sent, but numbered, and with every time before the request.
func requireServed(t *testing.T, world *localtest.World, reader *client.Client, id string, sent []client.Message) {
	served, err := reader.Conversation(t.Context(), conversationID(world, id))
	require.NoError(t, err)
	latest := world.Get(id).CreatedAt.Add(-time.Millisecond)
	want := slices.Clone(sent)
	for i, message := range want {
		want[i].Sequence = i
		if message.CreatedAt.IsZero() || message.CreatedAt.After(latest) {
			want[i].CreatedAt = latest
		}
	}
	require.Equal(t, jsonOf(t, want), jsonOf(t, served.Items))
}

func bytesSent(world *localtest.World) (size int) {
	for _, request := range world.Requests() {
		size += len(request.Body)
	}
	return size
}

func TestEveryConversationReadsAsItWasSentWhateverItShares(t *testing.T) {
	world := localtest.New(t)
	bot := world.Client(world.Agent("bot"))
	ada := world.Client(world.Reviewer("Ada", client.Admin))
	zone := time.FixedZone("", 2*60*60)
	times := []time.Time{{}, time.Now().Add(-time.Hour).In(zone), time.Now().Add(time.Hour)}
	rapid.Check(t, func(r *rapid.T) {
		from := rapid.IntRange(0, 40).Draw(r, "from")
		messages := talk(from, from+rapid.IntRange(1, 120).Draw(r, "length"))
		for range rapid.IntRange(0, 3).Draw(r, "edits") {
			at := rapid.IntRange(0, len(messages)-1).Draw(r, "at")
			odd := client.Message{
				Role: "tool", Sequence: at, Content: json.RawMessage(jsonOf(t, rapid.String().Draw(r, "text"))),
				CreatedAt: rapid.SampledFrom(times).Draw(r, "time"), ToolCall: client.ToolCallRef{ToolID: "<&>"},
			}
			copies := rapid.SampledFrom([]int{1, 2, 70}).Draw(r, "copies")
			messages = slices.Insert(messages, at, slices.Repeat([]client.Message{odd}, copies)...)
		}
		requireServed(t, world, ada, askWith(t, bot, messages).ApprovalID, messages)
	})
}

func TestASessionSendsAndStoresEachMessageOnce(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	world := localtest.At(t, path)
	bot := client.New(world.URL(), world.Agent("bot").Token, nil)
	const step, window, total = 10, 200, 300
	for end := step; end <= total; end += step {
		messages := talk(max(end-window, 0), end)
		if end == 250 {
			messages[20].Content = json.RawMessage(`"The same message, masked in another way"`)
		}
		askWith(t, bot, messages)
	}
	once := len(jsonOf(t, talk(0, total)))
	assert.Less(t, bytesSent(world), once*3/2, "whole conversations would be 14 times as much")
	assert.Equal(t, [][]any{{int64(total + 1)}}, rowsOf(t, path, "SELECT count(*) FROM messages"))
	longest := rowsOf(t, path, "SELECT max(json_array_length(passages)) FROM conversations")[0][0]
	assert.Less(t, longest, int64(window/8))

	whole := jsonOf(t, client.NewRequest{Question: "Q", Conversation: &client.Transcript{Messages: talk(5, total+1)}})
	as(t, world, world.Agent("bot")).post(requests, whole).has()
	assert.Equal(t, [][]any{{int64(total + 2)}}, rowsOf(t, path, "SELECT count(*) FROM messages"))
}

func TestAnAgentCanNeitherDetectNorUseAnothersMessages(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	other := as(t, world, world.Agent("other"))
	messages := talk(0, 40)
	askWith(t, world.Client(world.Agent("bot")), messages)

	for _, digest := range []client.Digest{messages[0].Digest(), client.Passages(messages)[0].Digest} {
		list := `["` + string(digest) + `"]`
		outlined := `{"question":"Q","conversation":{"outline":` + list + `}}`
		bot.post(lacking, `{"digests":`+list+`}`).has("digests", "[]")
		bot.post(requests, outlined).has()
		other.post(lacking, `{"digests":`+list+`}`).has("digests", list)
		other.post(requests, outlined).refused(409, "messages-unknown")
		ada.post(lacking, `{"digests":`+list+`}`).refused(403, "permission-denied")
	}
}

func TestAnOutlineIsHeldToTheLimitsOfAConversation(t *testing.T) {
	t.Parallel()
	_, bot, _ := asking(t)
	repeat := func(message client.Message, times int) answer {
		return bot.post(requests, jsonOf(t, client.NewRequest{Question: "Q", Conversation: &client.Transcript{
			Messages: []client.Message{message}, Outline: slices.Repeat([]client.Digest{message.Digest()}, times),
		}}))
	}
	long := strings.Repeat("x", 300<<10)
	repeat(talk(0, 1)[0], 1000).has()
	repeat(talk(0, 1)[0], 1001).refused(400, "bad-input")
	repeat(client.Message{Role: "user", Content: []byte(`"` + long + `"`)}, 2).refused(400, "bad-input")
	repeat(client.Message{Role: "tool", Content: []byte(`1`), ToolCall: client.ToolCallRef{ToolID: long}}, 10).
		refused(400, "bad-input")
	repeat(client.Message{Role: "boss", Content: []byte(`1`)}, 1).refused(400, "bad-input")
	bot.post(lacking, jsonOf(t, client.Digests{Digests: make([]client.Digest, 1001)})).refused(400, "bad-input")
}

func TestAServerThatDoesNotSayWhatItLacksGetsTheWholeConversation(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	world.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == lacking {
			localtest.Refuse(w, http.StatusNotFound, "route-not-found")
			return
		}
		next.ServeHTTP(w, r)
	})
	request := askWith(t, client.New(world.URL(), world.Agent("bot").Token, nil), talk(0, 40))
	requireServed(t, world, world.Client(world.Reviewer("Ada", client.Admin)), request.ApprovalID, talk(0, 40))
}
