package inbox

import (
	"fmt"
	"strings"

	"signoff/client"
)

// Viewer is the person at the keyboard. The zero Viewer is someone not identified yet.
type Viewer struct {
	Known            bool
	Name             string
	TenantID, UserID string
	// Actor is how requestedBy and decidedBy name them.
	Actor string
	// ReviewerID is their roster row, which assignedTo names. It is empty if it could not be read.
	ReviewerID            string
	Role                  client.Role
	TenantAdmin, ReadOnly bool
	// OldRuntime marks a runtime before 0.1.6, some of whose refusals came after recording.
	OldRuntime bool
}

// sameID ignores letter case, in which Kindgi's user ids can differ.
func sameID(a, b string) bool { return a != "" && strings.EqualFold(a, b) }

// Asked reports whether the viewer requested the approval.
func (v Viewer) Asked(a *client.Approval) bool { return sameID(a.RequestedBy, v.Actor) }

// Owns reports whether the approval is assigned to the viewer.
func (v Viewer) Owns(a *client.Approval) bool { return sameID(a.AssignedTo, v.ReviewerID) }

// Made reports whether the decision is the viewer's.
func (v Viewer) Made(d *client.Decision) bool {
	return d != nil && (sameID(d.DecidedBy, v.Actor) || sameID(d.ReviewerID, v.ReviewerID))
}

// Is reports whether the user id is the viewer's.
func (v Viewer) Is(userID string) bool { return sameID(userID, v.UserID) }

// Below reports whether a tier is known to be above the viewer's own.
func (v Viewer) Below(tier client.Role) bool { return v.Role.Rank() > 0 && v.Role.Rank() < tier.Rank() }

// Assignee never gives a name, as in Kindgi's console.
func (v Viewer) Assignee(a *client.Approval) string {
	switch {
	case a.AssignedTo == "":
		return "No one"
	case v.Owns(a):
		return "You"
	case v.ReviewerID == "" && (v.Role != "" || !v.Known):
		return "Assigned"
	}
	return "A reviewer"
}

// WhyReadOnly says why the viewer can decide nothing at all, or "".
func (v Viewer) WhyReadOnly() string {
	switch {
	case !v.Known:
		return "The runtime has not said who you are yet, so no decision is offered."
	case v.Role == "" && v.TenantAdmin:
		return "Read-only: you are a tenant admin but not on the reviewer roster. Add yourself under Reviewers to decide."
	case v.Role == "":
		return "You are not on the reviewer roster, so you cannot decide. Ask a tenant admin to add you."
	case v.UserID == "":
		return "Read-only: this token belongs to no person. Use your own token to decide."
	case v.ReadOnly:
		return "Read-only: this key cannot write. Use a key that can to decide."
	}
	return ""
}

// WhyNot says why the viewer may not give this verdict on an open approval, or "" if they may.
func (v Viewer) WhyNot(a *client.Approval, verdict client.Verdict) string {
	if why := v.WhyReadOnly(); why != "" {
		return why
	}
	named := a.Approver.UserID
	_, hasNext := a.RequiredRole.Next()
	switch {
	case v.Below(a.RequiredRole):
		return fmt.Sprintf("Read-only: it needs %s, and you are %s. A tenant admin can raise your role.", AReviewer(a.RequiredRole), v.Role)
	case named != "" && !v.Is(named):
		return "Only the person it names may decide it."
	case verdict == client.Approve && a.SeparateApprover && v.Asked(a):
		return "You asked for it, so another reviewer has to approve it."
	case verdict == client.Escalate && named != "":
		return "It names you as its approver, so it cannot be sent on."
	case verdict == client.Escalate && !hasNext:
		return "No tier is above this one, so it cannot be sent on."
	}
	return ""
}

// WhyNotManage says why the viewer may not change the roster, or "".
func (v Viewer) WhyNotManage() string {
	switch {
	case !v.Known:
		return "The runtime has not said who you are yet, so no change is offered."
	case !v.TenantAdmin:
		return "Only a tenant admin changes the roster. Ask one to do it."
	case v.ReadOnly:
		return "This key cannot write. Use a key that can to change the roster."
	}
	return ""
}
