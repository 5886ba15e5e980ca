package ask

import (
	"io"
	"sync"
	"time"
)

const (
	// lossyBacklog is how many bytes wait for a stream that is not being read, before later ones are dropped.
	lossyBacklog  = 4 << 20
	flushPatience = time.Second
)

// lossyWriter never blocks. Many programs start an agent's tools with a pipe for stderr and never read it,
// and a full pipe must not hold up an approved call.
type lossyWriter struct {
	out     io.Writer
	mu      sync.Mutex
	backlog []byte
	// drained is closed once the backlog has been written. It is nil while there is none.
	drained chan struct{}
}

func (w *lossyWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.backlog) < lossyBacklog {
		w.backlog = append(w.backlog, text...)
	}
	if w.drained == nil {
		w.drained = make(chan struct{})
		go w.drain()
	}
	return len(text), nil
}

func (w *lossyWriter) drain() {
	for text := w.next(); len(text) > 0; text = w.next() {
		_, _ = w.out.Write(text) // there is nowhere left to say so
	}
}

func (w *lossyWriter) next() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := w.backlog
	w.backlog = nil
	if len(text) == 0 {
		close(w.drained)
		w.drained = nil
	}
	return text
}

// flush gives the backlog a moment to be written.
func (w *lossyWriter) flush() {
	w.mu.Lock()
	drained := w.drained
	w.mu.Unlock()
	if drained == nil {
		return
	}
	select {
	case <-drained:
	case <-time.After(flushPatience):
	}
}
