package agents_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/e2e/ptytest"
	"signoff/internal/local"
	"signoff/internal/local/store"
	"signoff/internal/wording"
)

const (
	claudeUse     = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"%s","name":"Bash","input":%s}]}}`
	claudeStarted = `{"type":"call-started","toolUseId":"%s"}`
	claudeFailed  = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"2","is_error":true}]}`
)

// relayOn starts Claude Code's relay on a transcript whose call 2 is open.
func (m *machine) relayOn(more string) (hook *process, transcript string) {
	transcript = m.writeFile("transcript.jsonl", transcripts[claudeGate]+more)
	hook = m.hook(claudeRelay, fields{"transcript_path": transcript})
	hook.waitsOn()
	return hook, transcript
}

func TestRequestSaysHowItWasAnsweredInClaudeCode(t *testing.T) {
	t.Parallel()
	for row, how := range map[string]string{
		fmt.Sprintf(claudeStarted, "2"):                               "allowed",
		claudeFailed + `,"permissionDecision":{"decision":"accept"}}`: "allowed",
		claudeFailed + `,"toolDenialKind":"user-rejected"}`:           "refused",
		claudeFailed + `}`: "answered",
	} {
		t.Run(how, func(t *testing.T) {
			m := newMachine(t)
			hook, transcript := m.relayOn("")
			appendLine(t, transcript, row)
			assert.Empty(t, hook.answer())

			assert.Contains(t, m.run("list", "--local", "--status", "closed"), how+" in the agent's own window")
			shown := m.run("show", "--local", hook.waitsOn())
			assert.Contains(t, shown, wording.Capital(how)+" in the agent's own window")
			assert.NotContains(t, shown, "cancelled")
			assert.Contains(t, m.run("audit"), "It was "+how+" in Claude Code's own window")
			assert.NotContains(t, m.audit().Raw, "not-run")
		})
	}
}

func TestRowOfACallAnsweredInClaudeCodeLeavesTheCursorToTheNext(t *testing.T) {
	m := newMachine(t)
	_, transcript := m.relayOn("")
	term := ptytest.Start(t, m.command("--local"), ptytest.Options{Width: 120, Height: 40}).Sees("make deploy")
	appendLine(t, transcript, fmt.Sprintf(claudeStarted, "2"))
	term.Sees("allowed in the agent's own window")

	m.hook(claudeRelay, running("make docs"))
	term.Sees("make docs").Press("a").Sees("Approve ").SeesNo("Nothing will be sent").SeesNo("Bash  make deploy")
}

func TestAnswerThatCameAfterClaudeCodesOwnSaysWhatHappened(t *testing.T) {
	m := newMachine(t)
	hook, transcript := m.relayOn("")
	// A hook that was stopped while it held the write lock would keep the decision out.
	runtime, err := local.Open(m.storePath(), local.Options{})
	require.NoError(t, err)
	defer runtime.Close()
	require.NoError(t, runtime.Store.Update(t.Context(), func(*store.Tx) error {
		return hook.command.Process.Signal(syscall.SIGSTOP)
	}))
	appendLine(t, transcript, fmt.Sprintf(claudeStarted, "2"))
	m.owner().decide(hook.waitsOn(), client.Reject, "No")
	hook.signal(syscall.SIGCONT)

	assert.Empty(t, hook.answer())
	fate := approval.FateOf(m.owner().sees(hook.waitsOn(), client.Rejected))
	assert.Equal(t, "It had been allowed in the agent's own window, and ran as it was asked.", fate.Note)
	assert.True(t, fate.Trouble)
	assert.NotContains(t, m.audit().Raw, "not-run")
}

func TestRefusalThatStopsTheHookIsRecordedAsOne(t *testing.T) {
	m := newMachine(t)
	hook, transcript := m.relayOn("")
	appendLine(t, transcript, claudeFailed+`,"toolDenialKind":"user-rejected"}`)
	hook.signal(syscall.SIGTERM)
	assert.Equal(t, client.BecauseRefusedAtHost, m.owner().sees(hook.waitsOn(), client.Withdrawn).WithdrawnBecause)
}

// twinRelays starts a relay for each of some identical calls, whose ids count from 2.
func (m *machine) twinRelays(count int) (hooks []*process, transcript string) {
	rows := transcripts[claudeGate]
	for id := range count - 1 {
		rows += fmt.Sprintf(claudeUse+"\n", fmt.Sprint(id+3), heldInput)
	}
	transcript = m.writeFile("transcript.jsonl", rows)
	for range count {
		hook := m.hook(claudeRelay, fields{"transcript_path": transcript})
		hook.waitsOn()
		hooks = append(hooks, hook)
	}
	return hooks, transcript
}

func TestOneOfTwoIdenticalCallsStaysAndItsAnswerGoesThroughBothHooks(t *testing.T) {
	t.Parallel()
	for _, answered := range []string{"2", "3"} {
		t.Run(answered, func(t *testing.T) {
			m := newMachine(t)
			hooks, transcript := m.twinRelays(2)
			appendLine(t, transcript, fmt.Sprintf(claudeStarted, answered))
			require.Eventually(t, func() bool {
				return strings.Count(m.run("list", "--local"), "make deploy") == 1
			}, ptytest.Patience, 50*time.Millisecond)

			m.owner().decide(m.owner().next().ID, client.Reject, "Once is enough")
			for _, hook := range hooks {
				assert.Contains(t, hook.denies(claudeRelay), "Once is enough")
			}
		})
	}
}

func TestApprovingOneOfTwoIdenticalCallsLeavesTheOtherWaiting(t *testing.T) {
	m := newMachine(t)
	hooks, transcript := m.twinRelays(2)
	m.owner().decide(hooks[1].waitsOn(), client.Approve, "")
	assert.JSONEq(t, relayAllowed, hooks[1].answer())
	appendLine(t, transcript, fmt.Sprintf(claudeStarted, "2"))

	m.owner().decide(hooks[0].waitsOn(), client.Reject, "Once is enough")
	assert.Contains(t, hooks[0].denies(claudeRelay), "Once is enough")
}

func TestManyIdenticalCallsAreLeftToClaudeCodeOnceOneIsAnsweredThere(t *testing.T) {
	m := newMachine(t)
	hooks, transcript := m.twinRelays(3)
	appendLine(t, transcript, fmt.Sprintf(claudeStarted, "2"))
	for _, hook := range hooks {
		assert.Empty(t, hook.answer())
	}
	closed := m.run("list", "--local", "--status", "closed")
	assert.Equal(t, 1, strings.Count(closed, "allowed in the agent's own window"))
	assert.Equal(t, 2, strings.Count(closed, "left to the agent's own window"))
}

func TestRequestStaysWhileOnlyOtherCallsAreSettled(t *testing.T) {
	m := newMachine(t)
	ran := func(id, input string) string { return fmt.Sprintf(claudeUse+"\n"+claudeStarted, id, input, id) }
	// The same command has run before, and the held call itself has not been written yet.
	path := m.writeFile("transcript.jsonl", ran("0", heldInput)+"\n")
	described := fields{"command": "make deploy", "description": "Ship"}
	hook := m.hook(claudeRelay, fields{"transcript_path": path, "tool_input": described})
	id := hook.waitsOn()
	appendLine(t, path, ran("3", `{"command":"ls","description":"Ship"}`))
	// This one was answered before the hook started, and is written late.
	appendLine(t, path, fmt.Sprintf(claudeUse, "4", heldInput))
	appendLine(t, path, `{"type":"call-started","toolUseId":"4","timestamp":"2020-01-01T00:00:00Z"}`)

	m.owner().decide(id, client.Approve, "")
	assert.Equal(t, claudeRelay.allowed, hook.answer())
}

func TestRequestLeavesOnceGeminiCancelsItsCall(t *testing.T) {
	m := newMachine(t)
	path := m.writeFile("transcript.jsonl", transcripts[geminiGate])
	hook := m.hook(geminiGate, fields{"transcript_path": path})
	id := hook.waitsOn()
	appendLine(t, path, `{"id":"d","toolCalls":[{"id":"2","result":[{"functionResponse":{"response":{"error":"No"}}}]}]}`)
	m.owner().sees(id, client.Withdrawn)
	hook.denies(geminiGate)
}

func TestRelayThatRunsOutOfTimeSaysWhereItsCallWent(t *testing.T) {
	forEachEvent(t, relays, func(t *testing.T, m *machine, event hookEvent) {
		hook := m.hook(event, nil, "--wait", "2s")
		assert.Empty(t, hook.answer())
		assert.Contains(t, m.run("list", "--local", "--status", "closed"), "left to the agent's own window")
	})
}

func TestApprovalWhoseNoteCannotBeKeptIsNeverTaken(t *testing.T) {
	forEachEvent(t, []hookEvent{claudeRelay, geminiGate}, func(t *testing.T, m *machine, event hookEvent) {
		m.run("hook", "install", event.host, "--yes")
		m.writeFile(".local/state/signoff/notes", "a file where a folder belongs")
		hook := m.hook(event, nil)
		m.owner().decide(hook.waitsOn(), client.Approve, "Staging only")
		assert.Contains(t, hook.denies(event), "note could not be passed on")

		wire := m.owner().sees(hook.waitsOn(), client.Approved)
		assert.Equal(t, client.DeliveryMissed, wire.Extras.Delivery)
		assert.Contains(t, approval.FateOf(wire).Note, "The call was not run: The reviewer's note could not be passed on")
	})
}
