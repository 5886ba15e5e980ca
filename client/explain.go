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

	explained := func(cause, nextStep string) string { return fmt.Sprintf("%s: %v. %s", cause, err, nextStep) }
	switch {
	case untrusted:
		return explained("The runtime's certificate is not trusted", "For a private CA, set SSL_CERT_FILE.")
	case unreachable:
		return explained("The runtime cannot be reached", "Check the address, the network, and that it is running.")
	case errors.Is(err, ErrTooLarge):
		return explained("The read was given up", "Narrow it with a filter, or open one approval by its id.")
	case answer.Status == 0:
		return err.Error()
	case answer.Status == http.StatusUnauthorized && expired:
		return explained("Your token has expired", "Get a new one, then start signoff again.")
	case answer.Status == http.StatusUnauthorized:
		return explained("Your token was not accepted", "Check it or get a new one, then start signoff again.")
	case answer.Code == CodePermissionDenied:
		return explained("You may not do this", "A tenant admin can put you on the reviewer roster or raise your role. "+
			"If you are one, use an admin key that is not limited to a project.")
	case answer.Code == CodeApprovalNotFound:
		return explained("There is no such approval, or it is above your tier or in a project you cannot read",
			"Check the id and the deployment.")
	case answer.Status == http.StatusTooManyRequests:
		return explained("The tenant's rate limit is reached", fmt.Sprintf("It lifts within %v.", answer.RetryAfter))
	case answer.Status >= http.StatusInternalServerError:
		return explained("The runtime failed", "Try again shortly, or tell its operator.")
	case answer.Code == "":
		return explained("This is not the approvals API",
			"Check that the address is the API's own, with no sign-in page in front.")
	}
	return fmt.Sprintf("The runtime said no: %v.", err)
}
