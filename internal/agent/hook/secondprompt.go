package hook

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"signoff/client"
)

// After a gate's approval Claude Code and Codex may still prompt, which calls the relay. So a gate leaves word of what
// a person approved. The relay repeats that approval, unless the prompt has a reason that the person was not shown.

// approvalLife is how long that word is kept for a call that the host did not prompt for.
const approvalLife = 24 * time.Hour

func (in input) gateApproval(arguments []byte) sharedFiles {
	sorted := gjson.GetBytes(arguments, `@pretty:{"sortKeys":true}`).Raw
	return in.sharedFiles("approved", approvalLife, in.PromptID, in.Turn, in.Tool, sorted)
}

func shownOf(setting client.Setting) string {
	return fmt.Sprintln(setting.OutsideSandbox, setting.HostReason)
}

// isBeforeRelay reports whether this is a gate whose host may call a relay next.
func (e *exchange) isBeforeRelay() bool { return e.event == e.hook.Host.Gate && e.hook.Host.HasRelay() }

// rememberApproval can fail, and the person is then asked again.
func (e *exchange) rememberApproval(call *client.HeldCall, approved *client.Request) {
	arguments := approved.Arguments
	if arguments == nil {
		arguments = call.Arguments
	}
	if word := e.input.gateApproval(arguments); word.prepare() == nil {
		_ = os.WriteFile(word.path(), []byte(string(approved.Mode)+"\n"+shownOf(call.Setting)), 0o600)
	}
}

// approvedAtGate finds each approval at most once. mode is the one that was picked with a plan.
func (e *exchange) approvedAtGate(now client.Setting) (mode client.Mode, approved bool) {
	word := e.input.gateApproval(e.input.Arguments)
	text, err := os.ReadFile(word.path())
	picked, shown, _ := strings.Cut(string(text), "\n")
	isRoutine := now.HostReason == "" && !now.OutsideSandbox
	return client.Mode(picked), err == nil && word.remove() && (isRoutine || shown == shownOf(now))
}
