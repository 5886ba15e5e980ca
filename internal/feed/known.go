package feed

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/journal"
	"signoff/internal/lists"
	"signoff/internal/safetext"
)

// keptDecisions is how many decided calls are remembered. The oldest go first.
const keptDecisions = 2000

// What a call has not been compared with.
var (
	historyUnread      = []string{"Earlier decisions have not been read yet."}
	waitingUnread      = []string{"Not all that waits was read, so the same call may wait again."}
	conversationUnread = approval.Checks{Unchecked: []string{"The conversation has not been read yet."}}
	noConversation     = approval.Checks{Unchecked: []string{approval.NoConversation}}
)

// knownCalls is what a feed has learnt about calls, and from which their findings come. It does no I/O.
type knownCalls struct {
	mu     sync.Mutex
	viewer approval.Viewer
	names  approval.Names

	// waiting is the calls in the latest reading, in its order. allWaiting is false if that was cut.
	waiting    []inspect.Record
	allWaiting bool
	// departed is calls that wait no more, until it is known how they were decided.
	departed map[string]*inspect.Call
	decided  map[string]inspect.Record
	// changed is the calls that the viewer approved with a change, until they have been read back.
	changed map[string]bool
	// The indexes are nil after a change, until they are needed.
	waitingIndex, decidedIndex *inspect.History

	// compared is the approvals that waited when history was last read, and historyProblem why that failed.
	compared       map[string]bool
	historyProblem []string
	conversations  map[string]conversationChecks
}

// conversationChecks is final unless the read failed in a way that may pass.
type conversationChecks struct {
	approval.Checks
	final bool
}

func newKnownCalls() *knownCalls {
	return &knownCalls{
		departed:      map[string]*inspect.Call{},
		decided:       map[string]inspect.Record{},
		conversations: map[string]conversationChecks{},
	}
}

func (k *knownCalls) identify(viewer approval.Viewer, names approval.Names) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.viewer, k.names = viewer, names
}

// setWaiting takes in a reading of the open approvals.
func (k *knownCalls) setWaiting(entries []*approval.Entry, all bool) {
	var waiting []inspect.Record
	listed := make(map[string]bool, len(entries))
	for _, e := range entries {
		if e.Call != nil {
			waiting = append(waiting, inspect.Record{Call: e.Call, ApprovalID: e.ID, Status: e.Status, At: e.CreatedAt})
			listed[e.ID] = true
		}
	}
	// The order of a poll's entries varies, and a finding names the first of the others.
	slices.SortStableFunc(waiting, func(a, b inspect.Record) int { return a.At.Compare(b.At) })

	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.departed) > keptDecisions {
		clear(k.departed)
	}
	for _, record := range k.waiting {
		_, known := k.decided[record.ApprovalID]
		if !listed[record.ApprovalID] && !known {
			k.departed[record.ApprovalID] = record.Call
		}
	}
	maps.DeleteFunc(k.departed, func(id string, _ *inspect.Call) bool { return listed[id] })
	maps.DeleteFunc(k.conversations, func(id string, _ conversationChecks) bool { return !listed[id] })
	k.waiting, k.allWaiting, k.waitingIndex = waiting, all, nil
}

// learn takes in any reading of an approval.
// It keeps those of calls that a person approved or rejected.
func (k *knownCalls) learn(e *approval.Entry) {
	if !e.Status.Closed() {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.departed, e.ID)
	// What a rule decided, no person has looked at.
	decided := e.Extras.DecidedBy == nil && (e.Status == client.Approved || e.Status == client.Rejected)
	if e.Call == nil || !decided {
		k.forget(e.ID)
		return
	}
	record := inspect.Record{Call: e.Call, ApprovalID: e.ID, Status: e.Status, At: e.ClosedAt()}
	if e.Changed != nil {
		record.Call, record.Asked = e.Changed, e.Call
	}
	if e.Decision != nil {
		record.By, record.Rationale = approval.DecidedBy(e.Approval, k.viewer, k.names), e.Decision.Rationale
	}
	k.remember(record)
}

// learnOwn takes in the viewer's recorded decisions, without waiting to read them back.
func (k *knownCalls) learnOwn(batches []*journal.Batch, now time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.changed = map[string]bool{}
	if len(batches) == 0 {
		return
	}
	calls := maps.Clone(k.departed)
	for _, record := range k.waiting {
		calls[record.ApprovalID] = record.Call
	}
	for _, batch := range batches {
		if batch.Verdict != client.Approve && batch.Verdict != client.Reject {
			continue
		}
		for _, item := range batch.Items {
			_, known := k.decided[item.ApprovalID]
			call := calls[item.ApprovalID]
			switch {
			case call == nil || known || item.Outcome != journal.Recorded:
			case item.Changed:
				// The journal does not say what it was changed to.
				k.changed[item.ApprovalID] = true
			default:
				delete(k.departed, item.ApprovalID)
				k.remember(inspect.Record{
					Call: call, ApprovalID: item.ApprovalID, Status: batch.Verdict.Status(),
					At: now, By: "you", Rationale: batch.Rationale,
				})
			}
		}
	}
}

// remember needs the lock.
func (k *knownCalls) remember(record inspect.Record) {
	const longestRationale = 500
	rationale, _ := client.SplitMarker(record.Rationale)
	record.Rationale = strings.Clone(safetext.Clip(rationale, longestRationale))
	k.decided[record.ApprovalID] = record
	k.waitingIndex, k.decidedIndex = nil, nil
}

// forget needs the lock.
func (k *knownCalls) forget(id string) {
	if _, known := k.decided[id]; known {
		delete(k.decided, id)
		k.decidedIndex = nil
	}
}

// index brings both indexes up to date. It needs the lock.
func (k *knownCalls) index() {
	if k.decidedIndex == nil {
		records := slices.SortedFunc(maps.Values(k.decided), func(a, b inspect.Record) int {
			return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.ApprovalID, b.ApprovalID))
		})
		kept := min(len(records), keptDecisions)
		for _, record := range records[kept:] {
			delete(k.decided, record.ApprovalID)
		}
		k.decidedIndex = inspect.NewHistory(records[:kept])
	}
	if k.waitingIndex == nil {
		k.waitingIndex = inspect.NewHistory(slices.DeleteFunc(slices.Clone(k.waiting), func(record inspect.Record) bool {
			_, decided := k.decided[record.ApprovalID]
			return decided
		}))
	}
}

// annotate gives the entries with all that is known of them. One with nothing new keeps its pointer.
func (k *knownCalls) annotate(entries []*approval.Entry, now time.Time) []*approval.Entry {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.index()
	annotated := slices.Clone(entries)
	for i, entry := range entries {
		if entry.Call != nil {
			annotated[i] = entry.With(k.insight(entry, now))
		}
	}
	return annotated
}

// insight needs the lock, and the indexes.
func (k *knownCalls) insight(e *approval.Entry, now time.Time) approval.Insight {
	if e.Status.Closed() {
		return approval.Insight{}
	}
	insight := approval.Insight{Earlier: k.decidedIndex.Earlier(e.Call), Precedent: k.decidedIndex.Alike(e.Call)}
	history := &insight.History
	history.Findings = slices.Concat(
		k.decidedIndex.Findings(e.Call, e.ID, now),
		k.waitingIndex.Findings(e.Call, e.ID, now),
	)
	switch {
	case k.compared[e.ID]:
	case k.historyProblem != nil:
		history.Unchecked = k.historyProblem
	default:
		history.Unchecked = historyUnread
	}
	if !k.allWaiting {
		history.Unchecked = slices.Concat(history.Unchecked, waitingUnread)
	}

	checks, read := k.conversations[e.ID]
	switch {
	case e.ConversationID == "":
		insight.Conversation = noConversation
	case read:
		insight.Conversation = checks.Checks
	default:
		insight.Conversation = conversationUnread
	}
	return insight
}

// historyDue reports whether history has to be read for these entries, and whether it never was.
func (k *knownCalls) historyDue(entries []*approval.Entry) (due, first bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	arrived := slices.ContainsFunc(entries, func(e *approval.Entry) bool { return e.Call != nil && !k.compared[e.ID] })
	return arrived, k.compared == nil
}

// historyRead notes how a read of history for these entries ended.
func (k *knownCalls) historyRead(entries []*approval.Entry, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err != nil {
		k.historyProblem = []string{"Earlier decisions could not be read: " + err.Error() + "."}
		return
	}
	k.historyProblem, k.compared = nil, make(map[string]bool, len(entries))
	for _, entry := range entries {
		k.compared[entry.ID] = true
	}
}

func (k *knownCalls) listsByPeople() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.viewer.KeepsReviews
}

func (k *knownCalls) isDecided(id string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	_, known := k.decided[id]
	return known
}

// toReadBack gives up to so many calls that left with no known decision, and that now wait again or were changed.
func (k *knownCalls) toReadBack(most int) []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.departed) == 0 {
		return nil
	}
	waits := make(map[inspect.Identity]bool, len(k.waiting))
	for _, record := range k.waiting {
		waits[record.Gist.Identity] = true
	}
	var ids []string
	for id, call := range k.departed {
		if (waits[call.Gist.Identity] || k.changed[id]) && len(ids) < most {
			ids = append(ids, id)
		}
	}
	return ids
}

// giveUp forgets a call that left, and whose decision cannot be read.
func (k *knownCalls) giveUp(id string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.departed, id)
}

// unchecked gives the calls whose conversation is still to be read.
func (k *knownCalls) unchecked(entries []*approval.Entry) []*approval.Entry {
	k.mu.Lock()
	defer k.mu.Unlock()
	return lists.Filter(entries, func(e *approval.Entry) bool {
		_, decided := k.decided[e.ID]
		checkable := e.Call != nil && e.ConversationID != "" && e.HasBody() && !e.Status.Closed()
		return checkable && !decided && !k.conversations[e.ID].final
	})
}

func (k *knownCalls) checked(id string, checks conversationChecks) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if checks.final || !k.conversations[id].final {
		k.conversations[id] = checks
	}
}
