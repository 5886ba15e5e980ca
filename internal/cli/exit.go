package cli

import (
	"errors"
	"fmt"
)

// Exit codes.
const (
	exitDone      = 0
	exitFailed    = 1
	exitMisuse    = 2
	exitNotKnown  = 3
	exitRejected  = 4
	exitWithdrawn = 5
)

// exitError ends the program with a code. Without a cause it prints nothing more.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

// exitWith ends a command that has already said what happened.
func exitWith(code int) error {
	if code == exitDone {
		return nil
	}
	return &exitError{code: code}
}

// misuse is a mistake in the command line.
func misuse(format string, args ...any) error {
	return &exitError{code: exitMisuse, cause: fmt.Errorf(format, args...)}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	return exitFailed
}
