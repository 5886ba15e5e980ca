// Package loop runs slow work on other goroutines: beside one that owns the state, from a queue, or with a time limit.
package loop

import (
	"context"
	"time"

	"signoff/internal/crash"
)

// Loop hands results back to the goroutine that owns the state.
type Loop struct {
	// Context ends the work that is under way.
	Context context.Context
	// Post runs a function on the owning goroutine. It may block, so that goroutine never calls it.
	Post func(func())
}

// WithStop gives a loop whose work can be ended on its own. Results that come after that are dropped.
func (l Loop) WithStop() (Loop, context.CancelFunc) {
	ctx, stop := context.WithCancel(l.Context)
	post := func(run func()) {
		l.Post(func() {
			if ctx.Err() == nil {
				run()
			}
		})
	}
	return Loop{Context: ctx, Post: post}, stop
}

// Go does work on another goroutine.
func (l Loop) Go(work func(context.Context)) {
	crash.Go(func() { work(l.Context) })
}

// After runs then on the loop, once the time has passed.
func (l Loop) After(wait time.Duration, then func()) {
	time.AfterFunc(wait, func() {
		defer crash.Guard()
		if l.Context.Err() == nil {
			l.Post(then)
		}
	})
}

// Run does work on another goroutine, and hands its result to then on the loop.
func Run[T any](l Loop, work func(context.Context) (T, error), then func(T, error)) {
	l.Go(func(ctx context.Context) {
		result, err := work(ctx)
		l.Post(func() { then(result, err) })
	})
}
