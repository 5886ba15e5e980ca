package hook

import (
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"signoff/client"
)

// maxPolling bounds how long a model asks again and again about a script, at the cost of a request every 11 seconds.
const maxPolling = 10 * time.Minute

var (
	errMovedOn = client.Leaving{
		Because: client.BecauseMovedOn, Message: "The agent went on without waiting for the answer",
	}
	errPolledTooLong = errors.New("the wait ended before anyone answered")
)

// turnHasEnded reports whether a call comes from a script that Codex has left running past its turn.
// It comes before the rules, so it reads only the last rows.
func (e *exchange) turnHasEnded() bool {
	const lastRows = 32 << 10
	if e.hook.Host != &codex {
		return false
	}
	return readTranscript(&codex, e.input.TranscriptPath, "", lastRows).endedTurns[e.input.Turn]
}

// codexScript follows the script that made a call in Codex's code mode.
//
// Codex may tell the model that the script still runs, and let it go on. The model then gets the result only if it asks
// with the tool "wait". The call would run when it is approved, even if the model's turn has ended.
type codexScript struct {
	turn      string
	startedAt time.Time
	isRelay   bool
	// hadScript is false outside code mode.
	hadScript bool
	// pollingSince is when the model was first seen to have gone on.
	pollingSince time.Time
}

func (s *codexScript) follow(now *transcript) (modelWaits bool, over error) {
	running, blocking, polled := s.scripts(now)
	if now.endedTurns[s.turn] || s.hadScript && running == 0 {
		return false, errMovedOn
	}
	s.hadScript = running > 0
	if running == 0 || blocking {
		return true, nil
	}
	if s.pollingSince.IsZero() {
		s.pollingSince = time.Now()
	}
	switch {
	case time.Since(s.pollingSince) < maxPolling:
		return polled, nil
	case s.isRelay:
		return false, errLeftToHost // its own prompt pauses the model
	}
	return false, errPolledTooLong
}

// scripts counts those that may have made the call: begun before the hook, and not known to have ended.
// It reports whether the model still waits for one of them, and whether it is asking about one.
func (s *codexScript) scripts(now *transcript) (running int, blocking, polled bool) {
	// mayBeOwn has the ids of their calls, and cells the numbers by which the model asks about those that it has left.
	mayBeOwn, cells := map[string]bool{}, map[string]bool{}
	for _, turn := range now.turns {
		call, isCall := now.calls[turn.callID]
		if !isCall {
			continue
		}
		isOpen := turn.role == roleAgent && !now.settled[call.ID]
		cell, goesOn := runningCell(turn.text)
		switch {
		case call.Name == "wait":
			asked := gjson.GetBytes(call.Arguments, "cell_id").String()
			if turn.role == roleTool && !goesOn {
				delete(cells, asked)
			}
			polled = polled || isOpen && cells[asked] && !gjson.GetBytes(call.Arguments, "terminate").Bool()
		case turn.role == roleAgent && turn.at.Before(s.startedAt.Add(watchInterval)):
			// A row is stamped as it is written, which can be a moment after its call has begun.
			mayBeOwn[call.ID] = call.Name == "exec"
			blocking = blocking || isOpen
			if isOpen && mayBeOwn[call.ID] {
				running++
			}
		case mayBeOwn[call.ID] && goesOn:
			cells[cell] = true
		}
	}
	return running + len(cells), blocking, polled
}

// runningCell reads the result which says that a script has not ended.
func runningCell(result string) (cell string, goesOn bool) {
	rest, goesOn := strings.CutPrefix(result, "Script running with cell ID ")
	cell, _, _ = strings.Cut(rest, "\n")
	return cell, goesOn
}
