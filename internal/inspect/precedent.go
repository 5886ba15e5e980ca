package inspect

import (
	"fmt"
	"math"
	"slices"

	"signoff/client"
)

const (
	// enoughPrecedent is how many approved calls it takes to say what is usual.
	enoughPrecedent = 5
	recentRecords   = 3
)

// Precedent is how the known calls of one tool were decided.
type Precedent struct {
	Approved, Rejected int
	// Recent is the last few, newest first.
	Recent []Record

	// usual holds, by path, what the approved calls had there.
	usual map[string]*usualValues
	// partial is true if some approved call had more fields than were kept.
	partial bool
}

type usualValues struct {
	// calls counts those with an amount or a destination here, and last is the one counted last.
	calls             int
	last              *Call
	amounts           int
	smallest, largest measure
	destinations      map[string]int
}

func (p *Precedent) add(record Record) {
	if len(p.Recent) < recentRecords {
		p.Recent = append(p.Recent, record)
	}
	if record.Status == client.Rejected {
		p.Rejected++
		return
	}
	p.Approved++
	p.partial = p.partial || record.MoreFields
	for _, field := range record.Fields {
		if p.usual[field.Path] == nil {
			p.usual[field.Path] = &usualValues{destinations: map[string]int{}}
		}
		p.usual[field.Path].add(record.Call, field)
	}
}

func (u *usualValues) add(call *Call, field Field) {
	if amount, ok := Amount(field.Value); ok {
		measured := measure{Sample{Field: field}, amount}
		if u.amounts == 0 || amount < u.smallest.amount {
			u.smallest = measured
		}
		if u.amounts == 0 || amount > u.largest.amount {
			u.largest = measured
		}
		u.amounts++
	} else if to := destinationAt(field); to != "" {
		u.destinations[to]++
	} else {
		return
	}
	if u.last != call {
		u.last = call
		u.calls++
	}
}

// destinationAt also knows the places that only their key shows to be one, such as a payee or a cluster.
func destinationAt(field Field) string {
	if to := destination(field.Value); to != "" {
		return to
	}
	const places = "to recipient recipients payee destination account iban host hostname domain channel " +
		"cluster namespace database bucket environment env region currency"
	if lastAmong(keyWords(field.Path), places) && !field.Cut {
		return field.Value.Text
	}
	return ""
}

func (p *Precedent) unusual(call *Call) []Finding {
	if p.Approved < enoughPrecedent {
		return nil
	}
	const most = 3
	var findings []Finding
	for _, field := range call.Fields {
		finding := Finding{Word: Unusual, Evidence: p.oddity(field)}
		if finding.Evidence != "" && len(findings) < most && !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (p *Precedent) oddity(field Field) string {
	usual := p.usual[field.Path]
	switch {
	case usual == nil && (field.Derived || p.partial || field.Value.Container() || p.hasTooManyKeys()):
		return ""
	case usual == nil:
		return fmt.Sprintf("none of %d approved calls had the key %s", p.Approved, brief(field.Path))
	case usual.calls < enoughPrecedent:
		return ""
	}
	if amount, ok := Amount(field.Value); ok && usual.amounts >= enoughPrecedent && usual.isFar(amount) &&
		isQuantity(field.Path) {
		return fmt.Sprintf("%s is %s; %d approved calls had %s", brief(field.Path), brief(field.Value.Shown()),
			usual.calls, rangeOf(usual.smallest, usual.largest))
	}
	// Where most calls go somewhere new, one more that does is no news.
	if len(usual.destinations) == 0 || 3*len(usual.destinations) > usual.calls+1 {
		return ""
	}
	if to := destinationAt(field); to != "" && usual.destinations[to] == 0 {
		return fmt.Sprintf("%s names %s, which none of %d approved calls did", brief(field.Path), brief(to), usual.calls)
	}
	return ""
}

// hasTooManyKeys reports whether the keys of this tool's calls are data, such as file names, and not a schema.
func (p *Precedent) hasTooManyKeys() bool {
	const largestSchema = 64
	return len(p.usual) > largestSchema
}

// isFar reports whether an amount is more than thrice any approved, or is the first below zero.
// Among small counts, thrice as many is no surprise.
func (u *usualValues) isFar(amount float64) bool {
	const factor, smallCount = 3, 10
	largest := max(math.Abs(u.largest.amount), math.Abs(u.smallest.amount))
	isSmallCount := math.Abs(amount) < smallCount && largest == math.Trunc(largest)
	return math.Abs(amount) > factor*largest && !isSmallCount || amount < 0 && u.smallest.amount >= 0
}

func rangeOf(smallest, largest measure) string {
	if smallest.amount == largest.amount {
		return brief(smallest.Value.Shown())
	}
	return brief(smallest.Value.Shown()) + " to " + brief(largest.Value.Shown())
}
