package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/client"
)

// JustApproved is how long after its approval a call makes an identical one a finding.
const JustApproved = time.Hour

// Record is a call that waits or was decided.
type Record struct {
	*Call
	ApprovalID string
	Status     client.Status
	// At is when it was decided, or else when it was asked.
	At time.Time
	// By names who decided, as in "by Ben Carter" or "by you".
	By, Rationale string
}

// History is the calls of one runtime that are known: those that wait, and those recently decided.
type History struct {
	byIdentity map[Identity]*twins
	byTool     map[string]*Precedent
}

// twins is the records of one call. The decided ones are newest first.
type twins struct{ waiting, approved, rejected []Record }

// NewHistory indexes records in any order, each approval once. Only waiting, approved and rejected ones count.
func NewHistory(records []Record) *History {
	h := &History{byIdentity: make(map[Identity]*twins, len(records)), byTool: map[string]*Precedent{}}
	var decided []Record
	for _, record := range records {
		if h.byIdentity[record.Identity] == nil {
			h.byIdentity[record.Identity] = &twins{}
		}
		if same := h.byIdentity[record.Identity]; !record.Status.Closed() {
			same.waiting = append(same.waiting, record)
		} else if record.Status == client.Approved || record.Status == client.Rejected {
			decided = append(decided, record)
		}
	}
	slices.SortStableFunc(decided, func(a, b Record) int { return b.At.Compare(a.At) })
	for _, record := range decided {
		if same := h.byIdentity[record.Identity]; record.Status == client.Approved {
			same.approved = append(same.approved, record)
		} else {
			same.rejected = append(same.rejected, record)
		}
		if h.byTool[record.Tool] == nil {
			h.byTool[record.Tool] = &Precedent{usual: map[string]*usualValues{}}
		}
		h.byTool[record.Tool].add(record)
	}
	return h
}

// Findings compares a waiting call with the others: SameCall, RejectedBefore and Unusual.
// It is cheap enough for every row. A nil History finds nothing.
func (h *History) Findings(call *Call, approvalID string, now time.Time) []Finding {
	if h == nil {
		return nil
	}
	var findings []Finding
	if same := h.byIdentity[call.Identity]; same != nil {
		findings = same.findings(approvalID, now)
	}
	if precedent := h.byTool[call.Tool]; precedent != nil {
		findings = append(findings, precedent.unusual(call)...)
	}
	return findings
}

func (t *twins) findings(approvalID string, now time.Time) []Finding {
	var findings []Finding
	isOther := func(record Record) bool { return record.ApprovalID != approvalID }
	if at := slices.IndexFunc(t.rejected, isOther); at >= 0 {
		last := t.rejected[at]
		findings = append(findings, Finding{
			Word: RejectedBefore, Evidence: "by " + cmp.Or(last.By, "a reviewer"), At: last.At,
			Quote: quote(last.Rationale), ApprovalID: last.ApprovalID,
		})
	}
	if at := slices.IndexFunc(t.approved, isOther); at >= 0 && now.Sub(t.approved[at].At) <= JustApproved {
		last := t.approved[at]
		findings = append(findings, Finding{
			Word: SameCall, Evidence: "was approved by " + cmp.Or(last.By, "a reviewer"), At: last.At,
			ApprovalID: last.ApprovalID,
		})
	}
	if at := slices.IndexFunc(t.waiting, isOther); at >= 0 {
		other := t.waiting[at].ApprovalID
		short, _, _ := strings.Cut(other, "-")
		evidence := "also waits as " + short
		if len(t.waiting) > 2 {
			evidence = fmt.Sprintf("waits %d times, also as %s", len(t.waiting), short)
		}
		findings = append(findings, Finding{Word: SameCall, Evidence: evidence, ApprovalID: other})
	}
	return findings
}

// Precedent says how a tool's recent calls were decided. It is nil if none was.
func (h *History) Precedent(tool string) *Precedent {
	if h == nil {
		return nil
	}
	return h.byTool[tool]
}
