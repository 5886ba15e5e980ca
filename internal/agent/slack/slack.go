// Package slack tells a channel of new requests through an incoming webhook. It never makes anyone wait.
package slack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"signoff/client"
)

const (
	backlog      = 1000
	attempts     = 3
	postTimeout  = 10 * time.Second
	longestPause = time.Minute
)

// Notifier posts one message at a time, in the background.
type Notifier struct {
	webhook, inboxCommand string
	log                   func(string)
	http                  *http.Client
	notices               chan client.Notice
	stop                  context.CancelFunc
	closing, done         chan struct{}
}

// Start makes a notifier. log hears of each message that was lost, but never of the webhook, which is a secret.
func Start(ctx context.Context, webhook, inboxCommand string, log func(string)) *Notifier {
	n := &Notifier{
		webhook: webhook, inboxCommand: inboxCommand, log: log,
		notices: make(chan client.Notice, backlog), closing: make(chan struct{}), done: make(chan struct{}),
		http: &http.Client{Timeout: postTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	ctx, n.stop = context.WithCancel(context.WithoutCancel(ctx))
	go n.run(ctx)
	return n
}

// Notify queues a message and returns at once.
func (n *Notifier) Notify(notice client.Notice) {
	select {
	case n.notices <- notice:
	default:
		n.lost(notice, errors.New("too many messages are waiting"))
	}
}

// Close gives the queued messages up to patience to leave, and logs each that did not.
func (n *Notifier) Close(patience time.Duration) {
	close(n.closing)
	defer n.stop()
	defer time.AfterFunc(patience, n.stop).Stop()
	<-n.done
}

func (n *Notifier) run(ctx context.Context) {
	defer close(n.done)
	for {
		select {
		case notice := <-n.notices:
			if err := n.deliver(ctx, notice); err != nil {
				n.lost(notice, err)
			}
		case <-n.closing:
			if len(n.notices) == 0 {
				return
			}
		}
	}
}

func (n *Notifier) lost(notice client.Notice, err error) {
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	n.log(fmt.Sprintf("Slack may not have heard of approval %s: %v. The request itself is not affected.", notice.ApprovalID, err))
}

func (n *Notifier) deliver(ctx context.Context, notice client.Notice) error {
	body := message(notice, n.inboxCommand)
	for attempt := 1; ; attempt++ {
		retryAfter, err := n.post(ctx, body)
		if retryAfter == 0 || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(retryAfter):
		}
	}
}

// post gives a pause if the message is worth sending again.
func (n *Notifier) post(ctx context.Context, body []byte) (retryAfter time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.webhook, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := n.http.Do(request)
	if err != nil {
		return time.Second, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4096) // only so that the connection can be used again
	if response.StatusCode/100 == 2 {
		return 0, nil
	}
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // without one, a second
		retryAfter = min(max(time.Duration(seconds)*time.Second, time.Second), longestPause)
	}
	return retryAfter, fmt.Errorf("the webhook answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}
