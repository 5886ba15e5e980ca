package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
	"signoff/internal/secret"
)

// Sample is a field of one member of a batch.
type Sample struct {
	*Field
	// Member is the member's place in the batch.
	Member int
}

// Column is the samples at one path, in the order of the members.
type Column struct {
	Path    string
	Derived bool
	Samples []Sample
}

// Columns sorts the fields of a batch's members by path, in the order in which the paths first appear.
func Columns(members [][]Field) []*Column {
	var columns []*Column
	byPath := map[string]*Column{}
	// Counting first spares a large batch the copies of growing slices.
	counts := map[string]int{}
	for _, fields := range members {
		for _, field := range fields {
			counts[field.Path]++
		}
	}
	for member, fields := range members {
		for i, field := range fields {
			column := byPath[field.Path]
			if column == nil {
				column = &Column{Path: field.Path, Derived: field.Derived, Samples: make([]Sample, 0, counts[field.Path])}
				byPath[field.Path] = column
				columns = append(columns, column)
			}
			column.Samples = append(column.Samples, Sample{&fields[i], member})
		}
	}
	return columns
}

// ByMember gives the members that have the path, each with its values there as one text.
func (c *Column) ByMember() (holders []int, texts []string) {
	holders, texts = make([]int, 0, len(c.Samples)), make([]string, 0, len(c.Samples))
	var values []string
	for start, end := 0, 0; start < len(c.Samples); start = end {
		values = values[:0]
		for ; end < len(c.Samples) && c.Samples[end].Member == c.Samples[start].Member; end++ {
			values = append(values, c.Samples[end].Value.Shown())
		}
		holders = append(holders, c.Samples[start].Member)
		texts = append(texts, strings.Join(values, ", "))
	}
	return holders, texts
}

// Oddity is how one member of a batch stands out. Weight only orders the odd ones, and is never shown.
type Oddity struct {
	Findings []Finding
	Weight   float64
}

// A number weighs by its distance from the rest.
const (
	weightForm      = 1
	weightRare      = 10
	weightStructure = 100
)

// Few reports whether so many of a total are the exception: one of three or more, or at most a tenth.
func Few(count, total int) bool { return count > 0 && total >= 3 && count <= max(1, total/10) }

// Outliers finds the Unusual members among like calls, given their columns. The result is by member.
func Outliers(columns []*Column, members int) []Oddity {
	odd := make([]Oddity, members)
	flag := func(member int, weight float64, evidence string) {
		// Three findings make the point, and a member can have hundreds of odd values.
		odd[member].Findings = appendNew(odd[member].Findings, Finding{Word: Unusual, Evidence: evidence}, 3)
		odd[member].Weight = max(odd[member].Weight, weight)
	}
	for _, column := range columns {
		column.flagPresence(members, flag)
		first := column.Samples[0].Value
		differs := func(s Sample) bool { return s.Value.Text != first.Text || s.Value.Type != first.Type }
		if slices.ContainsFunc(column.Samples, differs) {
			column.flagValues(flag)
		}
	}
	return odd
}

type flagFunc func(member int, weight float64, evidence string)

func (c *Column) flagPresence(members int, flag flagFunc) {
	holders := slices.CompactFunc(slices.Clone(c.Samples), func(a, b Sample) bool { return a.Member == b.Member })
	switch {
	case Few(len(holders), members) || len(holders) == 1 && members == 2:
		for _, s := range holders {
			flag(s.Member, weightStructure, fmt.Sprintf("has an extra key: %s=%s", brief(c.Path), brief(s.shown())))
		}
	case Few(members-len(holders), members):
		for member := range members {
			if len(holders) > 0 && holders[0].Member == member {
				holders = holders[1:]
			} else {
				flag(member, weightRare, "lacks "+brief(c.Path))
			}
		}
	}
}

// shown keeps a secret out of the evidence, which goes into rows.
func (s Sample) shown() string { return secret.MaskValue(s.Path, s.Value.Shown()) }

type measure struct {
	*Sample
	amount float64
}

type reportFunc func(odd *Sample, weight float64, against string)

func (c *Column) flagValues(flag flagFunc) {
	flagged := map[int]bool{}
	report := func(odd *Sample, weight float64, against string) {
		if flagged[odd.Member] {
			return
		}
		flagged[odd.Member] = true
		other := c.Samples[0]
		if other.Member == odd.Member {
			other = c.Samples[len(c.Samples)-1]
		}
		flag(odd.Member, weight, fmt.Sprintf("%s is %s; %s", brief(c.Path), BriefApart(odd.shown(), other.shown()), against))
	}

	var amounts []measure
	for i, sample := range c.Samples {
		if amount, ok := Amount(sample.Value); ok {
			amounts = append(amounts, measure{&c.Samples[i], amount})
		}
	}
	// One flight where the others have two is no news, though none may be.
	isSmallCount := func(m measure) bool {
		return m.amount >= 1 && m.amount < smallCount && m.amount == math.Trunc(m.amount)
	}
	if len(amounts) == len(c.Samples) && isQuantity(c.Path) && !IsMoney(c.Path) &&
		!slices.ContainsFunc(amounts, func(m measure) bool { return !isSmallCount(m) }) {
		c.flagRare(typeName, "others are ", weightStructure, report)
		return
	}
	if isQuantity(c.Path) {
		farOut(amounts, func(odd, median measure, distance float64) {
			report(odd.Sample, distance, "the median is "+brief(median.shown()))
		})
	}
	c.flagRare(typeName, "others are ", weightStructure, report)
	c.flagRare(jsonvalue.Value.Shown, "others have ", weightRare, report)
	if len(amounts) > len(c.Samples)/2 {
		return
	}
	c.flagRare(destination, "others go to ", weightRare, report)
	lengths := make([]measure, len(c.Samples))
	for i, sample := range c.Samples {
		lengths[i] = measure{&c.Samples[i], float64(len(sample.Value.Text))}
	}
	farOut(lengths, func(odd, median measure, _ float64) {
		if odd.amount > 3*median.amount+20 {
			report(odd.Sample, weightRare, "others are much shorter")
		}
	})
	c.flagRare(form, "others are of the form ", weightForm, report)
}

func typeName(value jsonvalue.Value) string {
	return [...]string{
		jsonvalue.String: "strings", jsonvalue.Number: "numbers", jsonvalue.Literal: "true, false or null",
		jsonvalue.Object: "objects", jsonvalue.Array: "lists", jsonvalue.Nested: "nested",
	}[value.Type]
}

// farOut finds Tukey's far outliers, and in a batch too small for quartiles, what is ten times the median.
func farOut(measures []measure, found func(odd, median measure, distance float64)) {
	if len(measures) < 2 {
		return
	}
	sorted := slices.Clone(measures)
	slices.SortFunc(sorted, func(a, b measure) int { return cmp.Or(cmp.Compare(a.amount, b.amount), a.Member-b.Member) })
	last := len(measures) - 1
	low, median, high := sorted[(last+3)/4].amount, sorted[last/2], sorted[3*last/4].amount
	spread := high - low
	for _, m := range measures {
		beyond := max(m.amount-high, low-m.amount)
		tenfold := beyond > 0 && median.amount != 0 && math.Abs(m.amount) >= 10*math.Abs(median.amount)
		fenced := last >= 4 && spread > 0 && beyond > 3*spread
		wrongSign := m.amount < 0 && low > 0 && last >= 2
		if tenfold || fenced || wrongSign {
			distance := math.Abs(m.amount-median.amount) / max(spread, math.Abs(median.amount)/2, 1e-9)
			found(m, median, weightRare/2+distance)
		}
	}
}

// flagRare finds the samples whose trait few share, when nearly all the others fall into common ones.
func (c *Column) flagRare(traitOf func(jsonvalue.Value) string, against string, weight float64, report reportFunc) {
	// A trait is common if more than one sample in so many has it. So there cannot be more common traits.
	const mostCommon = 20
	traits := make([]string, len(c.Samples))
	counts := map[string]int{}
	commonest := ""
	for i, sample := range c.Samples {
		trait := traitOf(sample.Value)
		traits[i] = trait
		counts[trait]++
		if counts[trait] > counts[commonest] {
			commonest = trait
		}
		// So many traits leave more than a few samples with a rare one, as in a column of ids.
		if len(counts) > mostCommon && !Few(len(counts)-mostCommon, len(traits)) {
			return
		}
	}
	isRare := func(trait string) bool { return counts[trait] <= max(1, len(traits)/mostCommon) }
	if !Few(lists.Count(traits, isRare), len(traits)) || commonest == "" {
		return
	}
	usual := secret.MaskValue(c.Path, commonest)
	for i := range c.Samples {
		if isRare(traits[i]) {
			report(&c.Samples[i], weight, fmt.Sprintf("%d %s%s", counts[commonest], against, BriefApart(usual, traits[i])))
		}
	}
}

// form is a text's pattern, such as B-# for B-77, so that a "*" among order numbers stands out,
// as does "id > 0" among statements that end in "id = 7".
func form(value jsonvalue.Value) string {
	var pattern strings.Builder
	pattern.Grow(len(value.Text))
	inNumber := false
	for _, r := range value.Text {
		switch {
		case !unicode.IsDigit(r):
			pattern.WriteRune(r)
		case !inNumber:
			pattern.WriteByte('#')
		}
		inNumber = unicode.IsDigit(r)
	}
	return pattern.String()
}

// BriefApart shortens a long text to shortly before where it parts from another, and a little after.
func BriefApart(text, other string) string {
	const lead = 12
	same, _ := commonEnds(text, other)
	if brief(text) == text || same <= 2*lead || text == other {
		return brief(text)
	}
	from := same - lead
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return "…" + brief(text[from:])
}
