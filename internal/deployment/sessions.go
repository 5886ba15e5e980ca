package deployment

import (
	"context"
	"time"

	"signoff/client"
	"signoff/internal/loop"
)

// sessionsGap merges a burst of changes to sessions into a few reads.
const sessionsGap = 200 * time.Millisecond

// followSessions brings Source.Sessions up to date, on a runtime that has such. It follows each poll,
// since a change to a session ends the wait for changes as one to an approval does.
func (l *Live) followSessions() {
	viewer, revision := l.Source.Viewer, l.Source.Sessions.Revision
	if !viewer.TellsSessions || viewer.Role == "" && !viewer.TenantAdmin || !l.readingSessions.begin() {
		return
	}
	read := func(ctx context.Context) (*client.Sessions, error) { return l.API.Sessions(ctx, revision) }
	loop.Run(l.loop, read, func(list *client.Sessions, err error) {
		pause := sessionsGap
		l.Source.SessionsProblem = ""
		if err != nil {
			l.Source.SessionsProblem, pause = client.Explain(err), afterFailedWait
		} else if list.Revision != revision {
			l.Source.Sessions = *list
		}
		l.tell(Event{SessionsRead: true})
		l.loop.After(pause, func() {
			l.readingSessions.running = false
			if err != nil || l.readingSessions.again {
				l.followSessions()
			}
		})
	})
}
