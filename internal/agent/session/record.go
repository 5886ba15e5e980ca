// Package session keeps track of coding agents on their own machine. Each event of a host only changes a small file,
// so its hook waits for no store and no network. One reporter for all the files tells the runtime how they stand.
package session

import (
	"slices"
	"time"

	"signoff/client"
)

// Kind is what an event tells.
type Kind uint8

// The kinds.
const (
	Started Kind = iota
	// Prompted begins a turn.
	Prompted
	// Asked puts a prompt up in the agent's own window, and Moved shows that none is up any more.
	Asked
	Moved
	// Stopped ends a turn.
	Stopped
	Ended
	kinds
)

// Interrupted is the note of a turn that the user cut short.
const Interrupted = "It was interrupted."

// Event is something that a host has told of.
type Event struct {
	Kind Kind
	// At is when its hook started. Hooks run side by side, so they may end in another order.
	At time.Time
	// Turn is the host's id for it, if it has one.
	Turn string
	// Subagent is whose prompt or call it is about. It is "" for the agent's own, and where the host does not say.
	Subagent string
	// Text is the user's or the agent's words, and Note is for the session's.
	Text, Note string
}

// Origin is where a session runs.
type Origin struct {
	ID, Project string
	Place       client.Place
	Pane        client.Pane
	Process     Process
	// Transcript and Status are the host's own files. Only Claude Code has the second.
	Transcript, Status string
}

// Record is the latest event of each kind. The state follows from their times, whatever order they came in.
type Record struct {
	Origin
	Latest [kinds]Event
}

// Add takes in an event. origin is nil if the event does not say.
func (r *Record) Add(event Event, origin *Origin) {
	if origin != nil {
		known := r.Process
		r.Origin = *origin
		switch {
		case known == Process{} || known == origin.Process:
		case event.Kind == Started || event.Kind == Prompted:
			// The session was resumed, and what its earlier process was doing is over.
			r.Latest = [kinds]Event{}
		default:
			// A hook that outlives its host has another parent by now.
			r.Process = known
		}
	}
	if event.Kind == Moved && event.Subagent != r.Latest[Asked].Subagent {
		return
	}
	if !event.At.Before(r.Latest[event.Kind].At) {
		r.Latest[event.Kind] = event
	}
}

// isLatest reports whether an event of one kind has come, and none of the others since.
func (r *Record) isLatest(kind Kind, others ...Kind) bool {
	for _, other := range others {
		if r.Latest[other].At.After(r.Latest[kind].At) {
			return false
		}
	}
	return !r.Latest[kind].At.IsZero()
}

// next is a time after each of its events, and before any that is still on its way.
func (r *Record) next() time.Time {
	return slices.MaxFunc(r.Latest[:], func(a, b Event) int { return a.At.Compare(b.At) }).At.Add(time.Nanosecond)
}

// InTurn reports whether the agent has had a prompt, and has not stopped since.
func (r *Record) InTurn() bool {
	// The two hooks of a very short turn may even start in the wrong order.
	turn := r.Latest[Prompted].Turn
	return r.isLatest(Prompted, Stopped) && (turn == "" || turn != r.Latest[Stopped].Turn)
}

// Session is how the session stands by its events alone.
func (r *Record) Session() client.Session {
	stop := r.Latest[Stopped]
	s := client.Session{
		ID: r.ID, Project: r.Project, Place: r.Place, Pane: r.Pane,
		Task: r.Latest[Prompted].Text, Message: stop.Text,
	}
	if stop.Note != Interrupted {
		s.FinishedAt = stop.At
	}
	switch {
	case r.isLatest(Ended, Started, Prompted):
		s.State = client.SessionGone
	case r.isLatest(Asked, Prompted, Moved, Stopped):
		s.State, s.Note = client.SessionWaiting, r.Latest[Asked].Note
	case r.InTurn():
		s.State = client.SessionWorking
	case r.isLatest(Stopped):
		s.State, s.Note = client.SessionFinished, stop.Note
	default:
		s.State, s.Note = client.SessionIdle, "It has no task yet."
	}
	return s
}
