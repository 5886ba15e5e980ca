// Package crash gives the terminal back before a panic ends the process.
// Go has no hook for a panic on just any goroutine, so each goroutine defers Guard.
package crash

import "sync/atomic"

var cleanup atomic.Pointer[func()]

// OnPanic sets what Guard runs first. nil clears it.
func OnPanic(run func()) { cleanup.Store(&run) }

// Guard must be deferred directly. It lets the panic go on, with its trace, once the clean-up has run.
func Guard() {
	cause := recover()
	if cause == nil {
		return
	}
	if run := cleanup.Load(); run != nil && *run != nil {
		(*run)()
	}
	panic(cause)
}

// Guarded wraps a function that is handed to another goroutine.
func Guarded(run func()) func() {
	return func() {
		defer Guard()
		run()
	}
}

// Go starts a guarded goroutine.
func Go(run func()) {
	go func() {
		defer Guard()
		run()
	}()
}
