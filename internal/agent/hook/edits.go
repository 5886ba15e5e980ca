package hook

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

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
	call := draft.Call
	for asks := 1; ; asks++ {
		shown := e.readFiles(call)
		call.Files = nil
		if shown.Sites != nil || asks > 1 {
			call.Files = &client.FileReading{Sites: shown.Sites, Again: asks > 1}
			call.Files.Changed, call.Files.Note = e.earlier.arguments != nil, name(e.earlier.note)
		}
		e.checkFiles = func(approved *agent.Ticket) error {
			switch {
			case e.readFiles(call).Digest == shown.Digest:
				return nil
			case asks == maxAsks:
				return errFileKeepsChanging
			}
			e.earlier = typed{approved.Request.Arguments, approved.Note()}
			return errFileChanged
		}
		ticket := e.askPerson(ctx, draft)
		if e.left != errFileChanged {
			return ticket
		}
		if e.earlier.arguments != nil {
			call.Arguments = e.earlier.arguments
		}
		// The person was told that it is asked again, so a standing approval given meanwhile must not answer.
		e.left, call.AlwaysAsk = client.Leaving{}, true
	}
}

// readFiles reads none for a call that leaves no room for their lines in its request.
func (e *exchange) readFiles(call *client.HeldCall) editsite.Reading {
	if !slices.Contains(editTools, call.Tool) || call.Server != "" || len(call.Arguments) > maxRequestBytes {
		return editsite.Reading{}
	}
	place := call.Place
	if e.input.isUnplaced {
		place.Folder = ""
	}
	return editsite.Read(inspect.EditsOf(jsonvalue.ParseBytes(call.Arguments)), place, e.hook.Host == &claude)
}

// typed is what a reviewer added to an approval.
type typed struct {
	arguments json.RawMessage
	note      string
}

// addTo makes it part of the approval of a call that was asked again.
func (t typed) addTo(request *client.Request) {
	if request.Status != client.Approved {
		return
	}
	if request.Arguments == nil {
		request.Arguments = t.arguments
	}
	if !strings.Contains(request.Answer, t.note) {
		request.Answer = strings.TrimSpace(t.note + "\n\n" + request.Answer)
	}
}
