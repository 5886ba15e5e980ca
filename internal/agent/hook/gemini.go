package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"signoff/client"
	"signoff/internal/agent/hook/geminipolicy"
	"signoff/internal/agent/hook/setup"
	"signoff/internal/agent/session"
)

// Gemini CLI calls its hook for every tool, and prompts afterwards whatever the hook said. So the hook works out
// whether it would prompt, and gives an approved call a pass that spares it the prompt.

// passLife is how long a process's pass is kept. One that lasts longer takes another.
const passLife = 7 * 24 * time.Hour

const ownPassDenial = "The tool did not run. Its arguments hold a path with /signoff- in it, " +
	"which only signoff may add. Make the call again without that."

// geminiCall is what the hook knows of a call of Gemini CLI's. It is zero for another host's.
type geminiCall struct {
	// pass is "" unless Gemini CLI would prompt, and a pass would spare the call that.
	pass string
	// reason says why no rule may answer that prompt.
	reason string
}

// bringsPass reports whether the model has copied a pass from an earlier call.
func (e *exchange) bringsPass() bool {
	arguments := string(e.input.Arguments)
	return e.hook.Host == &gemini && geminipolicy.WithoutPass(arguments) != arguments
}

func (e *exchange) readGeminiCall(where client.Place) (found geminiCall) {
	if e.hook.Host != &gemini || !geminipolicy.CanCarryPass(e.input.Tool) {
		return found
	}
	running, err := setup.GeminiSession(where)
	if err != nil {
		return found
	}
	process, args := session.Host()
	running.Args = args
	call := geminipolicy.NewCall(e.input.Tool, e.input.Arguments, where)
	// What a process has noted ends with it, though its session can be resumed.
	buildChange := e.input.sharedFiles(geminipolicy.StateFolder, passLife, "build file", fmt.Sprint(process))
	if call.ChangesBuildFile() {
		buildChange.claim()
	}
	if call.Builds() && buildChange.remove() || !running.NeedsPass(call) {
		return found
	}
	found.pass = takePass(e.input.keptPass(process), running.Folder)
	if found.pass != "" && !running.Trusted {
		found.reason = "Gemini CLI does not trust this folder"
	}
	return found
}

// keptPass is one for all of a process's sessions, since it knows only the passes that it read as it started.
func (in input) keptPass(process session.Process) sharedFiles {
	if process != (session.Process{}) {
		in = input{}
	}
	return in.sharedFiles(geminipolicy.StateFolder, passLife, "pass", fmt.Sprint(process))
}

// erasePass keeps the model from reading a pass, which would still work if the user then turned the hooks off.
func (h *Host) erasePass(in input) {
	if h != &gemini || !filepath.IsAbs(in.TranscriptPath) {
		return
	}
	process, _ := session.Host()
	if pass, takenAt := in.keptPass(process).read(); pass != "" {
		geminipolicy.Erase(pass, filepath.Dir(in.TranscriptPath), takenAt)
	}
}

// takePass gives "" if there is none to be had. `hook status` says why.
func takePass(kept sharedFiles, geminiFolder string) string {
	if pass, _ := kept.read(); pass != "" {
		return pass
	}
	// Each pass that is taken shortens the time for which other processes can get one, so none is taken to be lost.
	if kept.prepare() != nil {
		return ""
	}
	pass, err := geminipolicy.TakePass(geminiFolder)
	if err != nil {
		return ""
	}
	_ = os.WriteFile(kept.path(), []byte(pass), 0o600) // the next call then takes another
	return pass
}

// leavesToGemini reports whether a call that no rule has decided goes on to Gemini CLI, which runs it, refuses it or
// prompts for it. An approval from the Inbox would change none of that.
func (e *exchange) leavesToGemini(ctx context.Context, draft client.NewRequest) bool {
	if !e.hook.AsRelay || e.gemini.pass != "" {
		return false
	}
	return !e.gate.Restricts(ctx, draft)
}

// withPass gives the arguments of an approved call, which are nil if they are to stay as they are.
func (e *exchange) withPass(changed json.RawMessage, where client.Place) json.RawMessage {
	approved := *e
	if changed != nil {
		// The user's own policies may have a say in the changed call.
		approved.input.Arguments = changed
		approved.gemini = approved.readGeminiCall(where)
	}
	if approved.gemini.pass == "" {
		return changed
	}
	passing, err := geminipolicy.WithPass(e.input.Tool, approved.input.Arguments, approved.gemini.pass)
	if err != nil {
		return changed
	}
	return passing
}
