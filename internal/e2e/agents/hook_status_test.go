package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/sjson"

	"signoff/internal/e2e/ptytest"
)

// status runs in the folder web of the repository shop.
func (m *machine) status(code int, host ...string) string {
	m.t.Helper()
	m.writeFile("shop/.git/HEAD", "ref: refs/heads/main\n")
	command := m.command(append([]string{"hook", "status"}, host...)...)
	command.Dir = filepath.Dir(m.writeFile("shop/web/index.html", ""))
	return m.launch(command).exits(code).stdout.String()
}

func (m *machine) changeSettings(host, path, value string) {
	text, err := sjson.SetRaw(m.settings(host), path, value)
	require.NoError(m.t, err)
	m.writeFile(settingsFiles[host], text)
}

func TestStatusFailsWithNoHookButNotForAHostWithout(t *testing.T) {
	m := newMachine(t)
	assert.Equal(t, 3, strings.Count(m.status(1), "no hook is installed"))
	m.run("hook", "install", "claude", "--yes")
	assert.Contains(t, m.status(0), "Claude Code: the relay is on in this folder")
	assert.Contains(t, m.status(1, "codex"), "signoff hook install codex")
	assert.NoFileExists(t, m.storePath())

	m.run("hook", "install", "codex", "--yes")
	assert.Contains(t, m.status(1), "Codex: the relay is OFF")
	m.status(2, "cursor")
	assert.Contains(t, m.run("__complete", "hook", "status", ""), "claude\ncodex\ngemini\n")
}

func TestStatusFitsEightyColumnsAndSaysWhatIsMissedAndWhereRequestsGo(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", denyDeploys)
	for host := range settingsFiles {
		m.run("hook", "install", host, "--yes")
	}
	ptytest.Start(t, m.command("hook", "status"), ptytest.Options{Width: 80, Height: 50}).Sees(
		"what auto mode, its default, runs without a prompt", "(write_stdin)",
		"wait in ~/.local/share/signoff/signoff.db", "1 rule in ~/.config/signoff/rules.toml",
		"does not\n             trust",
	)
}

// The real hosts are asked about these same settings in internal/conformance.
func TestStatusNamesTheSettingThatTurnsAHookOff(t *testing.T) {
	t.Parallel()
	const (
		off          = `{"disableAllHooks":true}`
		on           = `{"disableAllHooks":false}`
		trustedCodex = "projects.\"HOME/shop\".trust_level = \"trusted\"\n"
		trustedShop  = `{"HOME/shop":"TRUST_FOLDER"}`
		geminiOff    = `{"hooksConfig":{"enabled":false}}`
		enablement   = ".gemini/extensions/extension-enablement.json"
		noExtension  = `{"signoff":{"overrides":["!HOME/*"]}}`
	)
	type files map[string]string
	for _, c := range []struct {
		host  string
		files files
		code  int
		says  string
	}{
		{"claude", files{"shop/web/.claude/settings.json": off}, 1, "true in ~/shop/web/.claude/settings.json"},
		{"claude", files{"shop/.claude/settings.local.json": off}, 1, "true in ~/shop/.claude/settings.local.json"},
		{"claude", files{"shop/.claude/settings.json": off}, 0, "is on"},
		{"claude", files{"shop/web/.claude/settings.json": off, "shop/.claude/settings.local.json": on}, 0, "is on"},
		{"claude", files{".config/signoff/rules.toml": "[[rule]]\ntol = 1"}, 1, "rules are broken: rules.toml:2"},
		{"codex", files{".codex/config.toml": "[features]\r\nhooks = false\r\n"}, 1, "features.hooks is false"},
		{"codex", files{".codex/config.toml": "[features"}, 1, "config.toml cannot be read"},
		{
			"codex", files{".codex/config.toml": trustedCodex, "shop/.codex/config.toml": "features.hooks = false"},
			1, "features.hooks is false in ~/shop/.codex/config.toml",
		},
		{"gemini", files{"shop/web/.gemini/settings.json": geminiOff}, 0, "is on"},
		{
			"gemini",
			files{"shop/web/.gemini/settings.json": geminiOff, ".gemini/trustedFolders.json": trustedShop},
			1, "hooksConfig.enabled is false",
		},
		{"gemini", files{enablement: noExtension}, 1, "extensions enable signoff"},
		{
			"gemini", files{enablement: noExtension, ".gemini/trustedFolders.json": trustedShop},
			0, "anything in a folder that it does not trust",
		},
	} {
		t.Run(c.host+" "+c.says, func(t *testing.T) {
			m := newMachine(t)
			home, err := filepath.EvalSymlinks(m.home)
			require.NoError(t, err)
			m.home = home
			m.run("hook", "install", c.host, "--gate", "--yes")
			for name, text := range c.files {
				m.writeFile(name, strings.ReplaceAll(text, "HOME", m.home))
			}
			assert.Contains(t, m.status(c.code, c.host), c.says)
		})
	}
}

func TestStatusKnowsWhichSettingsAHostCannotLoad(t *testing.T) {
	m := newMachine(t)
	for _, c := range []struct{ host, start, says string }{
		{"claude", "\ufeff", "is on"},
		{"claude", "// Mine\n", "Claude Code cannot load ~/.claude/settings.json, since line 1"},
		{"codex", "\ufeff", "Codex cannot load ~/.codex/hooks.json, since line 1"},
	} {
		m.run("hook", "install", c.host, "--yes")
		plain := m.settings(c.host)
		m.writeFile(settingsFiles[c.host], c.start+plain)
		assert.Contains(t, m.run("hook", "install", c.host), c.says)
		m.writeFile(settingsFiles[c.host], plain)
	}
}

func TestStatusKnowsCodexsDigestOfATrustedHook(t *testing.T) {
	m := newMachine(t, "PATH="+filepath.Dir(binary))
	hooks := m.writeFile(settingsFiles["codex"], `{"hooks":{"PreToolUse":[{"matcher":"*","hooks":[
		{"type":"command","command":"signoff hook codex --project '<é>'","onFailure":"block"}]}]}}`)
	// Codex 0.177.4 gave this digest.
	state := "[hooks.state.\"" + hooks + ":pre_tool_use:0:0\"]\n" +
		"trusted_hash = \"sha256:bcd0e2a5213f68c5f2cf6104306279b734b00a9b328b8d98f70da912b2b750bd\"\n"
	m.writeFile(".codex/config.toml", state)
	assert.Regexp(t, "(?s)the gate is on.*no hook for PermissionRequest.*Another terminal's", m.status(1, "codex"))

	m.writeFile(".codex/config.toml", state+"enabled = false\n")
	assert.Contains(t, m.status(1, "codex"), "is turned off in Codex")
	m.writeFile(".codex/config.toml", state)
	m.changeSettings("codex", "hooks.PreToolUse.0.hooks.0.timeout", "601")
	assert.Contains(t, m.status(1, "codex"), "has changed since you trusted it")
}

func TestStatusGivesTheCommandThatMendsAnInstallation(t *testing.T) {
	t.Parallel()
	for cause, c := range map[string]struct {
		host  string
		spoil func(*machine)
	}{
		"there is no such program": {"claude", func(m *machine) {
			m.writeFile(settingsFiles["claude"], strings.ReplaceAll(m.settings("claude"), binary, m.home+"/old/signoff"))
		}},
		"no hook for PostToolUseFailure": {"claude", func(m *machine) {
			m.changeSettings("claude", "hooks.PostToolUseFailure", "[]")
		}},
		"stops waiting for the hook": {"claude", func(m *machine) {
			m.changeSettings("claude", "hooks.PermissionRequest.0.hooks.0.timeout", "60")
		}},
		"Without signoff's policy": {"gemini", func(m *machine) { m.writeFile(geminiPolicy, "") }},
		"drops the hook in any folder that it does not trust": {"gemini", func(m *machine) {
			require.NoError(m.t, os.RemoveAll(m.home+"/.gemini/extensions"))
		}},
	} {
		t.Run(cause, func(t *testing.T) {
			m := newMachine(t)
			m.run("hook", "install", c.host, "--yes", "--tier", "senior", "--wait", "2h")
			c.spoil(m)
			status := m.status(1)
			assert.Contains(t, status, cause)
			cure := "hook install " + c.host + " --wait 2h --tier senior"
			assert.Contains(t, status, "Run: signoff "+cure+"\n")
			m.run(strings.Fields(cure + " --yes")...)
			m.status(0)
		})
	}
}

func TestStatusReadsHooksThatWereWrittenByHand(t *testing.T) {
	m := newMachine(t, "PATH="+filepath.Dir(binary))
	write := func(matcher, command string) {
		m.writeFile("shop/web/.claude/settings.json", `{"hooks":{"PreToolUse":[{"matcher":"`+matcher+`","hooks":[
			{"type":"command","command":"`+command+`","timeout":3660,"onFailure":"block"}]}]}}`)
	}
	write("Bash", "signoff hook claude --wait 1h")
	assert.Contains(t, m.status(0), "tools that do not match Bash")
	write("Bash", "SIGNOFF_URL=$TEAM signoff hook claude")
	assert.Contains(t, m.status(0), "not checked")
	write("Bash", "signoff hook claude --teir senior")
	assert.Contains(t, m.status(1), "unknown flag: --teir")
	write("Bash", "$HOME/bin/signoff hook claude")
	assert.Contains(t, m.status(1), "no such program")

	write("*", "signoff hook claude")
	m.run("hook", "install", "claude", "--gate", "--yes")
	assert.Contains(t, m.status(1), "asked about twice")
}
