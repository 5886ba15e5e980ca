package loop

import (
	"context"
	"sync"
	"time"

	"signoff/internal/crash"
)

// Sleep waits, unless ctx ends first. It reports whether ctx is still live.
func Sleep(ctx context.Context, length time.Duration) bool {
	WaitFor(ctx.Done(), length)
	return ctx.Err() == nil
}

// WaitFor returns when done is closed or signalled, or when patience has run out.
func WaitFor(done <-chan struct{}, patience time.Duration) {
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// Within runs work that may be stuck for good, and leaves it behind when patience has run out.
func Within(patience time.Duration, work func()) {
	done := make(chan struct{})
	crash.Go(func() {
		defer close(done)
		work()
	})
	WaitFor(done, patience)
}

// Await runs work that cannot be interrupted. A grace after ctx has ended, it leaves that behind and gives the cause.
func Await(ctx context.Context, grace time.Duration, work func() error) error {
	done := make(chan error, 1)
	crash.Go(func() { done <- work() })
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		return context.Cause(ctx)
	}
}

// Signal wakes the reader of a channel with room for one, and never blocks.
func Signal(wakeUp chan<- struct{}) {
	select {
	case wakeUp <- struct{}{}:
	default:
	}
}

// Start runs work in the background. stop ends its context, and waits for it to return.
func Start(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(crash.Guarded(func() { work(ctx) }))
	return func() {
		cancel()
		working.Wait()
	}
}
