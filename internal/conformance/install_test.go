//go:build conformance

package conformance

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

const (
	claudeSettings = ".claude/settings.json"
	codexSettings  = ".codex/config.toml"
	geminiSettings = ".gemini/settings.json"
	denyAll        = "[[rule]]\ntool = \"*\"\nthen = \"deny\"\nreason = \"The gate has fired\"\n"
)

func (m *machine) set(file, path, value string) {
	text, err := sjson.SetRaw(m.read(file), path, value)
	require.NoError(m.t, err)
	m.write(file, text)
}

// setGeminiTrust leaves it to Gemini CLI's own file whether it trusts the project.
func (m *machine) setGeminiTrust(level string) {
	m.env = slices.DeleteFunc(m.env, func(pair string) bool { return strings.HasPrefix(pair, "GEMINI_CLI_TRUST") })
	m.write(".gemini/trustedFolders.json", encode(m.t, object{m.path(project): level}))
}

// asked lists the agent of each request so far.
func (m *machine) asked() string {
	return gjson.Get(m.signoff("audit", "--json").output(), `#(kind=="asked")#.agent`).Raw
}

func TestGeminiAsksOnceWhetherOrNotItTrustsTheFolder(t *testing.T) {
	t.Parallel()
	for _, level := range []string{"TRUST_FOLDER", "DO_NOT_TRUST"} {
		t.Run(level, func(t *testing.T) {
			// A variable's name in a flag must not set the two copies of the hook apart.
			s := gated(t, gemini, "--agent", "$HOME")
			s.setGeminiTrust(level)
			s.inProjectSignoff("hook", "status").output()
			s.runInTerminal()
			s.decide(s.request(), client.Reject, "Not in this folder")
			s.assertModelReads("Not in this folder")
			assert.False(t, s.made("mark"))
			assert.JSONEq(t, `["$HOME"]`, s.asked())
		})
	}
}

func (m *machine) inProjectSignoff(args ...string) *process {
	return m.start(m.inProject(signoff, args...))
}

func TestInstallingAgainGivesGeminiTheExtensionThatAnOlderInstallationLacks(t *testing.T) {
	s := gated(t, gemini)
	s.setGeminiTrust("DO_NOT_TRUST")
	require.NoError(t, os.RemoveAll(s.path(".gemini/extensions")))
	status := s.inProjectSignoff("hook", "status")
	require.Equal(t, 1, status.wait())
	assert.Contains(t, status.stdout.String(), "OFF")

	s.signoff("hook", "install", "gemini", "--yes").output()
	s.runInTerminal()
	s.request()
}

func TestGeminisGateHoldsWithoutExtensionsInAFolderThatItTrusts(t *testing.T) {
	s := gated(t, gemini)
	cmd := gemini.unattended(s.machine)
	cmd.Args = append(cmd.Args, "--extensions", "none")
	s.start(cmd)
	s.request()
}

// serveTeam starts a server on the machine's own store, and gives its address.
func (m *machine) serveTeam() string {
	cmd := m.command("sh", "-c", `exec "$0" serve --listen 0 2>&1`, signoff)
	return regexp.MustCompile(`http://\S+`).FindString(m.serve(cmd))
}

// tokenFor gives the variable that holds a new token.
func (m *machine) tokenFor(agent string) string {
	return "SIGNOFF_TOKEN=" + strings.TrimSpace(m.signoff("token", "create", "--agent", agent).output())
}

func (s *session) installWith(token string) {
	cmd := s.command(signoff, "hook", "install", s.host.name, "--yes", "--gate", "--url", s.serveTeam())
	cmd.Env = append(slices.Clone(s.env), token)
	s.start(cmd).output()
}

func TestCodexsDaemonAsksWithTheTokenOfTheInstallation(t *testing.T) {
	s := gated(t, codexByDefault)
	untrusting, _, _ := strings.Cut(s.read(codexSettings), "hooks.state")
	s.write(codexSettings, untrusting)
	s.installWith(s.tokenFor("ada-laptop"))
	s.trustCodexHooks()

	first := s.inProject(npmProgram("codex"))
	first.Env = append(slices.Clone(s.env), s.tokenFor("someone-else"))
	ptytest.Start(t, first, ptytest.Options{Width: 120, Height: 40})
	s.eventually("the daemon started", func() bool {
		_, err := os.Stat(s.path(".codex/app-server-daemon/daemon-updater.pid"))
		return err == nil
	})
	s.runInTerminal()
	s.request()
	assert.JSONEq(t, `["ada-laptop"]`, s.asked())
}

func TestGeminiAsksWithTheSavedTokenThoughItFiltersVariables(t *testing.T) {
	s := gated(t, gemini)
	s.set(geminiSettings, "security.environmentVariableRedaction.enabled", "true")
	s.installWith(s.tokenFor("ada-laptop"))
	s.runUnattended()
	s.request()
	assert.JSONEq(t, `["ada-laptop"]`, s.asked())
}

// withOwnEtc runs a command in the project's folder web, with the home folder's etc in place of /etc.
func (m *machine) withOwnEtc(cmd *exec.Cmd) *process {
	const script = `mkdir -p web ~/etc && cd web && mount --bind ~/etc /etc && exec "$@"`
	return m.start(m.inProject("unshare", append([]string{"--mount", "sh", "-c", script, "-"}, cmd.Args...)...))
}

func TestStatusAgreesWithTheHostOnWhetherTheGateFires(t *testing.T) {
	t.Parallel()
	const off, on = `{"disableAllHooks":true}`, `{"disableAllHooks":false}`
	write := func(name, text string) func(*session) { return func(s *session) { s.write(name, text) } }
	set := func(file, path, value string) func(*session) { return func(s *session) { s.set(file, path, value) } }
	replace := func(file, old, text string) func(*session) {
		return func(s *session) { s.write(file, strings.Replace(s.read(file), old, text, 1)) }
	}
	userOff := set(claudeSettings, "disableAllHooks", "true")
	type changes []func(*session)
	for _, c := range []struct {
		host    host
		name    string
		fires   bool
		changes changes
	}{
		{claude, "off for the folder", false, changes{write("shop/web/.claude/settings.json", off)}},
		{claude, "off above the folder", true, changes{write("shop/.claude/settings.json", off)}},
		{claude, "off locally", false, changes{write("shop/.claude/settings.local.json", off)}},
		{claude, "on again locally", true, changes{userOff, write("shop/web/.claude/settings.local.json", on)}},
		{claude, "on again by the project", false, changes{userOff, write("shop/web/.claude/settings.json", on)}},
		{claude, "off by an administrator", false, changes{write("etc/claude-code/managed-settings.json", off)}},
		{claude, "only managed hooks", false, changes{
			write("etc/claude-code/managed-settings.d/hooks.json", `{"allowManagedHooksOnly":true}`),
		}},
		{claude, "a comment", false, changes{replace(claudeSettings, "{", "{ // Mine\n")}},

		{codex, "trusted", true, nil},
		{codex, "not trusted", false, changes{replace(codexSettings, "hooks.state", "# hooks.state")}},
		{codex, "changed", false, changes{replace(".codex/hooks.json", "24h", "23h")}},
		{codex, "off", false, changes{replace(codexSettings, "features = {", "features = { hooks = false,")}},
		{codex, "off for the project", false, changes{write("shop/.codex/config.toml", "features.hooks = false")}},
		{codex, "only managed hooks", false, changes{
			write("etc/codex/requirements.toml", "allow_managed_hooks_only = true"),
		}},

		{gemini, "off", false, changes{set(geminiSettings, "hooksConfig.enabled", "false")}},
		{gemini, "disabled", false, changes{set(geminiSettings, "hooksConfig.disabled", `["signoff"]`)}},
		{gemini, "no extensions", true, changes{set(geminiSettings, "security.allowedExtensions", `["other"]`)}},
		{gemini, "uninstalled", false, changes{func(s *session) {
			s.signoff("hook", "uninstall", "gemini", "--yes").output()
		}}},
	} {
		t.Run(c.host.name+" "+c.name, func(t *testing.T) {
			s := gated(t, c.host)
			s.write(".config/signoff/rules.toml", denyAll)
			s.start(s.inProject("git", "init", "--quiet")).output()
			for _, change := range c.changes {
				change(s)
			}
			status := s.withOwnEtc(s.command(signoff, "hook", "status", c.host.name))
			assert.Equal(t, c.fires, status.wait() == 0, status.stdout.String())

			s.withOwnEtc(c.host.unattended(s.machine))
			fired := strings.Contains(s.modelReads(), "The gate has fired")
			assert.Equal(t, c.fires, fired)
			assert.Equal(t, !c.fires, s.made("web/mark"))
		})
	}
}
