package agents_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// hookEvent is one of the moments at which a host asks, with the JSON that the host expects back.
type hookEvent struct {
	host, name string
	// allowed is the whole answer to a plain approval. denial is the same for a denial, with %s for its reason.
	allowed, denial string
	// The paths lead to the reason in a denial, and to changed arguments in an approval.
	reasonPath, changePath string
}

const (
	gateDenial = `{"hookSpecificOutput":
		{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":%s}}`
	relayAllowed = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`
	relayDenial  = `{"hookSpecificOutput":
		{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":%s}}}`
)

var (
	claudeGate = hookEvent{
		"claude", "PreToolUse",
		`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`, gateDenial,
		"hookSpecificOutput.permissionDecisionReason", "hookSpecificOutput.updatedInput",
	}
	codexGate  = hookEvent{"codex", "PreToolUse", "", gateDenial, claudeGate.reasonPath, claudeGate.changePath}
	geminiGate = hookEvent{
		"gemini", "BeforeTool", `{"decision":"allow"}`, `{"decision":"deny","reason":%s}`,
		"reason", "hookSpecificOutput.tool_input",
	}
	claudeRelay = hookEvent{
		"claude", "PermissionRequest", relayAllowed, relayDenial,
		"hookSpecificOutput.decision.message", "hookSpecificOutput.decision.updatedInput",
	}
	codexRelay = hookEvent{"codex", "PermissionRequest", relayAllowed, relayDenial, claudeRelay.reasonPath, ""}

	gates     = []hookEvent{claudeGate, codexGate, geminiGate}
	relays    = []hookEvent{claudeRelay, codexRelay}
	allEvents = []hookEvent{claudeGate, codexGate, geminiGate, claudeRelay, codexRelay}
)

func forEachEvent(t *testing.T, events []hookEvent, check func(*testing.T, *machine, hookEvent)) {
	t.Parallel()
	for _, event := range events {
		t.Run(event.host+" "+event.name, func(t *testing.T) { check(t, newMachine(t), event) })
	}
}

// fields are those of a host's JSON.
type fields map[string]any

// input is what the host writes for a call of `make deploy`, with some fields changed.
func (e hookEvent) input(changes fields) string {
	input := fields{
		"hook_event_name": e.name, "session_id": "session-1", "cwd": "/home/ada/shop", "transcript_path": nil,
		"tool_name": "Bash", "tool_input": json.RawMessage(`{"command":"make deploy"}`),
	}
	maps.Copy(input, changes)
	text, err := json.Marshal(input)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (m *machine) hookOn(host string, stdin io.Reader, flags ...string) *process {
	command := m.command(append([]string{"hook", host}, flags...)...)
	command.Stdin = stdin
	return m.launch(command)
}

func (m *machine) hook(event hookEvent, changes fields, flags ...string) *process {
	return m.hookOn(event.host, strings.NewReader(event.input(changes)), flags...)
}

func (p *process) answer() string {
	p.t.Helper()
	return strings.TrimSpace(p.exits(0).stdout.String())
}

// denies checks the whole form of a denial, and gives its reason.
func (p *process) denies(event hookEvent) string {
	p.t.Helper()
	reason := gjson.Get(p.answer(), event.reasonPath)
	require.NotEmpty(p.t, reason.Str, p.answer())
	assert.JSONEq(p.t, fmt.Sprintf(event.denial, reason.Raw), p.answer())
	return reason.Str
}

func (p *process) leavesThePrompt() {
	p.t.Helper()
	assert.NotContains(p.t, p.answer(), "hookSpecificOutput")
}

func TestHookAnswersInTheFormOfItsHostAndEvent(t *testing.T) {
	forEachEvent(t, allEvents, func(t *testing.T, m *machine, event hookEvent) {
		owner := m.owner()
		approved := m.hook(event, nil)
		owner.decide(approved.waitsOn(), client.Approve, "")
		assert.Equal(t, event.allowed, approved.answer())

		rejected := m.hook(event, nil)
		owner.decide(rejected.waitsOn(), client.Reject, `Not on a "Friday"`)
		assert.Contains(t, rejected.denies(event), `Not on a "Friday"`)
	})
}

func TestHookSaysWhoAsksAndFromWhere(t *testing.T) {
	m := newMachine(t, "CLAUDE_PROJECT_DIR=/home/ada/shop")
	arguments := `{"id":9007199254740993,"id":2}`
	hook := m.hook(claudeGate, fields{
		"cwd": "/home/ada/shop/src", "agent_id": "a8f4c68bcaa3fc290", "agent_type": "Explore",
		"tool_name": "mcp__db-production__drop", "tool_input": json.RawMessage(arguments),
	})
	id := hook.waitsOn()
	subject := gjson.ParseBytes(m.owner().sees(id, client.Pending).SubjectRef)
	for key, want := range map[string]string{
		"agentId": "claude", "host": "Claude Code", "session": "session-1", "subagent": "Explore 3fc290",
		"server": "db-production", "arguments": arguments, "place.folder": "/home/ada/shop/src",
	} {
		assert.Equal(t, want, subject.Get(key).String(), key)
	}
	assert.Contains(t, m.run("list", "--local", "--project", "shop"), id)
}

func TestHookAsksFromAFolderOfAnyName(t *testing.T) {
	m := newMachine(t)
	likeAProjectID := "/00000000-0000-4000-8000-000000000000"
	for _, folder := range []string{"", "/", "/a\nb\u202e", "/" + strings.Repeat("é", 250), likeAProjectID} {
		hook := m.hook(codexGate, fields{"cwd": folder})
		m.owner().decide(hook.waitsOn(), client.Approve, "")
		assert.Empty(t, hook.answer(), folder)
	}
}

// afterTool runs the hook that follows a call in the given session.
func (m *machine) afterTool(event hookEvent, session string) string {
	name := "PostToolUse"
	if event == geminiGate {
		name = "AfterTool"
	}
	return m.hook(event, fields{"hook_event_name": name, "session_id": session}).answer()
}

// modelIsTold is the one note that comes with a hook's approval, or else after its tool.
func (m *machine) modelIsTold(event hookEvent, hook *process) string {
	answers := hook.answer() + "\n" + m.afterTool(event, "session-1")
	notes := gjson.Get(answers, "..#.hookSpecificOutput.additionalContext").Array()
	require.Len(m.t, notes, 1, answers)
	return notes[0].Str
}

func TestNoteOnAnApprovalReachesTheModelOnce(t *testing.T) {
	forEachEvent(t, allEvents, func(t *testing.T, m *machine, event hookEvent) {
		m.run("hook", "install", event.host, "--yes")
		owner, hook := m.owner(), m.hook(event, nil)
		assert.True(t, owner.sees(hook.waitsOn(), client.Pending).Extras.Asker.CarriesNote)
		owner.decide(hook.waitsOn(), client.Approve, "Staging only")
		hook.exits(0)

		assert.Empty(t, m.afterTool(event, "session-2"))
		assert.Contains(t, m.modelIsTold(event, hook), "Staging only")
		assert.Empty(t, m.afterTool(event, "session-1"))
	})
}

func TestNoteIsPassedOnAfterAResultOfAnySize(t *testing.T) {
	m := newMachine(t)
	m.run("hook", "install", "claude", "--yes")
	hook := m.hook(claudeRelay, nil)
	m.owner().decide(hook.waitsOn(), client.Approve, "Staging only")
	hook.exits(0)

	huge := strings.Repeat("x", 33<<20)
	after := m.hook(claudeRelay, fields{"hook_event_name": "PostToolUse", "tool_response": huge}).answer()
	assert.Contains(t, after, "Staging only")
	assert.NotContains(t, after, "did not run")
	assert.Contains(t, m.hook(claudeGate, running(huge)).denies(claudeGate), "larger than 32 MiB")
}

func TestRequestPromisesNoNoteWhereNoHookWouldPassItOn(t *testing.T) {
	forEachEvent(t, []hookEvent{claudeRelay, geminiGate}, func(t *testing.T, m *machine, event hookEvent) {
		asker := m.owner().sees(m.hook(event, nil).waitsOn(), client.Pending).Extras.Asker
		assert.False(t, asker.CarriesNote)
		assert.False(t, asker.CarriesChange)
	})
}

// hookFailures each start a hook that gets no answer, and give what a gate's reason must hold.
var hookFailures = map[string]func(*machine, hookEvent) (hook *process, reason string){
	"no store": func(m *machine, event hookEvent) (*process, string) {
		m.writeFile(".local/share", "a file where a folder belongs")
		return m.hook(event, nil), "not a directory"
	},
	"no server": func(m *machine, event hookEvent) (*process, string) {
		server := httptest.NewServer(nil)
		server.Close()
		return m.hook(event, nil, "--url", server.URL, "--token", "t", "--wait", "1s"), "refused"
	},
	"a server that never answers": func(m *machine, event hookEvent) (*process, string) {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-m.t.Context().Done() }))
		m.t.Cleanup(server.Close)
		return m.hook(event, nil, "--url", server.URL, "--token", "t", "--wait", "1s"), "did not run"
	},
	"a wrong flag": func(m *machine, event hookEvent) (*process, string) {
		return m.hook(event, nil, "--wiat", "1h"), "--wiat"
	},
	"a field of another type": func(m *machine, event hookEvent) (*process, string) {
		return m.hook(event, fields{"tool_name": 7}), "tool_name"
	},
	"a call too large to review": func(m *machine, event hookEvent) (*process, string) {
		return m.hook(event, fields{"tool_input": fields{"content": strings.Repeat("x", 3<<20)}}), "Nobody was asked"
	},
	"its wait runs out": func(m *machine, event hookEvent) (*process, string) {
		return m.hook(event, nil, "--wait", "1s"), "did not run"
	},
	"a signal": func(m *machine, event hookEvent) (*process, string) {
		hook := m.hook(event, nil)
		id := hook.waitsOn()
		hook.signal(syscall.SIGTERM)
		m.owner().sees(id, client.Withdrawn)
		return hook, "did not run"
	},
	"the reviewer withdraws it": func(m *machine, event hookEvent) (*process, string) {
		hook := m.hook(event, nil)
		m.owner().decide(hook.waitsOn(), client.Withdraw, "")
		return hook, "withdrew"
	},
}

func TestGateDeniesAndRelayLeavesThePromptOnEveryFailure(t *testing.T) {
	t.Parallel()
	for name, fail := range hookFailures {
		t.Run(name, func(t *testing.T) {
			forEachEvent(t, []hookEvent{codexGate, geminiGate, claudeRelay}, func(t *testing.T, m *machine, event hookEvent) {
				hook, reason := fail(m, event)
				if event == claudeRelay {
					hook.leavesThePrompt()
				} else {
					assert.Contains(t, hook.denies(event), reason)
				}
			})
		})
	}
}

func TestGateDeniesInputThatNamesNoEvent(t *testing.T) {
	forEachEvent(t, gates, func(t *testing.T, m *machine, event hookEvent) {
		for _, input := range []string{"", "null", "[]", "{}", event.input(nil)[:40]} {
			assert.Contains(t, m.hookOn(event.host, strings.NewReader(input)).denies(event), "input could not be read")
		}
	})
}

func TestGateDeniesWhenItsInputNeverEnds(t *testing.T) {
	m := newMachine(t)
	stdin, host, err := os.Pipe()
	require.NoError(t, err)
	defer host.Close()
	defer stdin.Close()
	assert.Contains(t, m.hookOn("gemini", stdin, "--wait", "1s").denies(geminiGate), "did not finish in time")
}

func TestHookThatCannotSpeakItsHostsFormExitsWithTheCodeThatBlocks(t *testing.T) {
	m := newMachine(t)
	for _, host := range []string{"claude", "gemeni"} {
		hook := m.hookOn(host, strings.NewReader(geminiGate.input(nil))).exits(2)
		assert.Empty(t, hook.stdout.String())
		assert.NotEmpty(t, hook.stderr.String())
	}
}

func TestRequestLeavesWhenItsHostStopsListening(t *testing.T) {
	m := newMachine(t)
	host, stdout, err := os.Pipe()
	require.NoError(t, err)
	defer stdout.Close()
	command := m.command("hook", "claude", "--lease", "1h")
	command.Stdin, command.Stdout = strings.NewReader(claudeRelay.input(nil)), stdout
	id := m.launch(command).waitsOn()
	require.NoError(t, host.Close())
	m.owner().sees(id, client.Withdrawn)
}

func TestUnansweredRelayIsNotAuditedAsNotRun(t *testing.T) {
	forEachEvent(t, relays, func(t *testing.T, m *machine, event hookEvent) {
		hook := m.hook(event, nil)
		m.owner().decide(hook.waitsOn(), client.Withdraw, "")
		hook.leavesThePrompt()
		assert.NotContains(t, m.audit().Raw, "not-run", "the host's own prompt may yet let it run")
	})
}

func TestClaudeCodesQuestionsAreAskedOneByOne(t *testing.T) {
	m := newMachine(t)
	questions := `[{"question":"Which db?","options":[{"label":"PG"},{"label":"SQLite"}]},{"question":"Why 1.5?"}]`
	input := json.RawMessage(`{"questions":` + questions + `}`)
	owner, hook := m.owner(), m.hook(claudeRelay, fields{"tool_name": "AskUserQuestion", "tool_input": input})
	first := owner.next()
	assert.JSONEq(t, `["PG","SQLite"]`, gjson.GetBytes(first.SubjectRef, "choices").Raw)
	owner.decide(first.ID, client.Approve, "SQLite")
	owner.decide(owner.next().ID, client.Approve, "It is the latest")

	assert.JSONEq(t, `{"questions":`+questions+`,"answers":{"Which db?":"SQLite","Why 1.5?":"It is the latest"}}`,
		gjson.Get(hook.answer(), claudeRelay.changePath).Raw)
}

func TestClaudeCodesPlanComesBackWithItsApproval(t *testing.T) {
	m := newMachine(t)
	hook := m.hook(claudeRelay, fields{"tool_name": "ExitPlanMode", "tool_input": fields{"plan": "Do it"}})
	m.owner().decide(hook.waitsOn(), client.Approve, "")
	assert.JSONEq(t, `{"plan":"Do it"}`, gjson.Get(hook.answer(), claudeRelay.changePath).Raw)
}
