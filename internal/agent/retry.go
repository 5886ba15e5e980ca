package agent

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"time"

	"signoff/client"
)

const retryPause = 250 * time.Millisecond

// runtimeAway reports whether the same call may work in a moment.
// It is narrower than client.Transient: an asker that is refused must hear so at once.
func runtimeAway(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreachable := errors.AsType[*client.NetworkError](err)
	status := client.AsError(err).Status
	return unreachable && !untrusted || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// mayHaveArrived reports whether a call could have had its effect in spite of err.
// A gateway that answers 502 may well have passed it on.
func mayHaveArrived(err error) bool {
	return !TurnedAway(client.AsError(err).Status) && !client.NeverLeft(err)
}

// causeOf gives the earlier try's failure where the latest was only cut short, so that a full disk is not
// reported as a time-out. It never makes a call that may have arrived look like one that did not.
func causeOf(latest, earlier error) error {
	cutShort := errors.Is(latest, context.Canceled) || errors.Is(latest, context.DeadlineExceeded)
	if cutShort && earlier != nil && mayHaveArrived(earlier) {
		return earlier
	}
	return latest
}

// TurnedAway reports whether an HTTP status says that a request had no effect. A gateway answers 408 or 499 for
// one that it passed on and then gave up on, and 303 points to the result of one.
func TurnedAway(status int) bool {
	const clientClosedRequest = 499
	switch status {
	case http.StatusSeeOther, http.StatusRequestTimeout, clientClosedRequest:
		return false
	}
	return status >= http.StatusMultipleChoices && status < http.StatusInternalServerError
}
