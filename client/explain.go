package client

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
)

// Explain words a failed call for a person: its cause, then the next step.
func Explain(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("The runtime's certificate is not trusted: %v. For a private CA, set SSL_CERT_FILE.", err)
	}
	if _, ok := errors.AsType[*NetworkError](err); ok {
		return fmt.Sprintf("The runtime cannot be reached: %v. Check the address, the network, and that it is running.", err)
	}
	if errors.Is(err, ErrTooLarge) {
		return fmt.Sprintf("The read was given up: %v. Narrow it with a filter, or open one approval by its id.", err)
	}
	switch answer := AsError(err); {
	case answer.Status == 0:
		return err.Error()
	case answer.Status == http.StatusUnauthorized && (answer.Code == "auth-expired" || answer.Code == "session-expired"):
		return fmt.Sprintf("Your token has expired: %v. Get a new one, then start signoff again.", err)
	case answer.Status == http.StatusUnauthorized:
		return fmt.Sprintf("Your token was not accepted: %v. Check it or get a new one, then start signoff again.", err)
	case answer.Code == CodePermissionDenied:
		return fmt.Sprintf("You may not do this: %v. A tenant admin can put you on the reviewer roster or raise your role.", err)
	case answer.Code == CodeApprovalNotFound:
		return fmt.Sprintf("There is no such approval, or it is above your tier or in a project you cannot read: %v. Check the id and the deployment.", err)
	case answer.Status == http.StatusTooManyRequests:
		return fmt.Sprintf("The tenant's rate limit is reached: %v. It lifts within %v.", err, answer.RetryAfter)
	case answer.Status >= http.StatusInternalServerError:
		return fmt.Sprintf("The runtime failed: %v. Try again shortly, or tell its operator.", err)
	case answer.Code == "":
		return fmt.Sprintf("This is not the approvals API: %v. Check that the address is the API's own, with no sign-in page in front.", err)
	}
	return fmt.Sprintf("The runtime said no: %v.", err)
}
