package agents_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/e2e/ptytest"
	"signoff/internal/local/localtest"
)

const ownRulesFile = ".config/signoff/rules.toml"

func TestSetsAnswerAHookAndFollowLinksOnAServerToo(t *testing.T) {
	team := newMachine(t)
	team.writeFile(ownRulesFile, `use = ["read", "work"]`)
	m := team.agentOf(team.serve())
	shop := m.shopWithWorktree() + "/shop"
	require.NoError(t, os.Symlink("../.env", shop+"/infra/b.txt"))
	require.NoError(t, os.Symlink(".git/hooks", shop+"/tools"))
	adding := func(file string) fields {
		call := runningIn(shop, "*** Begin Patch\n*** Add File: "+file+"\n+a\n*** End Patch")
		call["tool_name"] = "apply_patch"
		return call
	}

	assert.Equal(t, codexGate.allowed, m.hook(codexGate, runningIn(shop, "cat web/*.txt")).answer())
	assert.Equal(t, codexGate.allowed, m.hook(codexGate, adding("web/b.txt")).answer())
	m.hook(codexGate, runningIn(shop, "cat infra/*.txt")).waitsOn()
	m.hook(codexGate, adding("tools/pre-commit")).waitsOn()
	assert.Regexp(t, "(?s)the built-in set read.*the built-in set work|the built-in set work.*the built-in set read",
		team.audit().Raw)
}

func TestASetAllowsNoSearchThatWouldShowCredentialsOnAServerEither(t *testing.T) {
	team := newMachine(t)
	team.writeFile(ownRulesFile, `use = "read"`)
	m := team.agentOf(team.serve())
	shop := m.shopWithWorktree() + "/shop"
	require.NoError(t, os.WriteFile(shop+"/.env", []byte("STRIPE_KEY=abc\n"), 0o600))

	assert.Equal(t, codexGate.allowed, m.hook(codexGate, runningIn(shop, "grep -rn 'func Total' .")).answer())
	m.hook(codexGate, runningIn(shop, "grep -r KEY .")).waitsOn()
	require.NoError(t, os.Symlink(shop, m.home+"/alias"))
	m.hook(codexGate, runningIn(shop, "grep -r KEY ~/alias/")).waitsOn()
}

func TestInstallTurnsOnOnlyTheSetsThatAreChosen(t *testing.T) {
	m := newMachine(t)
	const mine = "# mine\n[[rule]]\ncommand = 'git push'\nthen = 'deny'\n"
	target := m.writeFile("dotfiles/rules.toml", mine)
	require.NoError(t, os.MkdirAll(m.home+"/.config/signoff", 0o700))
	require.NoError(t, os.Symlink(target, m.home+"/"+ownRulesFile))
	holds := func(want string) {
		t.Helper()
		text, err := os.ReadFile(target)
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
	}

	assert.Contains(t, m.run("hook", "install", "claude", "--yes"), "run code that it wrote")
	m.start("hook", "install", "claude", "--yes", "--use", "all").exits(2)
	assert.Contains(t, m.run("hook", "install", "codex", "--yes", "--use", "read", "--url", "https://signoff.example.com"),
		"`signoff serve` reads:\n  use = [\"read\"]")
	holds(mine)

	term := ptytest.Start(t, m.command("hook", "install", "claude"), ptytest.Options{Width: 200, Height: 60})
	assert.Equal(t, 0, term.Sees("Turn read on?").Press("y\r").Sees("Turn work on?").Press("\r").ExitCode())
	holds("use = [\"read\"]\n\n" + mine)
	assert.Regexp(t, "(?s)read is on.*work is off", m.run("rules", "sets"))

	m.run("hook", "install", "claude", "--yes", "--use", "read,work")
	holds("use = [\"read\", \"work\"]\n\n" + mine)
	assert.NotContains(t, m.settings("claude"), "--use")
}

// BenchmarkHookThatASetAllows runs `signoff --version` and a hook in turn.
func BenchmarkHookThatASetAllows(b *testing.B) {
	m := newMachine(b)
	m.writeFile(ownRulesFile, `use = ["read", "work"]`)
	call := runningIn(m.shopWithWorktree()+"/shop", "grep -n a web/*.txt && npm run lint 2>&1 | tail -5")
	m.owner()
	var versions, hooks localtest.Latencies
	for b.Loop() {
		versions.Time(func() { m.run("--version") })
		hooks.Time(func() { require.Equal(b, claudeGate.allowed, m.hook(claudeGate, call).answer()) })
	}
	b.ReportMetric(versions.Percentile(50), "p50-version-ms")
	b.ReportMetric(hooks.Percentile(50), "p50-hook-ms")
	b.ReportMetric(hooks.Percentile(50)/versions.Percentile(50), "x-version")
}
