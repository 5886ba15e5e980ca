package hook

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/agent/hook/editsite"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// editTools are the hosts' own. The paths of another tool need not be on this machine.
var editTools = []string{"Edit", "MultiEdit", "Write", "apply_patch", "replace", "write_file"}

// maxAsks is how often a call is put to a person while its file keeps changing.
const maxAsks = 3

var (
	errFileChanged = client.Leaving{
		Because: client.BecauseUnusable, Message: "The file had changed since it was shown, so the agent asks again",
	}
	errFileKeepsChanging = client.Leaving{
		Because: client.BecauseUnusable, Message: "The file changed each time that the edit waited for approval",
	}
)

// askAboutCall is askPerson with the files that the call edits. It asks again if those have changed by the approval.
func (e *exchange) askAboutCall(ctx context.Context, draft client.NewRequest) *agent.Ticket {
	var edits []inspect.FileEdit
	if slices.Contains(editTools, e.input.Tool) && e.input.server() == "" {
		edits = inspect.EditsOf(jsonvalue.ParseBytes(e.input.Arguments))
	}
	place := draft.Call.Place
	e.watcher = e.newWatcher()
	if e.hook.Host == &codex && e.isRelay() && mayPatchElsewhere(e.watcher.atStart) {
		place.Folder = ""
	}
	read := func() editsite.Reading { return editsite.Read(edits, place, e.hook.Host == &claude) }
	for asks := 1; ; asks++ {
		shown := read()
		if shown.Sites != nil {
			draft.Call.Files = &client.FileReading{Sites: shown.Sites, Again: asks > 1}
		}
		e.checkFiles = func() error {
			switch {
			case read().Digest == shown.Digest:
				return nil
			case asks == maxAsks:
				return errFileKeepsChanging
			}
			return errFileChanged
		}
		ticket := e.askPerson(ctx, draft)
		if e.left != errFileChanged {
			return ticket
		}
		// The person was told that it is asked again, so a standing approval given meanwhile must not answer.
		e.left, draft.Call.AlwaysAsk = client.Leaving{}, true
	}
}

// mayPatchElsewhere reports whether Codex's last patch came in a shell line that may run in another folder.
// Codex's relay gets such a patch with its paths as they were written, and with the session's folder.
func mayPatchElsewhere(t *transcript) bool {
	for _, turn := range slices.Backward(t.turns) {
		call := t.calls[turn.callID]
		text := gjson.GetBytes(call.Arguments, "command").Str
		before, _, isPatch := strings.Cut(text, "*** Begin Patch")
		if !isPatch {
			continue
		}
		moves := strings.Contains(before, "cd ") || strings.Contains(text, "workdir")
		// Outside code mode, the transcript as read does not keep a line's workdir.
		return call.Name == "Bash" || moves && strings.Contains(text, "tools.exec_command")
	}
	return false
}
