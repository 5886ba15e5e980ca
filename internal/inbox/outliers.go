package inbox

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// few reports whether so many of a total are the exception: one of three or more, or at most a tenth.
func few(count, total int) bool { return count > 0 && total >= 3 && count <= max(1, total/10) }

// brief keeps a value short enough for a summary, with a mark where it is cut.
func brief(text string) string { return safetext.Clip(text, 48) }

// briefApart is brief from shortly before where a long text parts from another.
func briefApart(text, other string) string {
	const lead = 12
	same := 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	if brief(text) == text || same <= 2*lead || same == len(text) && same == len(other) {
		return brief(text)
	}
	from := same - lead
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return "…" + brief(text[from:])
}

type measure struct {
	sample
	amount float64
}

// amounts gives the samples that are numbers, or numbers written as strings, smallest first.
func (c *column) amounts() []measure {
	var measures []measure
	for _, s := range c.samples {
		if amount, ok := amountOf(s.value); ok {
			measures = append(measures, measure{s, amount})
		}
	}
	return sorted(measures)
}

func sorted(measures []measure) []measure {
	slices.SortStableFunc(measures, func(a, b measure) int { return cmp.Compare(a.amount, b.amount) })
	return measures
}

// describe gives a range for numbers, and otherwise the commonest values.
func (c *column) describe() string {
	if amounts := c.amounts(); len(amounts) == len(c.samples) && amounts[0].amount != amounts[len(amounts)-1].amount {
		return brief(amounts[0].value.Shown()) + " to " + brief(amounts[len(amounts)-1].value.Shown())
	}
	counts := map[string]int{}
	var values []string
	for _, s := range c.samples {
		text := s.value.Shown()
		if counts[text]++; counts[text] == 1 {
			values = append(values, text)
		}
	}
	const listed = 4
	if len(values) > listed {
		if slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, " ") }) {
			return fmt.Sprintf("%d texts, such as: %s", len(values), briefApart(values[0], values[1]))
		}
		// By length first, B-93 comes before B-102.
		natural := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
		return fmt.Sprintf("%d values, %s to %s", len(values), brief(slices.MinFunc(values, natural)), brief(slices.MaxFunc(values, natural)))
	}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	texts := make([]string, len(values))
	for i, value := range values {
		if texts[i] = briefApart(value, values[(i+1)%len(values)]); counts[value] > 1 {
			texts[i] += fmt.Sprintf(" ×%d", counts[value])
		}
	}
	return strings.Join(texts, ", ")
}

func (c *column) flagPresence(holders, all []*Entry, flag flagFunc) {
	if few(len(holders), len(all)) || len(holders) == 1 && len(all) == 2 {
		for _, s := range c.samples {
			flag(s.entry, scoreStructure, fmt.Sprintf("has an extra key: %s=%s", brief(c.path), brief(s.value.Shown())))
		}
	} else if few(len(all)-len(holders), len(all)) {
		// Both lists are in the same order.
		for _, entry := range all {
			if len(holders) > 0 && holders[0] == entry {
				holders = holders[1:]
			} else {
				flag(entry, scoreRare, "lacks "+brief(c.path))
			}
		}
	}
}

func (c *column) flagValues(flag flagFunc) {
	flagged := map[*Entry]bool{}
	report := func(s sample, score float64, against string) {
		if !flagged[s.entry] {
			flagged[s.entry] = true
			other := c.samples[0]
			if other.entry == s.entry {
				other = c.samples[len(c.samples)-1]
			}
			flag(s.entry, score, fmt.Sprintf("%s is %s; %s", brief(c.path), briefApart(s.value.Shown(), other.value.Shown()), against))
		}
	}

	amounts := c.amounts()
	farOut(amounts, func(m, median measure, distance float64) {
		report(m.sample, distance, "the median is "+brief(median.value.Shown()))
	})
	c.flagRare(func(v jsonvalue.Value) string { return typeNames[v.Type] }, "others are ", scoreStructure, report)
	c.flagRare(jsonvalue.Value.Shown, "others have ", scoreRare, report)
	if len(amounts) > len(c.samples)/2 {
		return
	}
	c.flagRare(destination, "others go to ", scoreRare, report)
	lengths := make([]measure, len(c.samples))
	for i, s := range c.samples {
		lengths[i] = measure{s, float64(len(s.value.Text))}
	}
	farOut(sorted(lengths), func(m, median measure, _ float64) {
		if m.amount > 3*median.amount+20 {
			report(m.sample, scoreRare, "others are much shorter")
		}
	})
	c.flagRare(shape, "others are of the form ", 1, report)
}

var typeNames = [...]string{
	jsonvalue.String: "strings", jsonvalue.Number: "numbers", jsonvalue.Literal: "true, false or null", jsonvalue.Object: "objects", jsonvalue.Array: "lists", jsonvalue.Nested: "nested",
}

// farOut finds Tukey's far outliers, and in a batch too small for quartiles, what is ten times the median.
func farOut(measures []measure, found func(outlier, median measure, distance float64)) {
	if len(measures) < 2 {
		return
	}
	last := len(measures) - 1
	low, median, high := measures[(last+3)/4].amount, measures[last/2], measures[3*last/4].amount
	spread := high - low
	for _, m := range measures {
		beyond := max(m.amount-high, low-m.amount)
		tenfold := beyond > 0 && median.amount != 0 && math.Abs(m.amount) >= 10*math.Abs(median.amount)
		fenced := last >= 4 && spread > 0 && beyond > 3*spread
		wrongSign := m.amount < 0 && low > 0 && last >= 2
		if tenfold || fenced || wrongSign {
			distance := math.Abs(m.amount-median.amount) / max(spread, math.Abs(median.amount)/2, 1e-9)
			found(m, median, min(scoreRare/2+distance, scoreDeceptive-1))
		}
	}
}

// flagRare finds the samples whose trait few share, when nearly all the others fall into common ones.
func (c *column) flagRare(trait func(jsonvalue.Value) string, against string, score float64, report func(sample, float64, string)) {
	traits := make([]string, len(c.samples))
	counts := map[string]int{}
	commonest := ""
	for i, s := range c.samples {
		traits[i] = trait(s.value)
		if counts[traits[i]]++; counts[traits[i]] > counts[commonest] {
			commonest = traits[i]
		}
	}
	isRare := func(trait string) bool { return counts[trait] <= max(1, len(traits)/20) }
	rare := 0
	for _, trait := range traits {
		if isRare(trait) {
			rare++
		}
	}
	if !few(rare, len(traits)) || commonest == "" {
		return
	}
	for i, s := range c.samples {
		if isRare(traits[i]) {
			report(s, score, fmt.Sprintf("%d %s%s", counts[commonest], against, briefApart(commonest, traits[i])))
		}
	}
}

// destination is the host of a URL or the domain of an email address, or "".
func destination(value jsonvalue.Value) string {
	if _, rest, isURL := strings.Cut(value.Text, "://"); isURL {
		host, _, _ := strings.Cut(rest, "/")
		return strings.ToLower(host)
	}
	if at := strings.LastIndexByte(value.Text, '@'); at >= 0 && !strings.Contains(value.Text, " ") {
		return strings.ToLower(value.Text[at+1:])
	}
	return ""
}

// shape is a text's pattern, such as B-# for B-77, so that a "*" among order numbers stands out,
// as does "id > 0" among statements that end in "id = 7".
func shape(value jsonvalue.Value) string {
	const longestShaped = 16 << 10
	var pattern []rune
	for _, r := range value.Text[:min(len(value.Text), longestShaped)] {
		if unicode.IsDigit(r) {
			r = '#'
		}
		if r != '#' || len(pattern) == 0 || pattern[len(pattern)-1] != '#' {
			pattern = append(pattern, r)
		}
	}
	return string(pattern)
}
