package local

import (
	"signoff/client"
	"signoff/internal/local/store"
)

// withRules reads the rules file before an endpoint that depends on it, so that an edit applies at once.
func withRules(answer endpoint) endpoint {
	return func(c *call) (reply, error) {
		c.runtime.Store.LoadRules()
		return answer(c)
	}
}

func askRules(tx *store.Tx, c *call, request client.NewRequest) (client.Ruling, error) {
	ruled, err := tx.AskRules(c.caller.Agent, request)
	return client.Ruling{Request: ruled}, err
}

func screen(tx *store.Tx, c *call, screening client.Screening) (client.Restrictions, error) {
	return tx.Screen(c.caller.Agent, screening)
}

func approveWith(tx *store.Tx, c *call, with client.Approving) (*client.Completion, error) {
	return tx.DecideWith(c.caller, c.id(), client.Approve, with)
}

func listStanding(tx *store.Tx, c *call) (client.Page[client.Standing], error) {
	return paginate(c, append(tx.Standing(c.caller.ReadsUpTo()), tx.AddedRules(c.caller)...))
}
