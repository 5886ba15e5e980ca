package approval

import (
	"cmp"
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
	// ProjectID is the one project that the key is limited to, if it is.
	ProjectID string
	// MemberKey marks a key that acts as a plain member, even for a tenant admin.
	MemberKey bool
	// TellsChanges marks a runtime that can say what has changed, so that nothing else has to be read.
	TellsChanges bool
	// AllowsEdits marks one that approves a call with other arguments, and KeepsStanding one with standing approvals.
	AllowsEdits, KeepsStanding bool
	// CanTake marks a runtime on which a reviewer can take an approval and give it back.
	CanTake bool
	// KeepsReviews marks one that records the findings shown, and can list what people decided apart from rules.
	KeepsReviews bool
	// TellsSessions marks one that knows how coding agents' sessions stand.
	TellsSessions bool
	// OldRuntime marks a runtime before 0.1.6, some of whose refusals came after recording.
	OldRuntime bool
}

// SameID ignores letter case, in which Kindgi's user ids can differ.
func SameID(a, b string) bool { return a != "" && strings.EqualFold(a, b) }

// Asked reports whether the viewer requested the approval.
func (v Viewer) Asked(a *client.Approval) bool { return SameID(a.RequestedBy, v.Actor) }

// Owns reports whether the approval is assigned to the viewer.
func (v Viewer) Owns(a *client.Approval) bool { return SameID(a.AssignedTo, v.ReviewerID) }

// KnowsOwn reports whether Owns can be trusted: the viewer's roster row is known, or they have none.
func (v Viewer) KnowsOwn() bool { return v.ReviewerID != "" || v.Known && v.Role == "" }

// Made reports whether the decision is the viewer's.
func (v Viewer) Made(d *client.Decision) bool {
	return d != nil && (SameID(d.DecidedBy, v.Actor) || SameID(d.ReviewerID, v.ReviewerID))
}

// Is reports whether the user id is the viewer's.
func (v Viewer) Is(userID string) bool { return SameID(userID, v.UserID) }

// Below reports whether a tier is known to be above the viewer's own.
func (v Viewer) Below(tier client.Role) bool { return v.Role.Rank() > 0 && v.Role.Rank() < tier.Rank() }

// Assignee never gives a name, as in Kindgi's console.
func (v Viewer) Assignee(a *client.Approval) string {
	switch {
	case a.AssignedTo == "":
		return "No one"
	case v.Owns(a):
		return "You"
	case !v.KnowsOwn():
		return "Assigned"
	}
	return "A reviewer"
}

// WhyReadOnly says why the viewer can decide nothing at all, or "".
func (v Viewer) WhyReadOnly() string { return Obstacle{Reason: v.readOnly()}.String() }

// WhyNot says why the viewer may not give this verdict on an open approval, or "" if they may.
func (v Viewer) WhyNot(a *client.Approval, verdict client.Verdict) string {
	return Obstacle{Reason: v.lacks(a, verdict), needed: a.RequiredRole, own: v.Role}.String()
}

// WhyNotManage says why the viewer may not change the roster, or "".
func (v Viewer) WhyNotManage() string {
	switch {
	case !v.Known:
		return "The runtime has not said who you are yet, so no change is offered."
	case !v.TenantAdmin && v.MemberKey:
		return "Only a tenant admin changes the roster, and never with a member key such as this one. " +
			"If you are one, use a key with the admin role. If not, ask one to do it."
	case !v.TenantAdmin:
		return "Only a tenant admin changes the roster. Ask one to do it."
	case v.ReadOnly:
		return "This key cannot write. Use a key that can to change the roster."
	}
	return ""
}

// Reach says what a key that is limited to one project can see. It is "" for any other key.
func (v Viewer) Reach(names Names) string {
	if v.ProjectID == "" {
		return ""
	}
	return "This key sees only the project " + names.Project(v.ProjectID) + ". Approvals elsewhere may be waiting."
}

// AReviewer is "a senior reviewer" or "an admin reviewer".
func AReviewer(role client.Role) string {
	if role == client.Admin {
		return "an admin reviewer"
	}
	return "a " + string(role) + " reviewer"
}

// Took reports whether the viewer has taken the approval.
func (v Viewer) Took(a *client.Approval) bool {
	return a.Extras.Taken != nil && SameID(a.Extras.Taken.By, v.Actor)
}

// Taker names who has taken an approval that waits, to follow "by". It is "" if nobody has.
func (v Viewer) Taker(a *client.Approval) string {
	switch {
	case a.Extras.Taken == nil || a.Status.Closed():
		return ""
	case v.Took(a):
		return "you"
	}
	return cmp.Or(a.Extras.Taken.Name, "another reviewer")
}
