package views

import (
	"fmt"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/lists"
	"signoff/internal/wording"
	"signoff/keymap"
)

// How many decisions on one object the pane and the page show.
const (
	paneDecisions = 3
	pageDecisions = 50
)

// earlier writes the decisions on what a call acts on, and then those on calls that are like it.
func (w *writer) earlier(s ApprovalState, most int) {
	if s.Status.Closed() || w.full() {
		return
	}
	shown := map[string]bool{}
	for _, earlier := range s.Insight().Earlier {
		records := slices.DeleteFunc(slices.Clone(earlier.Records[:min(len(earlier.Records), most)]),
			func(record inspect.Record) bool { return shown[record.ApprovalID] || record.ApprovalID == s.ID })
		if len(records) == 0 {
			continue
		}
		w.gap()
		w.put(w.Fit(heading.Of("Earlier for ").And(codeName, s.Setting.Place.Short(earlier.Object.Name)), w.width))
		for _, record := range records {
			shown[record.ApprovalID] = true
			isObject := func(piece inspect.Piece) bool {
				return piece.Kind == inspect.ObjectPiece && piece.Text == earlier.Object.Name
			}
			what := headlineText(slices.DeleteFunc(slices.Clone(record.Headline()), isObject))
			w.pastDecision(record, slices.Concat(Data.Of(record.Tool+"  "), what), s.Now)
		}
		if rest := len(earlier.Records) - most; rest > 0 {
			more := fmt.Sprintf("  and %d before these", rest)
			if most < pageDecisions {
				more += w.showsMore(s)
			}
			w.para(Dim.Of(more))
		}
	}
	w.precedent(s.Precedent, shown, s.Now)
}

// showsMore names the key that opens the page, where that can be pressed.
func (w *writer) showsMore(s ApprovalState) string {
	if s.InStep || w.Stream {
		return ""
	}
	return fmt.Sprintf(" (%s shows more)", keymap.Key(keymap.Open))
}

// precedent says how the calls that are really alike were decided. It writes nothing if all of them were just shown.
func (w *writer) precedent(precedent *inspect.Precedent, shown map[string]bool, now time.Time) {
	if precedent == nil {
		return
	}
	others := lists.Filter(precedent.Recent, func(record inspect.Record) bool { return !shown[record.ApprovalID] })
	if len(others) == 0 && precedent.Approved+precedent.Rejected == len(precedent.Recent) {
		return
	}
	w.gap()
	counts := fmt.Sprintf("  %d approved, %d rejected", precedent.Approved, precedent.Rejected)
	w.put(w.Fit(heading.Of("Precedent").And(Plain, counts), w.width))
	for _, record := range others {
		// Why a call on something else was approved says little about this one.
		if record.Status != client.Rejected {
			record.Rationale = ""
		}
		w.pastDecision(record, headlineText(record.Headline()), now)
	}
}

// pastDecision says what was decided, by whom, when and why.
func (w *writer) pastDecision(record inspect.Record, what Text, now time.Time) {
	mark := Good.Of("✓ ")
	if record.Status == client.Rejected {
		mark = Bad.Of("✗ ")
	}
	if record.Asked != nil {
		mark = mark.And(Warn, "(changed) ")
	}
	when := dotted(Dim.Of(record.By), Dim.Of(wording.Span(now.Sub(record.At))+" ago"))
	w.put(w.Spread(slices.Concat(mark, what), when, w.width))
	if record.Rationale != "" {
		const mostLines = 2
		margin := w.gutter(2, nil)
		for _, line := range w.Wrap(unbroken(`"`+record.Rationale+`"`, codeComment), w.width-margin.width, mostLines) {
			w.put(margin.join(line))
		}
	}
}

// decisionTimes is when the decisions that the pane shows were made.
func (s ApprovalState) decisionTimes() []time.Time {
	var records []inspect.Record
	for _, earlier := range s.Insight().Earlier {
		records = append(records, earlier.Records[:min(len(earlier.Records), paneDecisions)]...)
	}
	if s.Precedent != nil {
		records = append(records, s.Precedent.Recent...)
	}
	return lists.Map(records, func(record inspect.Record) time.Time { return record.At })
}
