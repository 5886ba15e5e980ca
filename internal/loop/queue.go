package loop

import (
	"context"
	"slices"
	"sync"
	"time"

	"signoff/internal/crash"
)

// Queue holds items for work in the background, so that whoever adds one never waits.
type Queue[T any] struct {
	limit  int
	work   func()
	giveUp context.CancelFunc

	mu    sync.Mutex
	items []T
	// idle is open while the work goes on.
	idle chan struct{}
}

// NewQueue makes a queue. For as long as items wait, one goroutine calls work, which must Take some.
func NewQueue[T any](limit int, work func(context.Context)) *Queue[T] {
	ctx, giveUp := context.WithCancel(context.Background())
	return &Queue[T]{limit: limit, work: func() { work(ctx) }, giveUp: giveUp}
}

// Add refuses items once the limit is reached.
func (q *Queue[T]) Add(items ...T) (added bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.items) >= q.limit {
		return false
	}
	q.items = append(q.items, items...)
	if q.idle == nil {
		q.idle = make(chan struct{})
		crash.Go(q.run)
	}
	return true
}

func (q *Queue[T]) run() {
	for !q.finished() {
		q.work()
	}
}

func (q *Queue[T]) finished() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.items) > 0 {
		return false
	}
	close(q.idle)
	q.idle = nil
	return true
}

// Take removes the oldest items, and gives them.
func (q *Queue[T]) Take(most int) []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := slices.Clone(q.items[:min(max(most, 0), len(q.items))])
	clear(q.items[:len(taken)])
	q.items = q.items[len(taken):]
	return taken
}

// Len counts the items that have not been taken.
func (q *Queue[T]) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items)
}

// Flush returns once the work is done.
func (q *Queue[T]) Flush() {
	q.mu.Lock()
	idle := q.idle
	q.mu.Unlock()
	if idle != nil {
		<-idle
	}
}

// Close is Flush, but ends the work's context once patience has run out.
func (q *Queue[T]) Close(patience time.Duration) {
	defer q.giveUp()
	defer time.AfterFunc(patience, crash.Guarded(q.giveUp)).Stop()
	q.Flush()
}
