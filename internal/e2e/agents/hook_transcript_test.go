package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// Each transcript is the same conversation as its host writes it: a task, a first call with its result, and the held
// call, which has none yet.
var transcripts = map[hookEvent]string{
	claudeGate: `{"type":"mode","mode":"normal"}
{"type":"user","isMeta":true,"message":{"content":"The host's own words"}}
{"type":"user","message":{"content":"Ship build 412"}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Testing first"}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"make test"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":[{"text":"3 passed"}]}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"2","name":"Bash","input":` + heldInput + `}]}}
`,
	codexGate: codexItems(
		`"type":"message","role":"developer","content":[{"text":"The host's own words"}]`,
		`"type":"message","role":"user","content":[{"text":"Ship build 412"}]`,
		`"type":"message","role":"assistant","content":[{"text":"Testing first"}]`,
		`"type":"function_call","call_id":"1","name":"exec_command","arguments":"{\"cmd\":\"make test\"}"`,
		`"type":"function_call_output","call_id":"1","output":"3 passed"`,
		`"type":"function_call","call_id":"2","name":"exec_command","arguments":"{\"cmd\":\"make deploy\"}"`,
	),
	geminiGate: `{"id":"a","type":"user","content":[{"text":"<session_context>The host's own words"}]}
{"id":"b","type":"user","content":[{"text":"Ship build 412"}]}
{"$set":{"lastUpdated":"2027-01-02T09:41:24.322Z"}}
{"id":"c","type":"gemini","content":"Testing first"}
{"id":"c","type":"gemini","content":"Testing first","toolCalls":[{"id":"1","name":"Bash",` +
		`"args":{"command":"make test"},"result":[{"functionResponse":{"response":{"output":"3 passed"}}}]}]}
{"id":"d","type":"gemini","content":"","toolCalls":[{"id":"2","name":"Bash","args":` + heldInput + `}]}
`,
}

const heldInput = `{"command":"make deploy"}`

func codexItems(items ...string) string {
	var lines strings.Builder
	for _, item := range items {
		fmt.Fprintf(&lines, `{"type":"response_item","payload":{%s}}`+"\n", item)
	}
	return lines.String()
}

// conversationOf gives a line for each message that came with a request.
func (r reviewer) conversationOf(id string) (lines []string, cut bool) {
	approval := r.sees(id, client.Pending)
	conversation := gjson.GetBytes(approval.SubjectRef, "conversationId").Str
	if conversation == "" {
		return nil, false
	}
	messages, err := r.Conversation(r.t.Context(), conversation)
	require.NoError(r.t, err)
	for _, message := range messages.Items {
		lines = append(lines, strings.TrimSpace(message.Role+" "+message.ToolCall.ToolID)+": "+string(message.Content))
	}
	return lines, approval.Extras.ConversationCut
}

func TestReviewerReadsTheConversationOfEachHost(t *testing.T) {
	forEachEvent(t, gates, func(t *testing.T, m *machine, event hookEvent) {
		path := m.writeFile("transcript.jsonl", transcripts[event]+`{"a line that is still on its w`)
		lines, cut := m.owner().conversationOf(m.hook(event, fields{"transcript_path": path}).waitsOn())
		assert.Equal(t, []string{
			`user: "Ship build 412"`,
			`agent: "Testing first"`,
			`agent: {"text":"","toolCalls":[{"id":"1","name":"Bash","arguments":{"command":"make test"}}]}`,
			`tool Bash: "3 passed"`,
		}, lines)
		assert.False(t, cut)
	})
}

func TestSubagentsRequestCarriesItsOwnConversation(t *testing.T) {
	m := newMachine(t)
	parent := m.writeFile("session.jsonl", transcripts[claudeGate])
	m.writeFile("session/subagents/agent-a1.jsonl", `{"type":"user","message":{"content":"Find the build"}}`)
	lines, _ := m.owner().conversationOf(m.hook(claudeGate, fields{"transcript_path": parent, "agent_id": "a1"}).waitsOn())
	assert.Equal(t, []string{`user: "Find the build"`}, lines)
}

func TestConversationGoesToTheServerWithoutTheAgentsToken(t *testing.T) {
	team := newMachine(t)
	server := team.serve()
	m := team.agentOf(server)
	said := `{"type":"user","message":{"content":"` + strings.Join(m.env, " ") + `"}}`
	hook := m.hook(claudeGate, fields{"transcript_path": m.writeFile("transcript.jsonl", said)})
	lines, _ := team.reviewerOf(server, "Ada").conversationOf(hook.waitsOn())
	require.Len(t, lines, 1)
	assert.Contains(t, lines[0], "SIGNOFF_TOKEN=[the agent's token]")
	assert.NoFileExists(t, m.storePath())
}

func TestSecretsInAConversationAreMaskedUnlessTheHeldCallHasThem(t *testing.T) {
	m := newMachine(t)
	result := strings.Repeat(`padding\n`, 1000) + `DB=postgres://app:hunter2@db/shop\nAPI_KEY=hunter3\n` +
		`-----BEGIN PRIVATE KEY-----\nhunter4\n-----END PRIVATE KEY-----\norder B-1040 page_token=page-77`
	rows := `{"type":"user","message":{"content":"My password: hunter5"}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"T","input":` +
		`{"password":"hunter6","command":"mysql -phunter7 shop","n":1.10}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"` + result + `"}]}}`
	call := running("list --after page-77")
	call["transcript_path"] = m.writeFile("transcript.jsonl", rows)
	lines, cut := m.owner().conversationOf(m.hook(claudeGate, call).waitsOn())
	require.Len(t, lines, 3)
	assert.False(t, cut)
	assert.NotContains(t, strings.Join(lines, ""), "hunter")
	assert.Contains(t, lines[1], `shop","n":1.10`)
	assert.Contains(t, lines[2], "order B-1040 page_token=page-77")
}

func TestUnreadableTranscriptCostsOnlyTheConversation(t *testing.T) {
	m := newMachine(t)
	pipe := filepath.Join(m.home, "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	unknown := m.writeFile("unknown", "\x00\xff\n[1]\n"+`{"type":"user","message":7}`)
	for _, path := range []string{"/missing", m.home, pipe, "/dev/zero", unknown} {
		hook := m.hook(claudeGate, fields{"transcript_path": path})
		lines, _ := m.owner().conversationOf(hook.waitsOn())
		assert.Empty(t, lines, path)
		m.owner().decide(hook.waitsOn(), client.Approve, "")
		assert.Equal(t, claudeGate.allowed, hook.answer(), path)
	}
}

func TestOnlyTheEndOfALongTranscriptIsSent(t *testing.T) {
	m := newMachine(t)
	long := `{"type":"user","message":{"content":"` + strings.Repeat("é", 100_000) + `"}}` + "\n"
	path := m.writeFile("transcript.jsonl", strings.Repeat(long, 30)+transcripts[claudeGate])
	call := fields{"content": strings.Repeat("x", 1<<20)}
	hook := m.hook(claudeGate, fields{"transcript_path": path, "tool_input": call})
	lines, cut := m.owner().conversationOf(hook.waitsOn())
	assert.True(t, cut)
	assert.Contains(t, lines[0], "bytes left out")
	assert.Equal(t, `tool Bash: "3 passed"`, lines[len(lines)-1])
	assert.Less(t, len(strings.Join(lines, "")), client.MaxTranscriptBytes)
}

func appendLine(t *testing.T, path, line string) {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	_, err = fmt.Fprintln(file, line)
	require.NoError(t, err)
}

func TestTheTaskOfALongRunIsStillWhatWasAsked(t *testing.T) {
	t.Parallel()
	runs := map[string]struct{ steps, bytes int }{"many messages": {600, 10}, "many bytes": {40, 20 << 10}}
	for name, run := range runs {
		t.Run(name, func(t *testing.T) {
			const said = `{"type":"user","message":{"content":%q}}` + "\n"
			const step = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"%d","name":"Bash",` +
				`"input":{"command":"make test"}}]}}` + "\n" +
				`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"%[1]d","content":%q}]}}` + "\n"
			var transcript strings.Builder
			fmt.Fprintf(&transcript, said, "Ship build 412 to staging")
			for n := range run.steps {
				fmt.Fprintf(&transcript, step, n, strings.Repeat("ok ", run.bytes/3))
			}
			fmt.Fprintf(&transcript, said, "<system-reminder>The host's own words</system-reminder>")
			fmt.Fprintf(&transcript, said, "continue")
			m := newMachine(t)
			id := m.hook(claudeGate, fields{"transcript_path": m.writeFile("transcript.jsonl", transcript.String())}).waitsOn()
			shown, err := m.command("show", "--local", id).Output()
			require.NoError(t, err)
			assert.Contains(t, string(shown), "Asked  user   Ship build 412 to staging\n\n")
			assert.Contains(t, string(shown), "Not all of it came with the request.")
		})
	}
}
