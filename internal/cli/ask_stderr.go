package cli

import (
	"bytes"
	"io"
	"time"
)

const (
	// lossyBacklog is how many writes wait for a stream that is not being read, before later ones are dropped.
	lossyBacklog  = 1024
	flushPatience = time.Second
)

// lossyWriter never blocks. Many programs start an agent's tools with a pipe for stderr and never read it,
// and a full pipe must not hold up an approved call.
type lossyWriter struct{ queue chan func(io.Writer) }

func newLossyWriter(out io.Writer) lossyWriter {
	w := lossyWriter{queue: make(chan func(io.Writer), lossyBacklog)}
	go func() {
		for write := range w.queue {
			write(out)
		}
	}()
	return w
}

func (w lossyWriter) Write(text []byte) (int, error) {
	kept := bytes.Clone(text)
	select {
	case w.queue <- func(out io.Writer) { _, _ = out.Write(kept) }:
	default:
	}
	return len(text), nil
}

// flush gives what is queued a moment to be written.
func (w lossyWriter) flush() {
	flushed := make(chan struct{})
	limit := time.After(flushPatience)
	select {
	case w.queue <- func(io.Writer) { close(flushed) }:
	case <-limit:
		return
	}
	select {
	case <-flushed:
	case <-limit:
	}
}
