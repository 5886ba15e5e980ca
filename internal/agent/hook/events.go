package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/agent/session"
	"signoff/internal/inspect"
	"signoff/internal/locate"
	"signoff/internal/textfile"
	"signoff/internal/tmux"
)

const (
	// progressBytes is how much of the end of a transcript is read for a session's row.
	progressBytes = 128 << 10
	turnFailed    = "Its turn failed."
)

// lifeInput is what a host writes to the hook of an event that decides nothing.
type lifeInput struct {
	input
	Prompt string `json:"prompt"`
	// A turn's last words are in Response for Gemini CLI, and otherwise in LastMessage.
	LastMessage string `json:"last_assistant_message"`
	Response    string `json:"prompt_response"`
	NoticeType  string `json:"notification_type"`
	Notice      string `json:"message"`
}

// RecordEvent reads an event of a session's life, and adds it to the session's record.
func (h *Host) RecordEvent(stdin io.Reader, folder session.Folder, token string) error {
	at := time.Now()
	process, words := session.Host()
	var in lifeInput
	if err := json.NewDecoder(io.LimitReader(textfile.NewReader(stdin), maxInputBytes)).Decode(&in); err != nil {
		return err
	}
	h.erasePass(in.input)
	event, tells := in.event(token)
	// A subagent's prompt comes up in its session's window. Nothing else of it counts.
	if !tells || name(in.Session) == "" || in.SubagentID != "" && event.Kind != session.Asked {
		return errors.New("the event tells nothing of a session")
	}
	event.At, event.Turn, event.Subagent = at, cmp.Or(in.Turn, in.PromptID), in.SubagentID
	origin := session.Origin{ID: name(in.Session), Process: process, Transcript: in.TranscriptPath}
	if h == &claude {
		origin.Status = claudeStatusPath()
	}
	origin.Place, origin.Project = in.place(h)
	variables := os.Environ()
	if h.StaleEnvironment && slices.Contains(words, "app-server") {
		// Codex's daemon has the variables of the terminal that first started it.
		variables = session.TerminalEnv(h.Name, origin.Place.Folder)
	}
	origin.Pane = tmux.PaneOf(variables)
	return folder.Add(event, origin)
}

func (in lifeInput) event(token string) (event session.Event, tells bool) {
	stopped := session.Event{Kind: session.Stopped, Text: sessionText(cmp.Or(in.LastMessage, in.Response), token)}
	switch in.Event {
	case "SessionStart":
		return session.Event{Kind: session.Started}, true
	case "UserPromptSubmit", "BeforeAgent":
		return session.Event{Kind: session.Prompted, Text: sessionText(inspect.UserWords(in.Prompt), token)}, true
	case "Notification":
		asks := slices.Contains([]string{"permission_prompt", "elicitation_dialog", "ToolPermission"}, in.NoticeType)
		return session.Event{Kind: session.Asked, Note: sessionText(in.Notice, token)}, asks
	case "Stop", "AfterAgent":
	case "StopFailure":
		stopped.Note = turnFailed
	case "Interrupt":
		stopped.Note = session.Interrupted
	case "SessionEnd":
		return session.Event{Kind: session.Ended}, true
	default:
		return session.Event{}, false
	}
	return stopped, true
}

// sessionText masks and shortens words as a conversation's are.
func sessionText(text, token string) string {
	if token != "" {
		text = strings.ReplaceAll(text, token, tokenMark)
	}
	return shorten(strings.TrimSpace(newMasker("").output(text)))
}

// note tells the session's record of a prompt for this agent's call.
func (in input) note(kind session.Kind, note string) {
	session.Note(name(in.Session), session.Event{Kind: kind, At: time.Now(), Subagent: in.SubagentID, Note: note})
}

// noteMoved follows the end of a call. Claude Code may have run that while it asks about another.
func (in input) noteMoved() {
	if status, _ := claudeStatus(claudeStatusPath()); status != statusWaiting {
		in.note(session.Moved, "")
	}
}

// noteOutcome tells the session's record where a call that a person was asked about has gone.
func (e *exchange) noteOutcome() {
	e.hook.mu.Lock()
	decided := e.hook.decided
	e.hook.mu.Unlock()
	switch {
	case e.watcher == nil:
	case decided || !e.isRelay() || client.AnsweredAtHost(e.left.Because):
		e.input.note(session.Moved, "")
	default:
		e.input.note(session.Asked, "It asks about a call of "+name(e.input.Tool)+".")
	}
}

// ReadProgress reads a session's status and the end of its transcript. No host has an event for a prompt that is
// answered, Codex and Gemini CLI have none for a turn that fails, and Gemini CLI has none for one that is interrupted.
func (h *Host) ReadProgress(r *session.Record, token string) (progress session.Progress) {
	status, statusAt := claudeStatus(r.Status)
	progress.Answered = status != "" && status != statusWaiting && statusAt.After(r.Latest[session.Asked].At)
	t, prompt := readTranscript(h, r.Transcript, token, progressBytes), r.Latest[session.Prompted]
	for _, said := range t.turns {
		if said.role == roleAgent && said.callID == "" && !said.at.Before(prompt.At) {
			progress.Message = said.text
		}
	}
	progress.Message = sessionText(progress.Message, token)
	progress.Branch = name(locate.Place(r.Place.Folder).Branch)
	switch {
	case r.InTurn() && t.cancelledAt.After(prompt.At):
		progress.Ending = session.Interrupted
	case r.InTurn() && t.endedTurns[prompt.Turn], !r.InTurn() && !prompt.At.IsZero() && t.endsInError:
		progress.Ending = turnFailed
	}
	return progress
}
