package local

import (
	"net/http"
	"strconv"
	"time"

	"signoff/client"
	"signoff/internal/local/store"
)

// maxFollowWait keeps a long poll under the idle limits of the usual proxies.
const maxFollowWait = 25 * time.Second

func ask(c *call) (reply, error) {
	request, err := decode[client.NewRequest](c)
	if err != nil {
		return reply{}, err
	}
	var notice *client.Notice
	answer, err := write(http.StatusCreated, func(tx *store.Tx, c *call) (*client.Request, error) {
		id, opened, err := tx.Ask(c.caller.Agent, request)
		if err != nil {
			return nil, err
		}
		if opened != nil {
			project, err := tx.EnsureProject(opened.ProjectID)
			if err != nil {
				return nil, err
			}
			notice = &client.Notice{ApprovalID: opened.ID, Question: request.Question, Agent: c.caller.Agent, Project: project.Name, Role: opened.RequiredRole}
		}
		return tx.Request(c.caller.Agent, id)
	})(c)
	if err == nil && notice != nil && c.runtime.onRequest != nil {
		if request.Call != nil {
			notice.Tool = request.Call.Tool
		}
		c.runtime.onRequest(*notice)
	}
	return answer, err
}

// follow renews the lease, then holds its answer until the request moves on or the wait is over.
func follow(c *call) (reply, error) {
	query := c.URL.Query()
	waitMs, err := strconv.ParseUint("0"+query.Get("waitMs"), 10, 32)
	if err != nil {
		return reply{}, store.BadInput("waitMs must be a number of milliseconds")
	}
	var request *client.Request
	var lease time.Duration
	var changed <-chan struct{}
	stop := func() {}
	defer func() { stop() }()
	err = c.runtime.Store.Update(c.Context(), func(tx *store.Tx) (err error) {
		changed, stop = c.runtime.Store.Watch(tx, c.id())
		request, lease, err = tx.Renew(c.caller.Agent, c.id())
		return err
	})
	if err != nil {
		return reply{}, err
	}
	if after := query.Get("after"); request.Status.Closed() || after != "" && after != request.ApprovalID {
		return replyWith(http.StatusOK, request)
	}
	select {
	case <-changed:
	// A third of the lease leaves room for two lost polls.
	case <-time.After(min(time.Duration(waitMs)*time.Millisecond, maxFollowWait, lease/3)):
	case <-c.Context().Done():
	case <-c.runtime.draining:
	}
	return read(func(tx *store.Tx, c *call) (*client.Request, error) { return tx.Request(c.caller.Agent, c.id()) })(c)
}

func cancel(tx *store.Tx, c *call) (*client.Request, error) { return tx.Cancel(c.caller.Agent, c.id()) }

func reportCalls(tx *store.Tx, c *call) (struct{}, error) {
	reports, err := decode[client.CallReports](c)
	if err == nil {
		err = tx.ReportCalls(c.caller.Agent, reports.Calls)
	}
	return struct{}{}, err
}
