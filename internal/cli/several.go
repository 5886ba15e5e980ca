package cli

import (
	"context"
	"fmt"
	"net/http/httptrace"
	"sync"
	"time"

	"signoff/client"
)

// stragglerPatience is how long a runtime may stay silent once another one has finished.
const stragglerPatience = 5 * time.Second

var errSilent = fmt.Errorf("it was silent for %v while the others answered. Ask it alone to wait longer",
	stragglerPatience)

// answer is what one runtime gave.
type answer[T any] struct {
	from  *connection
	value T
	err   error
}

// askEach reads from all runtimes at once, and gives their answers in the same order.
// One that has gone silent is given up, so that it does not keep the others' answers from being shown.
func askEach[T any](
	ctx context.Context, all connections, read func(context.Context, *connection) (T, error),
) []answer[T] {
	answers := make([]answer[T], len(all))
	oneFinished := make(chan struct{})
	finish := sync.OnceFunc(func() { close(oneFinished) })
	var reads sync.WaitGroup
	for i, c := range all {
		answers[i] = answer[T]{from: c, err: c.err}
		if c.err != nil {
			continue
		}
		reads.Go(func() {
			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)
			if !c.embedded {
				ctx = watchForSilence(ctx, oneFinished, func() { cancel(errSilent) })
			}
			answers[i].value, answers[i].err = read(ctx, c)
			if answers[i].err == nil {
				finish()
			} else if ctx.Err() != nil {
				answers[i].err = context.Cause(ctx)
			}
		})
	}
	reads.Wait()
	return answers
}

// watchForSilence calls giveUp if, after start, no request under the context that it gives is answered for a while.
func watchForSilence(ctx context.Context, start <-chan struct{}, giveUp func()) context.Context {
	heard := make(chan struct{}, 1)
	go func() {
		var silence <-chan time.Time
		for {
			select {
			case <-start:
				start = nil
			case <-heard:
			case <-silence:
				giveUp()
				return
			case <-ctx.Done():
				return
			}
			if start == nil {
				silence = time.After(stragglerPatience)
			}
		}
	}()
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: func() {
		select {
		case heard <- struct{}{}:
		default:
		}
	}})
}

// failure words what went wrong on one of several runtimes.
func (c *connection) failure(err error) string { return c.Name + ": " + client.Explain(err) }

// label is an id as the commands print it: NAME/ID where there are several runtimes.
func (c *connection) label(id string, several bool) string {
	if !several {
		return id
	}
	return c.Name + "/" + id
}
