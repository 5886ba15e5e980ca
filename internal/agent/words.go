package agent

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"signoff/client"
	"signoff/internal/wording"
)

// Ending says in one sentence how a closed request ended.
func Ending(request *client.Request) string {
	reviewer := cmp.Or(request.DeciderName, "A reviewer")
	switch {
	case request.Rule != nil && request.Status == client.Approved:
		return "It was allowed by " + request.Rule.Name + "."
	case request.Rule != nil:
		return "It was denied by " + request.Rule.Name + "."
	case request.Delivery == client.DeliveryMissed:
		return "It was withdrawn: the answer came while the asker was out of touch, and its lease ran out."
	case request.Arguments != nil:
		return reviewer + " approved it with changed arguments."
	case request.Status == client.Approved || request.Status == client.Rejected:
		return reviewer + " " + string(request.Status) + " it."
	case request.Status == client.Expired:
		return "It expired: nobody at any tier answered in time."
	case request.WithdrawnBecause == client.BecauseRunCancelled:
		return "It was withdrawn: the wait ended before anyone answered."
	case request.WithdrawnBecause == client.BecauseRunEnded:
		return "It was withdrawn: the asker was out of touch for longer than its lease."
	}
	return reviewer + " withdrew it."
}

// Invalid reports whether the runtime refused a request for what it holds.
func Invalid(err error) bool {
	refusal := client.AsError(err)
	return refusal.Code == client.CodeBadInput || refusal.Code == client.CodeKeyTaken ||
		refusal.Status == http.StatusRequestEntityTooLarge
}

// Explain words a failure to ask: its cause, then the next step.
func Explain(err error) string {
	var explanation string
	switch refusal := client.AsError(err); {
	case refusal.Status == http.StatusUnauthorized || refusal.Code == client.CodePermissionDenied:
		explanation = refusal.Message + ". Make a token on the server with: signoff token create --agent NAME"
	case refusal.Status == http.StatusNotFound && refusal.Code != "request-not-found":
		explanation = "The address has no route for asking. It must be that of a signoff serve, not of Kindgi."
	case refusal.Code != "" && refusal.Status < http.StatusInternalServerError:
		explanation = refusal.Message + "."
	case errors.Is(err, context.Canceled):
		explanation = "The asker was stopped."
	default:
		explanation = wording.Capital(strings.TrimSuffix(client.Explain(err), ".")) + "."
	}
	if errors.Is(err, ErrNotKnown) {
		return "The answer is not known, so do not go ahead. " + explanation
	}
	return explanation
}
