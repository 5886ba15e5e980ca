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

func askRules(tx *store.Tx, c *call) (ruling client.Ruling, err error) {
	request, err := decodeStrictly[client.NewRequest](c)
	if err != nil {
		return ruling, err
	}
	ruling.Request, err = tx.AskRules(c.caller.Agent, request)
	return ruling, err
}

func screen(tx *store.Tx, c *call) (client.Restrictions, error) {
	screening, err := decodeStrictly[client.Screening](c)
	if err != nil {
		return client.Restrictions{}, err
	}
	return tx.Screen(c.caller.Agent, screening)
}

func approveWith(tx *store.Tx, c *call) (*client.Completion, error) {
	with, err := decodeStrictly[client.Approving](c)
	if err != nil {
		return nil, err
	}
	return tx.DecideWith(c.caller, c.id(), client.Approve, with)
}

func listStandingOffers(tx *store.Tx, c *call) (*client.StandingOffers, error) {
	return tx.StandingOffers(c.caller, c.id())
}

func listStanding(tx *store.Tx, c *call) (client.Page[client.Standing], error) {
	return paginate(c, tx.Standing(c.caller.ReadsUpTo()))
}

func revokeStanding(tx *store.Tx, c *call) (*client.Standing, error) {
	return tx.RevokeStanding(c.caller, c.id())
}
