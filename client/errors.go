package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"signoff/internal/safetext"
)

// Error codes that callers act on.
const (
	CodeBadInput           = "bad-input"
	CodePermissionDenied   = "permission-denied"
	CodeRateLimited        = "rate-limit-exceeded"
	CodeApprovalNotFound   = "approval-not-found"
	CodeApprovalTerminal   = "approval-terminal"
	CodeAlreadyDecided     = "approval-already-decided"
	CodeRunAlreadyTerminal = "run-already-terminal"
	CodeSeparateApprover   = "separate-approver-required"
	CodeInvalidTransition  = "invalid-transition"
)

// ErrTooLarge is an answer past MaxResponseBytes.
var ErrTooLarge = fmt.Errorf("the answer is larger than the %d MiB that signoff reads", MaxResponseBytes>>20)

// Error is an answer other than the one asked for. Without a Code it did not come from the API,
// but from a proxy or some other server. Message is remote text.
type Error struct {
	Status     int             `json:"-"`
	Code       string          `json:"code"`
	Message    string          `json:"message"`
	Details    json.RawMessage `json:"details,omitempty"`
	RequestID  string          `json:"requestId"`
	RetryAfter time.Duration   `json:"-"`
}

func (e *Error) Error() string {
	marks := cmp.Or(e.Code, "HTTP "+strconv.Itoa(e.Status))
	if e.RequestID != "" {
		marks += ", request " + e.RequestID
	}
	return fmt.Sprintf("%s (%s)", strings.TrimSuffix(cmp.Or(e.Message, http.StatusText(e.Status)), "."), marks)
}

// AsError returns the answer in err's chain, or a zero Error if there is none.
func AsError(err error) *Error {
	if answer, ok := errors.AsType[*Error](err); ok {
		return answer
	}
	return &Error{}
}

// NetworkError is a request that got no whole answer.
type NetworkError struct {
	Err error
	// NeverLeft is true only when the request provably was not sent.
	NeverLeft bool

	// secret is hidden in the message: net/http quotes a status line or a header that it cannot parse.
	secret secret
}

func (e *NetworkError) Error() string {
	if errors.Is(e.Err, context.DeadlineExceeded) {
		return "no answer in time"
	}
	return clipMessage(e.secret.hideIn(WithoutURL(e.Err).Error()))
}

// WithoutURL takes off the address, which may hold a secret, that net/http puts before a failure's cause.
func WithoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func (e *NetworkError) Unwrap() error { return e.Err }

// NeverLeft reports whether err proves that its request was not sent.
func NeverLeft(err error) bool {
	failure, ok := errors.AsType[*NetworkError](err)
	return ok && failure.NeverLeft
}

func notTheAPI(status int, what string) *Error {
	return &Error{Status: status, Message: "the answer was " + what}
}

func describeBody(body []byte) string {
	body = bytes.TrimSpace(body)
	switch {
	case len(body) == 0:
		return "empty"
	case body[0] == '<':
		return "an HTML page"
	case json.Valid(body):
		return "JSON of another shape"
	}
	return "not JSON"
}

// clipMessage keeps a runaway error message from filling screens and the journal.
func clipMessage(text string) string { return safetext.Clip(text, 600) }

func parseError(response *http.Response, body []byte, token secret) *Error {
	// Early runtimes sent a 403 bare, outside the envelope.
	var shapes struct {
		Error
		Enveloped *Error `json:"error"`
	}
	_ = json.Unmarshal(body, &shapes) // any other body leaves the code empty
	answer := cmp.Or(shapes.Enveloped, &shapes.Error)
	switch {
	case response.StatusCode/100 == 3:
		answer = notTheAPI(0, "a redirect to "+cmp.Or(response.Header.Get("Location"), "nowhere"))
	case answer.Code != "":
	case response.StatusCode >= http.StatusInternalServerError:
		// A gateway's status says more than its page does.
		answer = &Error{}
	default:
		answer = notTheAPI(0, describeBody(body))
	}
	answer.Status = response.StatusCode
	answer.RequestID = cmp.Or(answer.RequestID, response.Header.Get("X-Request-Id"))
	answer.Details = token.hide(answer.Details)
	for _, text := range []*string{&answer.Code, &answer.Message, &answer.RequestID} {
		*text = clipMessage(token.hideIn(*text))
	}
	return answer
}

// retryAfter reads the header, which holds seconds or a time by the runtime's clock.
func retryAfter(response *http.Response, runtimeNow time.Time) time.Duration {
	header := response.Header.Get("Retry-After")
	var wait time.Duration
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		wait = at.Sub(runtimeNow)
	} else if response.StatusCode != http.StatusTooManyRequests {
		return 0
	}
	return min(max(wait, time.Second), time.Hour)
}
