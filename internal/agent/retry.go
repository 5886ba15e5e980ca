package agent

import (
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
	status := client.AsError(err).Status
	refused := status >= http.StatusMultipleChoices && status < http.StatusInternalServerError
	return !refused && !client.NeverLeft(err)
}
