package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/secret"
)

const (
	// JustApproved is how long after its approval a call makes an identical one a finding.
	JustApproved = time.Hour
	// justPaid is the same for a call that pays. It is short of a week, so that a weekly payment is none.
	justPaid = 6 * 24 * time.Hour
)

// Record is a call that waits or was decided.
type Record struct {
	// Call is what ran, if it was approved. Asked is set only if its reviewer changed it.
	*Call
	Asked      *Call
	ApprovalID string
	Status     client.Status
	// At is when it was decided, or else when it was asked.
	At time.Time
	// By names who decided, as in "by Ben Carter" or "by you".
	By, Rationale string
}

func (r Record) decider() string { return "by " + cmp.Or(r.By, "a reviewer") }

// refused is the call that the reviewer did not let run, or nil.
func (r Record) refused() *Call {
	if r.Status == client.Rejected {
		return r.Call
	}
	return r.Asked
}

// History is the calls of one runtime that are known: those that wait, and those recently decided.
// The decided ones are newest first.
type History struct {
	// waiting and approved are by repeatKey, and refused is by gist.
	waiting           map[Identity][]waitingCall
	approved, refused map[Identity][]Record
	byTool            map[string]*Precedent
	// byJob has only the counts and the recent records.
	byJob    map[Identity]*Precedent
	byObject map[string][]Record
}

// waitingCall is all that is needed of a waiting call's record, of which there may be thousands.
type waitingCall struct {
	*Call
	approvalID string
}

// repeatKey is equal for two calls of which the second repeats the first.
// Another remark makes another call, unless it pays the same sum again.
func repeatKey(call *Call) Identity {
	if call.Gist.Pays {
		return call.Gist.Identity
	}
	return call.Identity
}

// NewHistory indexes records in any order, each approval once. Only waiting, approved and rejected ones count.
func NewHistory(records []Record) *History {
	h := &History{
		waiting: map[Identity][]waitingCall{}, approved: map[Identity][]Record{}, refused: map[Identity][]Record{},
		byTool: map[string]*Precedent{}, byJob: map[Identity]*Precedent{}, byObject: map[string][]Record{},
	}
	var decided []Record
	for _, record := range records {
		if key := repeatKey(record.Call); !record.Status.Closed() {
			h.waiting[key] = append(h.waiting[key], waitingCall{record.Call, record.ApprovalID})
		} else if record.Status == client.Approved || record.Status == client.Rejected {
			decided = append(decided, record)
		}
	}
	slices.SortStableFunc(decided, func(a, b Record) int { return b.At.Compare(a.At) })
	for _, record := range decided {
		if key := repeatKey(record.Call); record.Status == client.Approved {
			h.approved[key] = append(h.approved[key], record)
		}
		if refused := record.refused(); refused != nil {
			h.refused[refused.Gist.Identity] = append(h.refused[refused.Gist.Identity], record)
		}
		if h.byTool[record.Tool] == nil {
			h.byTool[record.Tool] = &Precedent{usual: map[string]*usualValues{}}
		}
		h.byTool[record.Tool].add(record)
		if h.byJob[record.job] == nil {
			h.byJob[record.job] = &Precedent{}
		}
		h.byJob[record.job].count(record)
		for _, object := range record.Objects {
			h.byObject[object.key] = append(h.byObject[object.key], record)
		}
	}
	for _, precedent := range h.byTool {
		precedent.settle()
	}
	return h
}

// Findings compares a waiting call with the others: SameCall, RejectedBefore and Unusual.
// It is cheap enough for every row. A nil History finds nothing.
func (h *History) Findings(call *Call, approvalID string, now time.Time) []Finding {
	if h == nil {
		return nil
	}
	findings := slices.Concat(h.refusal(call, approvalID), h.repeats(call, approvalID, now))
	if precedent := h.byTool[call.Tool]; precedent != nil {
		findings = append(findings, precedent.unusual(call)...)
	}
	return findings
}

// refusal is the last time that the call was refused, unless it has been approved since.
func (h *History) refusal(call *Call, approvalID string) []Finding {
	refused := h.refused[call.Gist.Identity]
	at := slices.IndexFunc(refused, func(record Record) bool {
		// A reviewer who only reworded a remark has refused no other wording.
		onlyReworded := record.Asked != nil && record.Gist.Identity == record.Asked.Gist.Identity
		return record.ApprovalID != approvalID && (!onlyReworded || record.Asked.Identity == call.Identity)
	})
	if at < 0 {
		return nil
	}
	last := refused[at]
	if approved := h.approved[repeatKey(call)]; len(approved) > 0 && approved[0].At.After(last.At) {
		return nil
	}
	finding := Finding{
		Word: RejectedBefore, Evidence: last.decider() + difference(call, last.refused()), At: last.At,
		Quote: quote(last.Rationale), ApprovalID: last.ApprovalID,
	}
	if last.Asked != nil {
		finding.Evidence = strings.TrimSuffix(finding.Evidence, ",") + ", who changed it"
		finding.Quote = quote(cmp.Or(changedFields(last.Asked, last.Call), last.Rationale))
	}
	return []Finding{finding}
}

// changedFields lists the values that a reviewer put into a call.
func changedFields(asked, ran *Call) string {
	var changes []string
	for _, field := range ran.Fields {
		isSame := func(other Field) bool { return other.Path == field.Path && other.Value.Shown() == field.Value.Shown() }
		if !field.Derived && !slices.ContainsFunc(asked.Fields, isSame) {
			changes = append(changes, field.Path+"="+secret.MaskValue(field.Path, field.Value.Shown()))
		}
	}
	return strings.Join(changes, " ")
}

// repeats finds the same call among those just approved and those that wait. Routine work is often done again,
// but seldom asked for twice at once.
func (h *History) repeats(call *Call, approvalID string, now time.Time) []Finding {
	approved, waiting := h.approved[repeatKey(call)], h.waiting[repeatKey(call)]
	isOther := func(record Record) bool { return record.ApprovalID != approvalID }
	window := JustApproved
	if call.Gist.Pays {
		window = justPaid
	}
	var findings []Finding
	if at := slices.IndexFunc(approved, isOther); !call.Routine && at >= 0 && now.Sub(approved[at].At) <= window {
		last := approved[at]
		findings = append(findings, Finding{
			Word: SameCall, Evidence: "was approved " + last.decider() + difference(call, last.Call), At: last.At,
			ApprovalID: last.ApprovalID,
		})
	}
	if at := slices.IndexFunc(waiting, func(other waitingCall) bool { return other.approvalID != approvalID }); at >= 0 {
		other := waiting[at]
		short, _, _ := strings.Cut(other.approvalID, "-")
		evidence := "also waits as " + short
		if len(waiting) > 2 {
			evidence = fmt.Sprintf("waits %d times, also as %s", len(waiting), short)
		}
		evidence += strings.TrimSuffix(difference(call, other.Call), ",")
		findings = append(findings, Finding{Word: SameCall, Evidence: evidence, ApprovalID: other.approvalID})
	}
	return findings
}

// difference says, between commas, how two calls with one gist differ. It is "" if they do not.
func difference(call, other *Call) string {
	if call.Identity == other.Identity {
		return ""
	}
	return ", with another " + cmp.Or(call.Gist.Remarks, other.Gist.Remarks) + ","
}

// Alike says how the calls that are really like this one were decided. It is nil if none was.
func (h *History) Alike(call *Call) *Precedent {
	if h == nil {
		return nil
	}
	return h.byJob[call.job]
}

// Earlier is the decisions on one object, by any tool.
type Earlier struct {
	Object Object
	// Records is newest first, and must not be changed.
	Records []Record
}

// Earlier gives the decisions on each object of a waiting call. An object that has none is left out.
func (h *History) Earlier(call *Call) []Earlier {
	if h == nil {
		return nil
	}
	var earlier []Earlier
	for _, object := range call.Objects {
		if records := h.byObject[object.key]; len(records) > 0 {
			earlier = append(earlier, Earlier{Object: object, Records: records})
		}
	}
	return earlier
}
