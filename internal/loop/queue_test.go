package loop_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/internal/loop"
)

func TestAQueueKeepsItsOrderAndItsLimitAndGivesUpStuckWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue *loop.Queue[int]
		var taken [][]int
		queue = loop.NewQueue[int](3, func(ctx context.Context) {
			taken = append(taken, queue.Take(2))
			<-ctx.Done()
		})
		assert.True(t, queue.Add(1))
		synctest.Wait()
		assert.True(t, queue.Add(2, 3, 4))
		assert.False(t, queue.Add(5))

		start := time.Now()
		queue.Close(time.Minute)
		assert.Equal(t, time.Minute, time.Since(start))
		assert.Equal(t, [][]int{{1}, {2, 3}, {4}}, taken)
	})
}
