package client

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
)

// Explain words a failed call for a person: its cause, then the next step.
func Explain(err error) string {
	answer := AsError(err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreachable := errors.AsType[*NetworkError](err)
	expired := answer.Code == "auth-expired" || answer.Code == "session-expired"

	var cause, nextStep string
	switch {
	case untrusted:
		cause = "The runtime's certificate is not trusted"
		nextStep = "For a private CA, set SSL_CERT_FILE."
	case unreachable:
		cause = "The runtime cannot be reached"
		nextStep = "Check the address, the network, and that it is running."
	case errors.Is(err, ErrTooLarge):
		cause = "The read was given up"
		nextStep = "Narrow it with a filter, or open one approval by its id."
	case answer.Status == 0:
		return err.Error()
	case answer.Status == http.StatusUnauthorized && expired:
		cause = "Your token has expired"
		nextStep = "Get a new one, then start signoff again."
	case answer.Status == http.StatusUnauthorized:
		cause = "Your token was not accepted"
		nextStep = "Check it or get a new one, then start signoff again."
	case answer.Code == CodePermissionDenied:
		cause = "You may not do this"
		nextStep = "A tenant admin can put you on the reviewer roster or raise your role. " +
			"If you are one, use an admin key that is not limited to a project."
	case answer.Code == CodeApprovalNotFound:
		cause = "There is no such approval, or it is above your tier or in a project you cannot read"
		nextStep = "Check the id and the deployment."
	case answer.Status == http.StatusTooManyRequests:
		cause = "The tenant's rate limit is reached"
		nextStep = fmt.Sprintf("It lifts within %v.", answer.RetryAfter)
	case answer.Status >= http.StatusInternalServerError:
		cause = "The runtime failed"
		nextStep = "Try again shortly, or tell its operator."
	case answer.Code == "":
		cause = "This is not the approvals API"
		nextStep = "Check that the address is the API's own, with no sign-in page in front."
	default:
		return fmt.Sprintf("The runtime said no: %v.", err)
	}
	return fmt.Sprintf("%s: %v. %s", cause, err, nextStep)
}
