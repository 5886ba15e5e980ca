package loop

import (
	"runtime"
	"sync"

	"signoff/internal/crash"
)

// Map converts each item of a long list, on every core.
func Map[T, R any](items []T, convert func(T) R) []R {
	results := make([]R, len(items))
	workers := min(runtime.GOMAXPROCS(0), len(items))
	var working sync.WaitGroup
	for first := range workers {
		working.Go(crash.Guarded(func() {
			for i := first; i < len(items); i += workers {
				results[i] = convert(items[i])
			}
		}))
	}
	working.Wait()
	return results
}
