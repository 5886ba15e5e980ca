package hook

import (
	"fmt"
	"os"
	"time"

	"github.com/tidwall/gjson"

	"signoff/client"
)

// After a gate's approval Claude Code and Codex may still prompt, which calls the relay. So a gate leaves word of what a
// person approved. The relay repeats that approval, unless the prompt has a reason that the person was not shown.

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
func (e *exchange) rememberApproval(call *client.HeldCall, changed []byte) {
	if changed == nil {
		changed = call.Arguments
	}
	if word := e.input.gateApproval(changed); word.prepare() == nil {
		_ = os.WriteFile(word.path(), []byte(shownOf(call.Setting)), 0o600)
	}
}

// wasApprovedAtGate is true at most once for each approval.
func (e *exchange) wasApprovedAtGate(now client.Setting) bool {
	word := e.input.gateApproval(e.input.Arguments)
	shown, err := os.ReadFile(word.path())
	isRoutine := now.HostReason == "" && !now.OutsideSandbox
	return err == nil && word.remove() && (isRoutine || string(shown) == shownOf(now))
}
