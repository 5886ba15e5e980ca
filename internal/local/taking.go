package local

import (
	"signoff/client"
	"signoff/internal/local/store"
)

func takeApproval(tx *store.Tx, c *call) (*client.Approval, error) {
	return tx.TakeApproval(c.caller, c.id())
}

func giveBack(tx *store.Tx, c *call) (*client.Approval, error) { return tx.GiveBack(c.caller, c.id()) }
