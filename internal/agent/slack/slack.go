// Package slack tells a channel of new requests through an incoming webhook. It never makes anyone wait.
package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"signoff/client"
	"signoff/internal/loop"
)

const (
	backlog     = 10_000
	attempts    = 3
	postTimeout = 10 * time.Second
	// pace is Slack's limit for a webhook. What comes meanwhile is folded into one digest.
	pace         = time.Second
	longestPause = time.Hour
	// cleanPatience is how long a process that ends waits to take its entries out of the spool.
	cleanPatience = 100 * time.Millisecond
)

var errTooMany = errors.New("too many messages are waiting")

// Notifier posts in the background.
type Notifier struct {
	webhook, inboxCommand string
	log                   func(string)
	http                  *http.Client
	notices               *loop.Queue[client.Notice]
	// spooled is the approvals that this notifier has put into the spool, and not yet seen leave it.
	spooled map[string]bool
}

// Start makes a notifier. log hears of each message that was lost, but never of the webhook, which is a secret.
func Start(webhook, inboxCommand string, log func(string)) *Notifier {
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	n := &Notifier{
		webhook: webhook, inboxCommand: inboxCommand, log: log, spooled: map[string]bool{},
		http: &http.Client{Timeout: postTimeout, CheckRedirect: noRedirect},
	}
	n.notices = loop.NewQueue[client.Notice](backlog, n.deliver)
	return n
}

// Notify queues a message and returns at once.
func (n *Notifier) Notify(notice client.Notice) {
	if !n.notices.Add(notice) {
		n.lost(notice.ApprovalID, errTooMany)
	}
}

// Close gives the queued messages up to patience to leave, and logs each that did not.
func (n *Notifier) Close(patience time.Duration) { n.notices.Close(patience) }

// deliver returns once the first notice, and whatever has come since, has been posted by any process, or given up.
func (n *Notifier) deliver(ctx context.Context) {
	fresh := n.takeQueued(1)
	for len(n.spooled) > 0 {
		var wait time.Duration
		err := withSpool(ctx, n.webhook, func(s *spool) {
			s.Entries = slices.Concat(s.Entries, fresh, n.takeQueued(backlog-len(s.Entries)))
			fresh = nil
			wait = n.postIfDue(ctx, s)
		})
		if err == nil && len(n.spooled) > 0 {
			loop.Sleep(ctx, wait)
		}
		if cause := cmp.Or(err, ctx.Err()); cause != nil {
			n.giveUp(ctx, cause)
		}
	}
}

func (n *Notifier) takeQueued(most int) []entry {
	var entries []entry
	for _, notice := range n.notices.Take(most) {
		n.spooled[notice.ApprovalID] = true
		entries = append(entries, entryOf(notice, n.inboxCommand))
	}
	return entries
}

// postIfDue posts the whole spool as one message, and returns the time until the next may go.
func (n *Notifier) postIfDue(ctx context.Context, s *spool) time.Duration {
	wait := time.Until(s.NotBefore)
	// A pause that is longer than any can only come of a clock that was set back.
	if len(s.Entries) > 0 && (wait <= 0 || wait > longestPause) {
		wait = n.postAll(ctx, s)
		s.NotBefore = time.Now().Add(wait)
	}
	left := map[string]bool{}
	for _, e := range s.Entries {
		if n.spooled[e.ApprovalID] {
			left[e.ApprovalID] = true
		}
	}
	n.spooled = left
	return wait
}

func (n *Notifier) postAll(ctx context.Context, s *spool) (pause time.Duration) {
	status, pause, err := n.post(ctx, message(s.Entries))
	if status == http.StatusTooManyRequests || err != nil && ctx.Err() != nil {
		return pause
	}
	s.Failures++
	mayPass := status == 0 || status >= http.StatusInternalServerError
	if mayPass && s.Failures < attempts {
		return pause
	}
	if err != nil {
		for _, e := range s.Entries {
			n.lost(e.ApprovalID, err)
		}
	}
	s.Entries = nil
	s.Failures = 0
	return pause
}

// giveUp also takes this process's entries out of the spool, where another would post them when nothing waits.
func (n *Notifier) giveUp(ctx context.Context, cause error) {
	n.takeQueued(backlog)
	if len(n.spooled) == 0 {
		return
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cleanPatience)
	defer stop()
	// At worst the channel hears of a request late.
	_ = withSpool(ctx, n.webhook, func(s *spool) {
		s.Entries = slices.DeleteFunc(s.Entries, func(e entry) bool { return n.spooled[e.ApprovalID] })
	})
	for id := range n.spooled {
		n.lost(id, cause)
	}
	clear(n.spooled)
}

func (n *Notifier) lost(approvalID string, err error) {
	err = client.WithoutURL(err)
	n.log(fmt.Sprintf("Slack may not have heard of approval %s: %v. The request itself is not affected.", approvalID, err))
}

// post gives the status, or 0 if there was no answer, and the pause that must follow.
func (n *Notifier) post(ctx context.Context, body []byte) (status int, pause time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.webhook, bytes.NewReader(body))
	if err != nil {
		return 0, pace, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := n.http.Do(request)
	if err != nil {
		return 0, pace, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4096) // only so that the connection can be used again
	status = response.StatusCode
	if status/100 == 2 {
		return status, pace, nil
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // without one, the usual pace
	pause = min(max(time.Duration(seconds)*time.Second, pace), longestPause)
	return status, pause, fmt.Errorf("the webhook answered %d %s", status, http.StatusText(status))
}
