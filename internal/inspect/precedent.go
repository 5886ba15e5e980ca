package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"signoff/client"
	"signoff/internal/lists"
)

const (
	// enoughPrecedent is how many approved calls it takes to say what is usual.
	enoughPrecedent = 5
	recentRecords   = 3
)

// Precedent is how the known calls of one tool, or of one of its jobs, were decided.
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
	calls int
	last  *Call
	// byCall has the range of each call, until settle has made the usual amounts of them.
	byCall       []amountRange
	amounts      amountRange
	destinations map[string]int
}

// amountRange is the amounts that some calls had at one path.
type amountRange struct {
	calls             int
	smallest, largest measure
}

func (r *amountRange) include(other amountRange) {
	if r.calls == 0 || other.smallest.amount < r.smallest.amount {
		r.smallest = other.smallest
	}
	if r.calls == 0 || other.largest.amount > r.largest.amount {
		r.largest = other.largest
	}
	r.calls += other.calls
}

// reach is the largest amount, whatever its sign.
func (r *amountRange) reach() float64 {
	return max(math.Abs(r.smallest.amount), math.Abs(r.largest.amount))
}

func (p *Precedent) count(record Record) {
	if len(p.Recent) < recentRecords {
		p.Recent = append(p.Recent, record)
	}
	if record.Status == client.Rejected {
		p.Rejected++
	} else {
		p.Approved++
	}
}

func (p *Precedent) add(record Record) {
	p.count(record)
	if record.Status == client.Rejected {
		return
	}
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
		measured := measure{&Sample{Field: &field}, amount}
		if u.last != call || len(u.byCall) == 0 {
			u.byCall = append(u.byCall, amountRange{1, measured, measured})
		} else {
			u.byCall[len(u.byCall)-1].include(amountRange{0, measured, measured})
		}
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

// settle works out the usual amounts, once every record has been added.
// It leaves out the few calls that were unusual themselves, so that a mistake does not become the measure.
func (p *Precedent) settle() {
	for _, values := range p.usual {
		amounts := values.byCall
		values.byCall = nil
		if len(amounts) < enoughPrecedent {
			continue
		}
		few := max(1, len(amounts)/20)
		slices.SortFunc(amounts, func(a, b amountRange) int { return cmp.Compare(b.reach(), a.reach()) })
		negative := lists.Count(amounts, func(one amountRange) bool { return one.smallest.amount < 0 })
		for _, one := range amounts {
			isOutlier := isFarAbove(one.reach(), amounts[few].reach()) || one.smallest.amount < 0 && negative <= few
			if !isOutlier {
				values.amounts.include(one)
			}
		}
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
		if evidence := p.oddity(field); evidence != "" {
			findings = appendNew(findings, Finding{Word: Unusual, Evidence: evidence}, most)
		}
	}
	return findings
}

func (p *Precedent) oddity(field Field) string {
	usual := p.usual[field.Path]
	switch {
	case usual == nil && (isRemark(field.Value) || explains(field.Value, false)):
		return ""
	case usual == nil && (field.Derived || p.partial || field.Value.Container() || p.hasTooManyKeys()):
		return ""
	case usual == nil:
		return fmt.Sprintf("none of %d approved calls had the key %s", p.Approved, brief(field.Path))
	case usual.calls < enoughPrecedent:
		return ""
	}
	if amount, ok := Amount(field.Value); ok && usual.amounts.isFar(amount) && isQuantity(field.Path) {
		calls := strconv.Itoa(usual.amounts.calls)
		if usual.amounts.calls < usual.calls {
			calls += " of " + strconv.Itoa(usual.calls)
		}
		return fmt.Sprintf("%s is %s; %s approved calls had %s", brief(field.Path), brief(field.Value.Shown()),
			calls, rangeOf(usual.amounts.smallest, usual.amounts.largest))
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

// isFar reports whether an amount is far above the range, or below zero where none of the range is.
func (r *amountRange) isFar(amount float64) bool {
	return r.calls > 0 && (isFarAbove(math.Abs(amount), r.reach()) || amount < 0 && r.smallest.amount >= 0)
}

// smallCount is the count from which thrice as many is a surprise.
const smallCount = 10

func isFarAbove(amount, usual float64) bool {
	const factor = 3
	return amount > factor*usual && (amount >= smallCount || usual != math.Trunc(usual))
}

func rangeOf(smallest, largest measure) string {
	if smallest.amount == largest.amount {
		return brief(smallest.Value.Shown())
	}
	return brief(smallest.Value.Shown()) + " to " + brief(largest.Value.Shown())
}
