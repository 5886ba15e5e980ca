package local

import (
	"cmp"
	"net/http"
	"time"

	"signoff/client"
	"signoff/internal/local/store"
)

func ask(c *call) (reply, error) {
	request, err := decode[client.NewRequest](c)
	if err != nil {
		return reply{}, err
	}
	if outlined := request.Conversation; outlined != nil && len(outlined.Outline) > 0 {
		// This is a read of its own, so that other changes need not wait for it.
		request.Conversation, err = view(c, func(tx *store.Tx, c *call) (*client.Transcript, error) {
			return tx.FillOutline(c.caller.Agent, *outlined)
		})
		if err != nil {
			return reply{}, err
		}
	}
	return write(http.StatusCreated, func(tx *store.Tx, c *call) (*client.Request, error) {
		id, _, err := tx.Ask(c.caller.Agent, request)
		if err != nil {
			return nil, err
		}
		return tx.Deliver(c.caller.Agent, id)
	})(c)
}

func listLacking(tx *store.Tx, c *call, asked client.Digests) (client.Digests, error) {
	lacking, err := tx.Lacking(c.caller.Agent, asked.Digests)
	return client.Digests{Digests: lacking}, err
}

// follow renews the lease, then holds its answer until the request moves on or the wait is over.
func follow(c *call) (reply, error) {
	wait, err := c.requestedWait()
	if err != nil {
		return reply{}, err
	}
	after := c.URL.Query().Get("after")
	var request *client.Request
	var lease time.Duration
	ready := false
	what := &awaited{runID: c.id(), wait: wait}
	err = c.await(what, func() (bool, error) {
		err := c.runtime.Store.View(c.Context(), func(tx *store.Tx) (err error) {
			request, ready, err = tx.Request(c.caller.Agent, c.id())
			if err == nil && lease == 0 {
				lease = tx.Renew(request)
			}
			return err
		})
		if err != nil {
			return false, err
		}
		// A third of the lease leaves room for two lost polls.
		what.wait = min(wait, lease/3)
		after = cmp.Or(after, request.ApprovalID)
		return request.Status.Closed() || request.ApprovalID != after, nil
	})
	if err == nil && !ready {
		return write(http.StatusOK, deliver)(c)
	}
	return replyOK(request, err)
}

func deliver(tx *store.Tx, c *call) (*client.Request, error) {
	return tx.Deliver(c.caller.Agent, c.id())
}

func take(tx *store.Tx, c *call) (*client.Request, error) { return tx.Take(c.caller.Agent, c.id()) }

func cancel(tx *store.Tx, c *call, why client.Leaving) (*client.Request, error) {
	return tx.Leave(c.caller.Agent, c.id(), why)
}

func reportCalls(tx *store.Tx, c *call, reports client.CallReports) (struct{}, error) {
	return struct{}{}, tx.ReportCalls(c.caller.Agent, reports.Calls)
}
