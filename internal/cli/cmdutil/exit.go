// Package cmdutil holds what the commands share: exit codes, common flags, logins, the embedded runtime, and printing.
package cmdutil

import (
	"errors"
	"fmt"

	"signoff/client"
	"signoff/internal/agent"
)

// Exit codes.
const (
	ExitDone     = 0
	ExitFailed   = 1
	ExitMisuse   = 2
	ExitNotKnown = 3
)

// ExitError ends the program with a code. Without a cause it prints nothing more.
type ExitError struct {
	Code  int
	Cause error
}

func (e *ExitError) Error() string {
	if e.Cause == nil {
		return ""
	}
	return e.Cause.Error()
}

func (e *ExitError) Unwrap() error { return e.Cause }

// ExitWith ends a command that has already said what happened.
func ExitWith(code int) error {
	if code == ExitDone {
		return nil
	}
	return &ExitError{Code: code}
}

// Misuse is a mistake in the command line.
func Misuse(format string, args ...any) error {
	return &ExitError{Code: ExitMisuse, Cause: fmt.Errorf(format, args...)}
}

// ExitCode is the code with which err ends the program.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Code
	}
	return ExitFailed
}

// Explained words a failed call with its cause and the next step.
func Explained(err error) error {
	if _, isWorded := errors.AsType[*ExitError](err); isWorded || err == nil {
		return err
	}
	return errors.New(client.Explain(err))
}

// AskFailure words an error of the agent side or of the store's rules, and gives it its exit code.
func AskFailure(err error) error {
	code := ExitFailed
	switch {
	case err == nil:
		return nil
	case errors.Is(err, agent.ErrNotKnown):
		code = ExitNotKnown
	case agent.Invalid(err):
		code = ExitMisuse
	}
	return &ExitError{Code: code, Cause: errors.New(agent.Explain(err))}
}
