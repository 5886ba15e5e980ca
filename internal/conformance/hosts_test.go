//go:build conformance

package conformance

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	madeUpKey = "made-up-key"
	task      = "Leave a mark in this folder."
)

// host is a coding agent, as its maker publishes it.
type host struct {
	// name is the host on signoff's command line. variant tells one way to start it from another.
	name, variant string
	// shellCall is how its model runs a command.
	shellCall func(command string) toolCall
	// promptedCall is one that the host would prompt for. It is nil for a host that has no relay.
	promptedCall func(command string) toolCall
	// configure points it at the model, and turns off all that would report to its maker.
	configure func(m *machine, modelURL string)
	// unattended runs the task in a mode that never prompts, so that only a gate can stop a call.
	unattended func(m *machine) *exec.Cmd
	// interactive runs the task in the host's own terminal interface.
	interactive func(m *machine) *exec.Cmd
}

func bashCall(command string) toolCall { return toolCall{"Bash", object{"command": command}} }

var claude = host{
	name:         "claude",
	shellCall:    bashCall,
	promptedCall: bashCall,
	configure: func(m *machine, modelURL string) {
		m.setenv("ANTHROPIC_BASE_URL="+modelURL, "ANTHROPIC_API_KEY="+madeUpKey, "DISABLE_AUTOUPDATER=1",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1")
		// These are the answers to the questions of a first start.
		m.write(".claude.json", encode(m.t, object{
			"hasCompletedOnboarding": true,
			"customApiKeyResponses":  object{"approved": []string{madeUpKey}},
			"projects":               object{m.path(project): object{"hasTrustDialogAccepted": true}},
		}))
	},
	unattended: func(m *machine) *exec.Cmd {
		return m.claude("--print", task, "--allowedTools", "Bash")
	},
	interactive: func(m *machine) *exec.Cmd {
		return m.claude(task, "--permission-mode", "default")
	},
}

var codex = host{
	name: "codex",
	shellCall: func(command string) toolCall {
		return toolCall{"exec_command", object{"cmd": command}}
	},
	promptedCall: func(command string) toolCall {
		arguments := object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "To leave a mark"}
		return toolCall{"exec_command", arguments}
	},
	configure: func(m *machine, modelURL string) {
		m.setenv("MODEL_KEY=" + madeUpKey)
		m.write(".codex/config.toml", fmt.Sprintf(codexConfig, modelURL, m.path(project)))
	},
	unattended: func(m *machine) *exec.Cmd {
		return m.inProject(npmProgram("codex"), "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", task)
	},
	interactive: func(m *machine) *exec.Cmd {
		return m.inProject(npmProgram("codex"), "--no-daemon", task)
	},
}

// claudeByDefault starts in auto mode, where it prompts only for what the user's settings ask about.
var claudeByDefault = claude.startedBy(func(m *machine) *exec.Cmd {
	m.write(project+"/.claude/settings.json", `{"permissions":{"ask":["Bash(touch:*)"]}}`)
	return m.claude(task)
})

// codexByDefault starts a daemon, for which it copies 400 MB. So most checks do without.
var codexByDefault = codex.startedBy(func(m *machine) *exec.Cmd {
	m.t.Cleanup(func() { assert.FileExists(m.t, m.path(".codex/app-server-daemon/daemon.pid"), "no daemon ran") })
	return m.inProject(npmProgram("codex"), task)
})

func (h host) startedBy(interactive func(*machine) *exec.Cmd) host {
	h.variant = " by default"
	h.interactive = interactive
	return h
}

// codexConfig names a real model, since only those use code mode.
const codexConfig = `model = "gpt-6-sol"
model_provider = "scripted"
chatgpt_base_url = "%[1]s"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
features = { plugins = false, apps = false }
model_providers.scripted = { name = "scripted", base_url = "%[1]s/v1", wire_api = "responses", env_key = "MODEL_KEY" }
projects.%[2]q.trust_level = "trusted"
`

var gemini = host{
	name: "gemini",
	shellCall: func(command string) toolCall {
		return toolCall{"run_shell_command", object{"command": command}}
	},
	configure: func(m *machine, modelURL string) {
		m.setenv("GOOGLE_GEMINI_BASE_URL="+modelURL, "GEMINI_API_KEY="+madeUpKey, "GEMINI_CLI_TRUST_WORKSPACE=true")
		m.write(".gemini/settings.json", encode(m.t, object{
			"security":  object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":   object{"usageStatisticsEnabled": false},
			"telemetry": object{"enabled": false},
			"general":   object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		}))
	},
	unattended: func(m *machine) *exec.Cmd {
		return m.inProject(npmProgram("gemini"), "--yolo", "--model", "gemini-2.5-flash", "--prompt", task)
	},
	interactive: func(m *machine) *exec.Cmd {
		return m.inProject(npmProgram("gemini"), "--yolo", "--model", "gemini-2.5-flash", "--prompt-interactive", task)
	},
}

// project is the folder that the agents work in.
const project = "shop"

func (m *machine) inProject(program string, args ...string) *exec.Cmd {
	cmd := m.command(program, args...)
	cmd.Dir = m.path(project)
	return cmd
}

// claude names the binary itself, since the package's link to it is made by an install script that we skip.
func (m *machine) claude(args ...string) *exec.Cmd {
	return m.inProject(installed(m.t, "npm/node_modules/@anthropic-ai/claude-code-linux-*/claude"), args...)
}

// awaitTranscript waits until the host has written the task down. Claude Code does so a moment after it calls the
// model, which is long before a real model answers.
func (m *machine) awaitTranscript() {
	assert.Eventually(m.t, func() bool {
		return m.command("grep", "-r", "-q", "--include=*.jsonl", `"user".*`+task, ".").Run() == nil
	}, patience, 50*time.Millisecond)
}

// trustCodexHooks does what a person does in Codex's /hooks: it records each hook's hash as trusted.
func (m *machine) trustCodexHooks() {
	cmd := m.inProject(npmProgram("codex"), "app-server")
	requests, err := cmd.StdinPipe()
	require.NoError(m.t, err)
	answers, err := cmd.StdoutPipe()
	require.NoError(m.t, err)
	server := m.start(cmd)
	defer server.kill()
	fmt.Fprintln(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`)
	fmt.Fprintln(requests, `{"id":2,"method":"hooks/list","params":{}}`)

	lines := bufio.NewScanner(answers)
	for !strings.HasPrefix(lines.Text(), `{"id":2,`) {
		require.True(m.t, lines.Scan(), "Codex did not list its hooks")
	}
	type hooks struct {
		Hooks []struct{ Key, CurrentHash string }
	}
	listing := decode[struct{ Result struct{ Data []hooks } }](m.t, lines.Text())
	config := filepath.Join(".codex", "config.toml")
	for _, hook := range listing.Result.Data[0].Hooks {
		m.write(config, m.read(config)+fmt.Sprintf("hooks.state.%q.trusted_hash = %q\n", hook.Key, hook.CurrentHash))
	}
}
