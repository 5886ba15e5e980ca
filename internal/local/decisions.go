package local

import (
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/local/store"
)

const (
	// takeWait is how long the answer to a decision waits to say that the asker has taken it.
	takeWait = time.Second
	// shortTakeWait keeps a batch for an agent that is gone from taking a second for each request.
	shortTakeWait = 50 * time.Millisecond
	// absenceMemory is how long an agent that did not take an answer gets only the short wait.
	absenceMemory = 10 * time.Second
)

// decision makes an endpoint of a decision. Its answer says that the run goes on only if the asker took the decision.
func decision(decide operation[*client.Completion]) endpoint {
	return func(c *call) (reply, error) {
		release := c.runtime.Store.DeferDeadline(c.id())
		answer, err := write(http.StatusOK, decide)(c)
		release()
		if err != nil {
			return answer, err
		}
		var done client.Completion
		if err := json.Unmarshal(answer.body, &done); err != nil {
			return answer, err
		}
		if done.Approval.Extras.Delivery != client.DeliveryAwaited {
			return answer, nil
		}
		c.awaitTake(&done.Approval)
		if done.Approval.Extras.Delivery == client.DeliveryTaken {
			done.WaitpointResolved = true
			done.Resume = &client.Resume{Kind: "ok"}
		}
		answer.body, err = jsonvalue.Encode(done)
		return answer, err
	}
}

// awaitTake brings an approval's delivery up to date, once that has moved on or has had its time.
func (c *call) awaitTake(approval *client.Approval) {
	absent := &c.runtime.absent
	wait := takeWait
	if absent.lately(approval.RequestedBy) {
		wait = shortTakeWait
	}
	// The decision is recorded. If it cannot be read back, "awaited" is still all that is known.
	_ = c.await(&awaited{runID: approval.Provenance.RunID, wait: wait}, func() (bool, error) {
		current, err := view(c, getApproval)
		if err == nil {
			approval.Extras = current.Extras
		}
		return approval.Extras.Delivery != client.DeliveryAwaited, err
	})
	absent.note(approval.RequestedBy, approval.Extras.Delivery == client.DeliveryAwaited)
}

// absences remembers when each agent last left an answer untaken.
type absences struct {
	mu    sync.Mutex
	since map[string]time.Time
}

func (a *absences) lately(agent string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return time.Since(a.since[agent]) < absenceMemory
}

func (a *absences) note(agent string, absent bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case !absent:
		delete(a.since, agent)
	case time.Since(a.since[agent]) >= absenceMemory:
		a.since[agent] = time.Now()
	}
}

func complete(tx *store.Tx, c *call) (*client.Completion, error) {
	// Raw fields tell null from absent.
	body, err := decode[struct {
		Verdict   client.Verdict  `json:"decision"`
		Rationale json.RawMessage `json:"rationale"`
		Value     json.RawMessage `json:"value"`
		Review    *client.Review  `json:"signoffReview"`
	}](c)
	if err != nil {
		return nil, err
	}
	var rationale string
	if body.Rationale != nil {
		err := json.Unmarshal(body.Rationale, &rationale)
		if err != nil || body.Rationale[0] != '"' {
			return nil, store.BadInput("rationale must be a string, or left out")
		}
	}
	if body.Value != nil {
		return nil, store.BadInput("value must be left out: a run here resumes with the decision and its rationale only")
	}
	return tx.DecideWith(c.caller, c.id(), body.Verdict, client.Approving{Rationale: rationale, Review: body.Review})
}
