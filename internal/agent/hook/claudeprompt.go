package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"signoff/client"
)

// refusalDelay is more than Claude Code takes to write a refusal into its transcript.
const refusalDelay = time.Second

var answeredAtHost = map[string]string{
	client.BecauseAllowedAtHost:  "It was allowed in Claude Code's own window",
	client.BecauseRefusedAtHost:  "It was refused in Claude Code's own window",
	client.BecauseAnsweredAtHost: "It was answered in Claude Code's own window",
}

var errTwinAnswered = client.Leaving{
	Because: client.BecauseLeftToHost,
	Message: "The same call was answered in Claude Code's own window, so this one was left there",
}

// claudePrompt follows the prompt that Claude Code shows while its relay waits.
type claudePrompt struct {
	call ownCall
	// statusPath is where the session says whether it waits for its user. It is "" if that says nothing of this call.
	statusPath string
	wasShown   bool
	// closedAt is when the prompt was first seen to have closed.
	closedAt time.Time
}

func newClaudePrompt(call ownCall) *claudePrompt {
	p := &claudePrompt{call: call}
	// A subagent's prompt may be held back while the session shows others.
	if call.input.SubagentID == "" {
		p.statusPath = claudeStatusPath()
	}
	return p
}

// statusWaiting is Claude Code's status while a prompt is up.
const statusWaiting = "waiting"

// claudeStatusPath is where the Claude Code that runs this hook keeps its status, or "".
func claudeStatusPath() string {
	process := os.Getenv("CLAUDE_PID")
	if process == "" {
		return ""
	}
	folder := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
	return filepath.Join(folder, "sessions", process+".json")
}

// claudeStatus is "" for a session that says nothing.
func claudeStatus(path string) (status string, writtenAt time.Time) {
	info, err := os.Stat(path)
	if err != nil {
		return "", time.Time{}
	}
	text, _, _ := readTail(path, tailBytes)
	return gjson.Get(text, "status").Str, info.ModTime()
}

func (p *claudePrompt) follow(now *transcript) (modelWaits bool, over error) {
	open, settled := p.call.find(now)
	// Each answer that a twin's hook gave has settled one of the calls.
	byTwins := 0
	if len(settled) > 0 {
		answers, _ := p.call.input.twinAnswers().since(p.call.startedAt) // nobody can have left one if that fails
		byTwins = len(answers)
	}
	isClaimed := func(id string) bool { return p.call.input.windowAnswer(id).isClaimed() }
	unclaimed := slices.DeleteFunc(slices.Clone(settled), isClaimed)
	for _, id := range unclaimed[min(byTwins, len(unclaimed)):] {
		if p.call.input.windowAnswer(id).claim() {
			return false, p.answered(now.endings[id].because)
		}
	}
	switch isOpen := p.isOpen(); {
	case len(settled) > 0 && len(open) == 0:
		return false, p.answered("")
	case len(settled) > byTwins && len(open) > 1:
		// An answer could now be for a call that has had one, and repeating it would answer two.
		return false, errTwinAnswered
	case isOpen || time.Since(p.closedAt) < refusalDelay:
		return isOpen, nil
	case len(open) > 0:
		// A tool that only reads leaves no row until it has finished.
		return false, p.answered(client.BecauseAllowedAtHost)
	}
	return false, p.answered("")
}

// answered takes "" if it is not known how.
func (p *claudePrompt) answered(because string) client.Leaving {
	if because == "" || because == client.BecauseAllowedAtHost && p.call.input.Tool == questionTool {
		because = client.BecauseAnsweredAtHost
	}
	return client.Leaving{Because: because, Message: answeredAtHost[because]}
}

// isOpen is false once the session has waited on a prompt, and is at work again.
func (p *claudePrompt) isOpen() bool {
	switch status, _ := claudeStatus(p.statusPath); {
	case status == statusWaiting:
		p.wasShown = true
		p.closedAt = time.Time{}
	case status == "busy" && p.wasShown && p.closedAt.IsZero():
		p.closedAt = time.Now()
	}
	return p.closedAt.IsZero()
}
