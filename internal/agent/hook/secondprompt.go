package hook

import (
	"fmt"
	"os"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// After a gate's approval Claude Code and Codex may still prompt, which calls the relay. So a gate notes what
// a person approved. The relay repeats that approval, unless the prompt has a reason that the person was not shown.

// approvalLife is how long that note counts. A prompt follows its gate at once, so a later one is for another call.
const approvalLife = time.Minute

// gateApproval goes by the hook's flags too, since a relay that asks another runtime has other rules and reviewers.
func (in input) gateApproval(arguments []byte) sharedFiles {
	identity := inspect.IdentifyStrictly(jsonvalue.ParseBytes(arguments))
	flags := fmt.Sprint(os.Args[1:])
	return in.sharedFiles("approved", approvalLife, flags, in.PromptID, in.Turn, in.Folder, in.Tool, fmt.Sprint(identity))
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
	if file := e.input.gateApproval(arguments); file.prepare() == nil {
		_ = os.WriteFile(file.path(), []byte(string(approved.Mode)+"\n"+shownOf(call.Setting)), 0o600)
	}
}

// approvedAtGate finds each approval at most once. mode is the one that was picked with a plan.
func (e *exchange) approvedAtGate(now client.Setting) (mode client.Mode, approved bool) {
	file := e.input.gateApproval(e.input.Arguments)
	text, writtenAt := file.read()
	picked, shown, _ := strings.Cut(text, "\n")
	isRoutine := now.HostReason == "" && !now.OutsideSandbox
	isFresh := file.remove() && time.Since(writtenAt) < approvalLife
	return client.Mode(picked), isFresh && (isRoutine || shown == shownOf(now))
}
