package agents_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// codingAgent is a process that runs the hooks that install wrote, through a shell, as a host does.
type codingAgent struct {
	*process
	m        *machine
	session  string
	settings gjson.Result
	scripts  io.Writer
	fired    int
}

func (m *machine) installed(host string) gjson.Result {
	m.run("hook", "install", host, "--yes")
	file := map[string]string{
		"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json",
	}
	text, err := os.ReadFile(filepath.Join(m.home, file[host]))
	require.NoError(m.t, err)
	return gjson.ParseBytes(text)
}

func (m *machine) startAgent(settings gjson.Result, session string) *codingAgent {
	command := m.command()
	command.Path, _ = exec.LookPath("xargs")
	command.Args = []string{"xargs", "-L", "1", "/bin/sh"}
	scripts, err := command.StdinPipe()
	require.NoError(m.t, err)
	return &codingAgent{process: m.launch(command), m: m, session: session, settings: settings, scripts: scripts}
}

// fires runs an event's hook, which must succeed and print nothing.
func (a *codingAgent) fires(event string, more fields) *codingAgent {
	input := fields{"hook_event_name": event, "session_id": a.session, "cwd": a.m.home}
	maps.Copy(input, more)
	text, err := json.Marshal(input)
	require.NoError(a.t, err)
	command := a.settings.Get("hooks." + event + ".0.hooks.0.command").Str
	require.NotEmpty(a.t, command, "no hook for %s", event)
	script := fmt.Sprintf("{ %s; } <%s\necho $? >&2\n", command, a.m.writeFile(a.session+".json", string(text)))
	fmt.Fprintln(a.scripts, a.m.writeFile(a.session+".sh", script))
	a.fired++
	a.says(fmt.Sprintf(`^(0\n){%d}$`, a.fired))
	require.Empty(a.t, a.stdout.String())
	return a
}

// seesSession waits for a session to be in a state.
func (r reviewer) seesSession(id string, state client.SessionState) (found client.Session) {
	r.t.Helper()
	require.EventuallyWithT(r.t, func(t *assert.CollectT) {
		list, err := r.Sessions(r.t.Context(), "")
		require.NoError(t, err)
		for _, found = range list.Items {
			if found.ID == id && found.State == state {
				return
			}
		}
		t.Errorf("%s is not %s in %+v", id, state, list.Items)
	}, patience, 10*time.Millisecond)
	return found
}

// reporters gives the ids of this account's reporters. It finds none where there is no /proc.
func (m *machine) reporters() (ids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if seen := visibleOf(folder); strings.Contains(seen, "--report-sessions") && strings.Contains(seen, m.home+"\x00") {
			id, _ := strconv.Atoi(filepath.Base(folder))
			ids = append(ids, id)
		}
	}
	return ids
}

// visibleOf is a process's command line and variables.
func visibleOf(folder string) string {
	words, _ := os.ReadFile(folder + "/cmdline")
	variables, _ := os.ReadFile(folder + "/environ")
	return string(words) + string(variables)
}

func (m *machine) hasReporters(count int) {
	m.t.Helper()
	if runtime.GOOS != "linux" {
		m.t.Skip("it reads /proc")
	}
	require.Eventually(m.t, func() bool { return len(m.reporters()) == count }, patience, 50*time.Millisecond)
}

func TestAReporterShowsNoSecretToOtherProcesses(t *testing.T) {
	team := newMachine(t)
	s := team.serve()
	ada, token := team.reviewerOf(s, "Ada"), team.token("--agent", "bot")
	const prompt = `{"hook_event_name":"UserPromptSubmit","session_id":"s"}`
	for name, c := range map[string]struct{ env, flags []string }{
		"variable": {env: []string{"SIGNOFF_URL=" + s.url, "SIGNOFF_TOKEN=" + token}},
		"flag":     {flags: []string{"--url", s.url, "--token", token}},
	} {
		m := team.elsewhere(append(c.env, "KINDGI_API_TOKEN=marzipan", "ANTHROPIC_API_KEY=marzipan")...)
		m.hookOn("claude", strings.NewReader(prompt), append(c.flags, "--event", "--project", name)...).exits(0)
		m.hasReporters(1)
		assert.NotRegexp(t, "marzipan|"+token, visibleOf(fmt.Sprint("/proc/", m.reporters()[0])))
	}
	ada.seesSession("s", client.SessionWorking)
}

func TestATokenInAVariableGoesOnlyToTheAddressBesideIt(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was sent") }))
	defer other.Close()
	m := newMachine(t, "SIGNOFF_URL="+other.URL+"/own", "SIGNOFF_TOKEN=signoff_agent_own")
	m.start("ask", "Deploy?", "--url", other.URL).exits(2).says("another address")
	assert.Contains(t, m.hook(claudeGate, nil, "--url", other.URL).exits(0).stdout.String(), "another address")
	stop := strings.NewReader(`{"hook_event_name":"Stop","session_id":"s"}`)
	m.hookOn("claude", stop, "--event", "--url", other.URL).exits(0)
	assert.NoDirExists(t, filepath.Join(m.home, ".local/state/signoff/sessions"))
}

func TestAReporterEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*codingAgent){
		"with its last session": func(a *codingAgent) { a.signal(syscall.SIGKILL) },
		"at an uninstall":       func(a *codingAgent) { a.m.run("hook", "uninstall", "claude", "--yes") },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			claude := m.startAgent(m.installed("claude"), "s").fires("UserPromptSubmit", nil)
			m.hasReporters(1)
			end(claude)
			m.hasReporters(0)
		})
	}
}

func TestClaudeCodesStatusSaysWhetherItsPromptIsStillUp(t *testing.T) {
	m := newMachine(t, "CLAUDE_PID=7")
	ada, claude := m.owner(), m.startAgent(m.installed("claude"), "s").fires("UserPromptSubmit", nil)
	m.writeFile(".claude/sessions/7.json", `{"status":"waiting"}`)
	claude.fires("Notification", fields{"notification_type": "permission_prompt"})
	claude.fires("PostToolUse", fields{"tool_name": "Read", "tool_input": fields{}})
	// A new place shows that the reporter has come past the other call's end.
	claude.fires("SessionStart", fields{"cwd": "/"})
	require.Eventually(t, func() bool { return ada.seesSession("s", client.SessionWaiting).Place.Folder == "/" },
		patience, 10*time.Millisecond)
	m.writeFile(".claude/sessions/7.json", `{"status":"busy"}`)
	ada.seesSession("s", client.SessionWorking)
}

func TestAFailedTurnOfGeminiSaysSoAndRingsOnce(t *testing.T) {
	m := newMachine(t)
	path := fields{"transcript_path": m.writeFile("transcript", `{"id":"1","type":"error","content":"[API Error: 400]"}
		{"id":"2","type":"info","content":"This request failed."}`)}
	ada := m.owner()
	m.startAgent(m.installed("gemini"), "s").fires("BeforeAgent", path).fires("AfterAgent", path)
	first := ada.seesSession("s", client.SessionFinished)
	require.Eventually(t, func() bool { return ada.seesSession("s", client.SessionFinished).Note == "Its turn failed." },
		patience, 50*time.Millisecond)
	assert.Equal(t, first.FinishedAt, ada.seesSession("s", client.SessionFinished).FinishedAt)
}

func TestASessionsStateFollowsItsHostsEvents(t *testing.T) {
	m := newMachine(t, "TMUX=/tmp/tmux-0/default,41,0", "TMUX_PANE=%3")
	m.writeFile(".git/HEAD", "ref: refs/heads/fix-tax\n")
	ada, claude := m.owner(), m.startAgent(m.installed("claude"), "s1")
	claude.fires("SessionStart", nil)
	started := ada.seesSession("s1", client.SessionIdle)
	assert.Equal(t, []string{"claude", "Claude Code", "fix-tax", "%3"},
		[]string{started.Agent, started.Host, started.Place.Branch, started.Pane.ID})

	claude.fires("UserPromptSubmit", fields{"prompt": "Log in with DB_PASSWORD=hunter2hunter2"})
	claude.fires("Stop", fields{"agent_id": "helper", "last_assistant_message": "A subagent's"})
	claude.fires("Notification", fields{"notification_type": "auth_success"})
	working := ada.seesSession("s1", client.SessionWorking)
	assert.Contains(t, working.Task, "Log in with")
	assert.NotContains(t, working.Task, "hunter2")

	claude.fires("Notification", fields{"notification_type": "permission_prompt", "message": "It needs you"})
	assert.Equal(t, "It needs you", ada.seesSession("s1", client.SessionWaiting).Note)
	claude.fires("PostToolUse", fields{"tool_name": "Bash", "tool_input": fields{}})
	ada.seesSession("s1", client.SessionWorking)

	claude.fires("Interrupt", nil)
	assert.Zero(t, ada.seesSession("s1", client.SessionFinished).FinishedAt, "an interrupt rings no bell")
	claude.fires("UserPromptSubmit", fields{"prompt": "<task-notification>A job ended</task-notification>"})
	assert.Equal(t, working.Task, ada.seesSession("s1", client.SessionWorking).Task)
	claude.fires("Stop", fields{"last_assistant_message": strings.Repeat("é", 70_000) + " Shall I go on?"})
	assert.Regexp(t, `left out]\né+ Shall I go on\?$`, ada.seesSession("s1", client.SessionFinished).Message)
	claude.fires("SessionEnd", nil)
	ada.seesSession("s1", client.SessionGone)
}

func TestASessionIsFollowedAfterDaysOfRestAndAfterASetIsTurnedOn(t *testing.T) {
	m := newMachine(t)
	ada, settings := m.owner(), m.installed("claude")
	resting := m.startAgent(settings, "resting").fires("UserPromptSubmit", nil).fires("Stop", nil)
	ada.seesSession("resting", client.SessionFinished)
	records, _ := filepath.Glob(m.home + "/.local/state/signoff/sessions/*/*/records/*")
	require.Len(t, records, 1)
	friday := time.Now().Add(-3 * 24 * time.Hour)
	require.NoError(t, os.Chtimes(records[0], friday, friday))
	// Once a second report of another session has come, a whole round has passed since.
	other := m.startAgent(settings, "other").fires("UserPromptSubmit", nil)
	ada.seesSession("other", client.SessionWorking)
	other.fires("Stop", nil)
	ada.seesSession("other", client.SessionFinished)

	assert.Contains(t, m.run("hook", "install", "claude", "--yes", "--use", "read"), "needs no restart")
	resting.signal(syscall.SIGKILL)
	ada.seesSession("resting", client.SessionGone)
}

func TestASessionsRowHasTheWordsAndTheBranchOfOneMoment(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".git/HEAD", "ref: refs/heads/main\n")
	ada, settings := m.owner(), m.installed("codex")
	codex := m.startAgent(settings, "s").fires("UserPromptSubmit", fields{"prompt": "Run the tests"}).
		fires("Stop", fields{"last_assistant_message": "Shall I merge?"})
	ada.seesSession("s", client.SessionFinished)

	resumed := m.startAgent(settings, "s").fires("SessionStart", nil)
	idle := ada.seesSession("s", client.SessionIdle)
	assert.Equal(t, []string{"Run the tests", "Shall I merge?", ""}, []string{idle.Task, idle.Message, idle.Note})
	codex.signal(syscall.SIGKILL)

	resumed.fires("UserPromptSubmit", fields{"prompt": "Migrate", "transcript_path": m.home + "/transcript"})
	ada.seesSession("s", client.SessionWorking)
	m.writeFile(".git/HEAD", "ref: refs/heads/migrate\n")
	m.writeFile("transcript", "{}\n")
	require.Eventually(t, func() bool { return ada.seesSession("s", client.SessionWorking).Place.Branch == "migrate" },
		patience, 50*time.Millisecond)

	resumed.fires("Stop", fields{"last_assistant_message": nil})
	assert.Empty(t, ada.seesSession("s", client.SessionFinished).Message)
}

func TestARelayLeavesItsSessionWaitingOnlyIfTheHostGoesOnAsking(t *testing.T) {
	m := newMachine(t)
	ada := m.owner()
	m.startAgent(m.installed("codex"), "session-1").fires("UserPromptSubmit", nil)
	m.hookOn("codex", strings.NewReader(codexRelay.input(nil)), "--wait", "1s").exits(0)
	assert.Equal(t, "It asks about a call of Bash.", ada.seesSession("session-1", client.SessionWaiting).Note)
	relay := m.hookOn("codex", strings.NewReader(codexRelay.input(nil)))
	ada.decide(ada.next().ID, client.Approve, "")
	relay.exits(0)
	ada.seesSession("session-1", client.SessionWorking)
}

func TestAKilledAgentShowsAsGoneOnAServerThatWasAway(t *testing.T) {
	team := newMachine(t)
	s := team.serve()
	ada, laptop := team.reviewerOf(s, "Ada"), team.agentOf(s)
	settings := laptop.installed("gemini")
	_, token, _ := strings.Cut(laptop.env[len(laptop.env)-1], "=")
	laptop.env = nil
	first := laptop.startAgent(settings, "first").fires("BeforeAgent", fields{"prompt": "Use " + token})
	second := laptop.startAgent(settings, "second").fires("BeforeAgent", nil)
	assert.Equal(t, "Use [the agent's token]", ada.seesSession("first", client.SessionWorking).Task)
	first.signal(syscall.SIGKILL)
	ada.seesSession("first", client.SessionGone)
	ada.seesSession("second", client.SessionWorking)

	s.signal(syscall.SIGTERM).exits(0)
	second.fires("AfterAgent", fields{"prompt_response": "Done."})
	team.again(s)
	assert.Equal(t, "Done.", ada.seesSession("second", client.SessionFinished).Message)
}

func TestATurnThatEndsWithNoEventIsReadFromTheTranscript(t *testing.T) {
	t.Parallel()
	for host, c := range map[string]struct{ event, lastRow, note string }{
		"codex": {"UserPromptSubmit", `{"payload":{"type":"task_complete","turn_id":"t1"}}`, "Its turn failed."},
		"gemini": {
			"BeforeAgent", `{"timestamp":"2999-01-01T00:00:00Z","type":"info","content":"Request cancelled."}`,
			"It was interrupted.",
		},
	} {
		t.Run(host, func(t *testing.T) {
			m := newMachine(t)
			ada := m.owner()
			agent := m.startAgent(m.installed(host), "s").
				fires(c.event, fields{"turn_id": "t1", "transcript_path": filepath.Join(m.home, "transcript")})
			m.writeFile("transcript", c.lastRow+"\n")
			ended := ada.seesSession("s", client.SessionFinished)
			assert.Equal(t, c.note, ended.Note)

			// A later row neither opens the turn again nor rings a second time.
			m.writeFile("transcript", c.lastRow+"\n{}\n")
			agent.fires("SessionEnd", nil)
			assert.Equal(t, ended.FinishedAt, ada.seesSession("s", client.SessionGone).FinishedAt)
		})
	}
}

func TestAnEventsHookIsSilentAndSucceedsWhateverIsWrong(t *testing.T) {
	m := newMachine(t)
	const stop = `{"hook_event_name":"Stop","session_id":"s"}`
	silent := func(m *machine, stdin io.Reader, flags ...string) {
		t.Helper()
		p := m.hookOn("claude", stdin, append([]string{"--event"}, flags...)...).exits(0)
		assert.Empty(t, p.stdout.String()+p.stderr.String())
	}
	for _, input := range []string{"", "not JSON", "[]", `{"hook_event_name":"Stop"}`, claudeGate.input(nil)} {
		silent(m, strings.NewReader(input))
	}
	silent(m, strings.NewReader(stop), "--no-such-flag")
	silent(m, strings.NewReader(stop), "--saved-env", "missing")
	assert.NoDirExists(t, filepath.Join(m.home, ".local"))

	broken := m.elsewhere()
	broken.writeFile(".local/share/signoff/signoff.db", strings.Repeat("no database\n", 100))
	silent(broken, strings.NewReader(stop))
	stateless := m.elsewhere()
	stateless.writeFile(".local/state", "a file")
	silent(stateless, strings.NewReader(stop))

	endless, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	silent(m, endless)

	ada := m.owner()
	db, err := sql.Open("sqlite", m.storePath())
	require.NoError(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(t.Context(), "BEGIN IMMEDIATE")
	require.NoError(t, err)
	silent(m, strings.NewReader("\ufeff"+stop+"\r\n"))
	require.NoError(t, db.Close())
	ada.seesSession("s", client.SessionFinished)
}

func TestAnInstallationWithoutEventsStillWorksAndStatusSaysWhatIsNew(t *testing.T) {
	m := newMachine(t)
	hooks := m.installed("claude").Get("hooks")
	assert.NotContains(t, m.run("hook", "status"), "Agents")
	older := hooks.Get("{PermissionRequest,PostToolUse,PostToolUseFailure}")
	m.writeFile(".claude/settings.json", `{"hooks":`+older.Raw+`}`)
	assert.Regexp(t, `(?s)the relay is on in.*Installing adds hooks for SessionStart.*Run: signoff hook install claude`,
		m.run("hook", "status"))
}
