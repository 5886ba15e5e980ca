package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/agent/session"
	"signoff/internal/inspect"
	"signoff/internal/safetext"
	"signoff/internal/textfile"
	"signoff/internal/tmux"
)

const (
	// glanceBytes is how much of the end of a transcript is read for a session's row.
	glanceBytes = 128 << 10
	turnFailed  = "Its turn failed."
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
	event, tells := in.event(token)
	// A subagent's prompt comes up in its session's window. Nothing else of it counts.
	if !tells || name(in.Session) == "" || in.SubagentID != "" && event.Kind != session.Asked {
		return errors.New("the event tells nothing of a session")
	}
	event.At, event.Turn = at, cmp.Or(in.Turn, in.PromptID)
	origin := session.Origin{ID: name(in.Session), Process: process, Transcript: in.TranscriptPath}
	origin.Place, origin.Project = in.place(h)
	getenv := os.Getenv
	if h.StaleEnvironment && slices.Contains(words, "app-server") {
		// Codex's daemon has the variables of the terminal that first started it.
		getenv = session.TerminalEnv(h.Name, origin.Place.Folder)
	}
	origin.Pane = tmux.PaneOf(getenv)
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

// sessionText masks words as a conversation's are. Of too many it keeps both ends, since a question comes last.
func sessionText(text, token string) string {
	if token != "" {
		text = strings.ReplaceAll(text, token, tokenMark)
	}
	text = strings.TrimSpace(newMasker("").output(text))
	const kept = client.MaxSessionText/2 - 50
	if runes := []rune(text); len(runes) > client.MaxSessionText {
		mark := fmt.Sprintf("\n[%d characters are left out]\n", len(runes)-2*kept)
		return safetext.Clip(text, kept) + mark + string(runes[len(runes)-kept:])
	}
	return text
}

// noteMoved tells the session's record that no prompt for a call is up in its window.
func (in input) noteMoved() {
	session.Note(name(in.Session), session.Event{Kind: session.Moved, At: time.Now()})
}

// noteOutcome tells the session's record where a call that a person was asked about has gone.
func (e *exchange) noteOutcome() {
	e.hook.mu.Lock()
	decided := e.hook.decided
	e.hook.mu.Unlock()
	switch {
	case e.watcher == nil:
	case decided || !e.isRelay() || client.AnsweredAtHost(e.left.Because):
		e.input.noteMoved()
	default:
		note := "It asks about a call of " + name(e.input.Tool) + "."
		session.Note(name(e.input.Session), session.Event{Kind: session.Asked, At: time.Now(), Note: note})
	}
}

// Glance reads how a turn stands from the end of its transcript. Codex has no event for a turn that fails,
// and Gemini CLI none for one that is interrupted.
func (h *Host) Glance(path string, prompt session.Event, token string) (glance session.Glance) {
	t := readTranscript(h, path, token, glanceBytes)
	for _, said := range t.turns {
		if said.role == roleAgent && said.callID == "" && !said.at.Before(prompt.At) {
			glance.Message = said.text
		}
	}
	glance.Message = sessionText(glance.Message, token)
	if t.endedTurns[prompt.Turn] {
		glance.Ending = turnFailed
	}
	if t.cancelledAt.After(prompt.At) {
		glance.Ending = session.Interrupted
	}
	return glance
}
