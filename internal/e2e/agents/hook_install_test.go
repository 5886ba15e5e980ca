package agents_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

var settingsFiles = map[string]string{
	"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json",
}

func (m *machine) settings(host string) string {
	text, err := os.ReadFile(filepath.Join(m.home, settingsFiles[host]))
	require.NoError(m.t, err)
	return string(text)
}

// installedHooks lists the hooks of an event, of all its groups.
func (m *machine) installedHooks(event hookEvent) []gjson.Result {
	return gjson.GetBytes(pretty.Spec([]byte(m.settings(event.host))), "hooks."+event.name+".#.hooks|@flatten").Array()
}

// runInstalled runs the command in the settings as its host would, with no variables but these and the home folder.
func (m *machine) runInstalled(event hookEvent, env ...string) *process {
	command := exec.CommandContext(m.t.Context(), "/bin/sh", "-c", m.installedHooks(event)[0].Get("command").Str)
	command.Env, command.Stdin = append([]string{"HOME=" + m.home}, env...), strings.NewReader(event.input(nil))
	return m.launch(command)
}

func TestInstallChoosesTheRelayWhereThereIsOneAndAGateFailsClosed(t *testing.T) {
	m := newMachine(t)
	for _, event := range relays {
		assert.Contains(t, m.run("hook", "install", event.host, "--yes"), ": the relay is")
		require.Len(t, m.installedHooks(event), 1)
		assert.False(t, m.installedHooks(event)[0].Get("onFailure").Exists(), "a failure must leave the prompt")
	}
	for _, event := range []hookEvent{claudeGate, codexGate} {
		assert.Contains(t, m.run("hook", "install", event.host, "--yes", "--gate", "--wait", "2h"), ": the gate is")
		hook := m.installedHooks(event)[0]
		assert.Equal(t, "block", hook.Get("onFailure").Str)
		assert.EqualValues(t, 2*3600+60, hook.Get("timeout").Int())
		assert.Contains(t, hook.Get("command").Str, "--wait 2h")
		relay := m.installedHooks(hookEvent{host: event.host, name: "PermissionRequest"})
		require.Len(t, relay, 1, "the host may prompt after the gate")
		assert.False(t, relay[0].Get("onFailure").Exists())
	}
	assert.Equal(t, m.installedHooks(claudeGate)[0].Raw,
		m.installedHooks(hookEvent{host: "claude", name: "PreSkillShellCommand"})[0].Raw)
	assert.Contains(t, m.run("hook", "install", "codex", "--yes"), "trust signoff's hooks in /hooks")

	assert.Contains(t, m.run("hook", "install", "gemini", "--yes"), ": the relay is")
	assert.Contains(t, m.run("hook", "install", "gemini", "--yes", "--gate"), ": the gate is")
	assert.EqualValues(t, (24*3600+60)*1000, m.installedHooks(geminiGate)[0].Get("timeout").Int())
}

func TestInstalledCommandRunsInAShellWithItsFlags(t *testing.T) {
	m := newMachine(t)
	project := `Ada's $HOME; "shop"`
	m.run("hook", "install", "gemini", "--yes", "--gate", "--project", project, "--tier", "senior", "--allow-http")
	assert.NotRegexp(t, `\$[\w{]`, m.settings("gemini"), "Gemini CLI would put a variable's value there")
	hook := m.runInstalled(geminiGate)
	id := hook.waitsOn()
	assert.Contains(t, m.run("list", "--local", "--project", project, "--tier", "senior"), id)
	m.owner().decide(id, client.Approve, "")
	assert.Equal(t, geminiGate.allowed, hook.answer())
}

func TestInstallCanBeRepeatedAndUninstallGivesBackEveryByte(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{
		"tabs and CRLF":   "{\r\n\t\"z\": 9007199254740993,\r\n\t\"a\": \"<&>\"\r\n}\r\n",
		"comments":        "// Mine\n{\n    /* } */\n    \"theme\": \"dark\" // \"hooks\": {\n}\n",
		"a leading blank": "\n {\n  \"a\": 1\n}",
		"another's hooks": `{
  "hooks": {
    "BeforeTool": [
      {"matcher": "write_file", "hooks": [{"type": "command", "command": "lint hook gemini"}]}
    ],
    "PreCompress": []
  }
}`,
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.writeFile(settingsFiles["gemini"], before)
			m.run("hook", "install", "gemini", "--yes")
			installed, hooks := m.settings("gemini"), m.installedHooks(geminiGate)
			assert.Contains(t, hooks[len(hooks)-1].Get("command").Str, "hook gemini --wait")
			assert.Contains(t, m.run("hook", "install", "gemini"), "needs no change")
			assert.Equal(t, installed, m.settings("gemini"))

			m.run("hook", "uninstall", "gemini", "--yes")
			assert.Equal(t, before, m.settings("gemini"))
			assert.Contains(t, m.run("hook", "uninstall", "gemini"), "needs no change")
		})
	}
}

func TestInstallTakesSettingsAsPeopleSaveThem(t *testing.T) {
	m := newMachine(t)
	for _, before := range []string{"", "// Nothing yet", "{}", "\ufeff{\"a\":1}", `{"a":1,}`, `{"hooks":{}}`} {
		m.writeFile(settingsFiles["claude"], before)
		m.run("hook", "install", "claude", "--yes")
		assert.Len(t, m.installedHooks(claudeRelay), 1, before)
		m.run("hook", "uninstall", "claude", "--yes")
		assert.NotContains(t, m.settings("claude"), "hook", before)
	}
}

func TestUninstallTakesOnlySignoffOutOfAGroup(t *testing.T) {
	m := newMachine(t)
	group := `{"hooks":{"PreToolUse":[{"hooks":[%s{"command":"./lint"}]}]}}`
	m.writeFile(settingsFiles["claude"], strings.Replace(group, "%s", `{"command":"signoff hook claude"},`, 1))
	m.run("hook", "uninstall", "claude", "--yes")
	assert.Equal(t, strings.Replace(group, "%s", "", 1), m.settings("claude"))
}

func TestInstallLeavesAloneWhatItCannotEditSafely(t *testing.T) {
	m := newMachine(t)
	for before, cause := range map[string]string{
		"{\n\"a\": oops}":                    "line 2 is not JSON",
		`[]`:                                 "not a JSON object",
		`{"hooks":[]}`:                       "not an object",
		`{"hooks":{},"hooks":{}}`:            "twice",
		`{"hooks":{"PermissionRequest":{}}}`: "not a list",
	} {
		m.writeFile(settingsFiles["claude"], before)
		m.start("hook", "install", "claude", "--yes").exits(1).says(cause)
		assert.Equal(t, before, m.settings("claude"))
	}
}

func TestInstallRefusesFlagsThatWouldBreakTheHookOrLeakAToken(t *testing.T) {
	m := newMachine(t)
	for _, flags := range []string{"--token secret", "--wait 30d", "--wait 0s", "--tier boss", "--url http://a.example"} {
		m.start(append([]string{"hook", "install", "claude", "--yes"}, strings.Fields(flags)...)...).exits(2)
	}
	m.start("hook", "install", "cursor", "--yes").exits(2).says("claude, codex, gemini")
	assert.NoDirExists(t, filepath.Join(m.home, ".claude"))
}

func TestInstallFollowsAMovedFolderAndALinkAndKeepsTheMode(t *testing.T) {
	m := newMachine(t)
	target := m.writeFile("dotfiles/claude.json", `{"disableAllHooks": true}`)
	require.NoError(t, os.Chmod(target, 0o640))
	require.NoError(t, os.Symlink(target, filepath.Join(m.home, "settings.json")))
	m.env = append(m.env, "CLAUDE_CONFIG_DIR="+m.home)
	assert.Contains(t, m.run("hook", "install", "claude", "--yes"), "No hook runs while disableAllHooks is true")

	text, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Contains(t, string(text), "hook claude")
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.EqualValues(t, 0o640, info.Mode().Perm())
}

func TestInstallShowsTheChangeAndAsks(t *testing.T) {
	m := newMachine(t)
	m.writeFile(settingsFiles["codex"], "{}")
	unasked := m.start("hook", "install", "codex").exits(2)
	assert.Contains(t, unasked.stdout.String(), `+    "PermissionRequest": [`)
	ask := func() *ptytest.Terminal {
		term := ptytest.Start(t, m.command("hook", "install", "codex"), ptytest.Options{Width: 200, Height: 60})
		return term.Sees("hook codex", "[y/N]")
	}
	assert.Equal(t, 1, ask().Press("\r").ExitCode())
	assert.Equal(t, "{}", m.settings("codex"))

	term := ask()
	m.writeFile(settingsFiles["codex"], `{"new":1}`)
	term.Press("y\r").Sees("has changed meanwhile")
	assert.Equal(t, 0, ask().Press("y\r").Sees("Turn read on?").Press("\r").Sees("Both are off").ExitCode())
	assert.Contains(t, m.settings("codex"), `"new":1`)
	assert.Len(t, m.installedHooks(codexRelay), 1)
}

func TestAHookThatWasWrittenByHandIsFoundAndNoOtherWorkIsLost(t *testing.T) {
	m := newMachine(t)
	write := func(command string) string {
		text := `{"hooks":{"PreToolUse":[{"hooks":[{"command":` + strconv.Quote(command) + `}]}]}}`
		m.writeFile(settingsFiles["claude"], text)
		return text
	}
	for _, command := range []string{
		"SIGNOFF_URL=https://a.example/b signoff hook claude", "env SIGNOFF_AGENT=me signoff hook claude",
		`"$HOME/go/bin/signoff" hook claude 2>>/tmp/log`, "bash -lc 'signoff hook claude'",
	} {
		write(command)
		m.run("hook", "uninstall", "claude", "--yes")
		assert.Equal(t, "{}", m.settings("claude"), command)
	}
	for _, command := range []string{"./lint && /bin/signoff hook claude", "signoff hook claude; ./lint"} {
		before := write(command)
		m.start("hook", "uninstall", "claude", "--yes").exits(1).says("runs signoff and something else")
		m.start("hook", "install", "claude", "--yes").exits(1).says("runs signoff and something else")
		assert.Equal(t, before, m.settings("claude"))
	}
}

func TestInstallDoesNotReplaceALinkToAMissingFile(t *testing.T) {
	m := newMachine(t)
	link := filepath.Join(m.home, "settings.json")
	require.NoError(t, os.Symlink("dotfiles/claude.json", link))
	m.env = append(m.env, "CLAUDE_CONFIG_DIR="+m.home)
	m.start("hook", "install", "claude", "--yes").exits(1).says("a link to dotfiles/claude.json")
	_, err := os.Readlink(link)
	assert.NoError(t, err)
}

func TestGeminisExtensionHasTheSameHooksAndGoesWithThem(t *testing.T) {
	m := newMachine(t)
	extension := filepath.Join(m.home, ".gemini/extensions/signoff")
	for _, tier := range []string{"senior", "admin"} {
		m.run("hook", "install", "gemini", "--yes", "--tier", tier)
		hooks, err := os.ReadFile(filepath.Join(extension, "hooks/hooks.json"))
		require.NoError(t, err)
		assert.JSONEq(t, m.settings("gemini"), string(hooks))
	}
	m.run("hook", "uninstall", "gemini", "--yes")
	assert.NoDirExists(t, extension)

	theirs := m.writeFile(".gemini/extensions/signoff/gemini-extension.json", `{"name":"signoff","version":"3"}`)
	m.run("hook", "install", "gemini", "--yes")
	m.run("hook", "uninstall", "gemini", "--yes")
	assert.FileExists(t, theirs)
}

func TestAHardLinkedFileStaysLinkedAndLosesNothingWhenAWriteFails(t *testing.T) {
	m := newMachine(t)
	const before = "{\n        \"theme\": \"dark\"\n}\n"
	path, twin := m.writeFile(settingsFiles["claude"], before), filepath.Join(m.home, "dotfile.json")
	require.NoError(t, os.Link(path, twin))
	bothHold := func(want string) {
		t.Helper()
		text, err := os.ReadFile(twin)
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
		assert.Equal(t, want, m.settings("claude"))
		beside, err := os.ReadDir(filepath.Dir(path))
		require.NoError(t, err)
		assert.Len(t, beside, 1)
	}

	// One block has room for the old text, and for only a part of the new.
	const limited = `ulimit -f 1 && exec "$0" hook install claude --yes`
	command := exec.CommandContext(t.Context(), "/bin/sh", "-c", limited, binary)
	command.Env = m.command().Env
	m.launch(command).exits(1).says("settings.json could not be changed")
	bothHold(before)

	m.run("hook", "install", "claude", "--yes")
	require.Len(t, m.installedHooks(claudeRelay), 1)
	bothHold(m.settings("claude"))
	m.run("hook", "uninstall", "claude", "--yes")
	bothHold(before)
}
