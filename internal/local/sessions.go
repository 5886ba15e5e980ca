package local

import (
	"signoff/client"
	"signoff/internal/local/store"
)

func reportSession(tx *store.Tx, c *call, session client.Session) (struct{}, error) {
	return struct{}{}, tx.ReportSession(c.caller.Agent, session)
}

func listSessions(tx *store.Tx, c *call) (client.Sessions, error) {
	return tx.Sessions(c.caller.ReadsUpTo(), c.URL.Query().Get("after")), nil
}
