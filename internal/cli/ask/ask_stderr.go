package ask

import (
	"context"
	"io"
	"time"

	"signoff/internal/loop"
)

const (
	// lossyBacklog is how many bytes wait for a stream that is not being read, before later ones are dropped.
	lossyBacklog  = 4 << 20
	flushPatience = time.Second
)

// lossyWriter never blocks. Many programs start an agent's tools with a pipe for stderr and never read it,
// and a full pipe must not hold up an approved call.
type lossyWriter struct{ backlog *loop.Queue[byte] }

func newLossyWriter(out io.Writer) *lossyWriter {
	w := &lossyWriter{}
	w.backlog = loop.NewQueue[byte](lossyBacklog, func(context.Context) {
		_, _ = out.Write(w.backlog.Take(w.backlog.Len())) // there is nowhere left to say so
	})
	return w
}

func (w *lossyWriter) Write(text []byte) (int, error) {
	w.backlog.Add(text...)
	return len(text), nil
}

// flush gives the backlog a moment to be written.
func (w *lossyWriter) flush() { loop.Within(flushPatience, w.backlog.Flush) }
