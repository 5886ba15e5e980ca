package agent

import (
	"context"
	"errors"
	"os"
	"time"

	"signoff/internal/loop"
)

// ErrParentGone is why a wait ended whose answer nobody is left to act on.
var ErrParentGone = errors.New("the program that asked has gone")

// parentInterval is how long a request outlives the program that asked. An answer is checked afresh, in Take.
const parentInterval = time.Second

// parentKey holds a func that looks for the parent now, and ends the context if it has gone.
type parentKey struct{}

// WhileParentLives ends the context once the process that started this one has gone.
// It is for a front that answers by exiting, which then nobody would see.
func WhileParentLives(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, end := context.WithCancelCause(ctx)
	parent := os.Getppid()
	check := func() {
		if os.Getppid() != parent {
			end(ErrParentGone)
		}
	}
	go func() {
		for loop.Sleep(ctx, parentInterval) {
			check()
		}
	}()
	return context.WithValue(ctx, parentKey{}, check), func() { end(nil) }
}

// gone says why nobody waits for an answer any more, or gives nil.
func gone(ctx context.Context) error {
	if check, watched := ctx.Value(parentKey{}).(func()); watched {
		check()
	}
	return context.Cause(ctx)
}
