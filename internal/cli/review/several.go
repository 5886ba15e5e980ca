package review

import (
	"context"
	"fmt"
	"net/http/httptrace"
	"sync"
	"time"

	"signoff/internal/cli/cmdutil"
	"signoff/internal/loop"
)

// stragglerPatience is how long a runtime may stay silent once another one has finished.
const stragglerPatience = 5 * time.Second

var errSilent = fmt.Errorf("it was silent for %v while the others answered. Ask it alone to wait longer",
	stragglerPatience)

// answer is what one runtime gave.
type answer[T any] struct {
	from  *cmdutil.Connection
	value T
	err   error
}

// askEach reads from all runtimes at once, and gives their answers in the same order.
// One that has gone silent is given up, so that it does not keep the others' answers from being shown.
func askEach[T any](
	ctx context.Context, all cmdutil.Connections, read func(context.Context, *cmdutil.Connection) (T, error),
) []answer[T] {
	answers := make([]answer[T], len(all))
	oneFinished := make(chan struct{})
	finish := sync.OnceFunc(func() { close(oneFinished) })
	var reads sync.WaitGroup
	for i, c := range all {
		answers[i] = answer[T]{from: c, err: c.Err}
		if c.Err != nil {
			continue
		}
		reads.Go(func() {
			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)
			if !c.Embedded {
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
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: func() { loop.Signal(heard) }})
}
