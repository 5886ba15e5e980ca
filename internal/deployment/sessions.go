package deployment

import (
	"context"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/loop"
)

// sessionsGap merges a burst of changes to sessions into a few reads.
const sessionsGap = 200 * time.Millisecond

// SessionsRead is how the reading of a runtime's sessions stands.
type SessionsRead struct {
	// Done is true once they have been read. Cut is true if there are more than are listed.
	Done, Cut bool
	// Problem is why the latest read failed.
	Problem string

	revision string
	// items is what the last good read gave.
	items []client.Session
}

// SessionsRead says how far Source.Sessions can be trusted.
func (l *Live) SessionsRead() SessionsRead { return l.sessions }

// followSessions brings Source.Sessions up to date, on a runtime that has such. It follows each poll,
// since a change to a session ends the wait for changes as one to an approval does.
func (l *Live) followSessions() {
	viewer, revision := l.Source.Viewer, l.sessions.revision
	if !viewer.TellsSessions || viewer.Role == "" && !viewer.TenantAdmin || !l.readingSessions.begin() {
		return
	}
	read := func(ctx context.Context) (*client.Sessions, error) { return l.API.Sessions(ctx, revision) }
	loop.Run(l.loop, read, func(list *client.Sessions, err error) {
		pause := sessionsGap
		if err != nil {
			l.loseSessions(client.Explain(err))
			pause = afterFailedWait
		} else if list.Revision != revision {
			l.applySessions(list)
		}
		l.loop.After(pause, func() {
			l.readingSessions.running = false
			if err != nil || l.readingSessions.again {
				l.followSessions()
			}
		})
	})
}

func (l *Live) applySessions(list *client.Sessions) {
	var event Event
	for _, session := range list.Items {
		before := client.FindSession(l.sessions.items, session.Agent, session.ID)
		switch {
		case !l.sessions.Done:
		case session.FinishedAt.After(before.FinishedAt):
			event.Finished++
		case session.State == client.SessionWaiting && before.State != client.SessionWaiting:
			event.Prompting = append(event.Prompting, session)
		}
	}
	l.Source.Sessions = list.Items
	l.sessions = SessionsRead{Done: true, Cut: list.Cut, revision: list.Revision, items: list.Items}
	l.tell(event)
}

// loseSessions keeps the sessions and their words, but claims no state for them.
func (l *Live) loseSessions(problem string) {
	l.sessions.Problem, l.sessions.revision = problem, ""
	l.Source.Sessions = slices.Clone(l.sessions.items)
	for i, session := range l.Source.Sessions {
		if session.State != client.SessionGone {
			l.Source.Sessions[i].State, l.Source.Sessions[i].Note = client.SessionUnknown, "It could not be read again."
		}
	}
	l.tell(Event{})
}
