package feed

import (
	"slices"
	"sync"
	"time"
)

const (
	cacheEntries = 128
	cacheBytes   = 8 << 20
	// cacheLife is short, since a run's state moves on.
	cacheLife = 2 * time.Minute
)

// cache keeps the latest few values, within a size. Its zero value is empty.
type cache[T any] struct {
	mu    sync.Mutex
	slots []slot[T]
	bytes int
}

type slot[T any] struct {
	key      string
	value    T
	bytes    int
	storedAt time.Time
}

func (c *cache[T]) get(key string) (value T, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, slot := range slices.Backward(c.slots) {
		if slot.key == key && time.Since(slot.storedAt) < cacheLife {
			return slot.value, true
		}
	}
	return value, false
}

func (c *cache[T]) put(key string, value T, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.slots) > 0 && (len(c.slots) == cacheEntries || c.bytes+bytes > cacheBytes) {
		c.bytes -= c.slots[0].bytes
		c.slots = slices.Delete(c.slots, 0, 1)
	}
	c.slots = append(c.slots, slot[T]{key, value, bytes, time.Now().Round(0)})
	c.bytes += bytes
}

func (c *cache[T]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slots, c.bytes = nil, 0
}
