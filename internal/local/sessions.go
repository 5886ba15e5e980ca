package local

import (
	"net/http"

	"signoff/client"
	"signoff/internal/local/store"
)

func reportSession(tx *store.Tx, c *call, session client.Session) (struct{}, error) {
	return struct{}{}, tx.ReportSession(c.caller.Agent, session)
}

// awaitSessions holds its answer until the list differs from the caller's or the wait is over.
func awaitSessions(c *call) (reply, error) {
	wait, err := c.requestedWait()
	if err != nil {
		return reply{}, err
	}
	known := c.URL.Query().Get("after")
	var list client.Sessions
	err = c.await(&awaited{runID: store.AnyRun, wait: wait}, func() (done bool, err error) {
		list, err = view(c, func(tx *store.Tx, c *call) (client.Sessions, error) {
			// The token or the roster may have changed during the wait.
			err := c.authorize(tx)
			return tx.Sessions(c.caller.ReadsUpTo(), known), err
		})
		return list.Revision != known, err
	})
	if err != nil {
		return reply{}, err
	}
	return replyWith(http.StatusOK, list)
}
