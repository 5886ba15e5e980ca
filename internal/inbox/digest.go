package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
)

// Digest sums up a batch so that the odd one out cannot be missed.
type Digest struct {
	// Odd holds the entries unlike the others, the oddest first.
	Odd    []Oddity
	Groups []Group
}

// Oddity is an entry and the ways in which it stands out.
type Oddity struct {
	Entry   *Entry
	Reasons []string
	score   float64
}

// Group is the entries of one tool, or of one other kind of subject.
type Group struct {
	Name    string
	Entries []*Entry
	// Shared is the fields that all have alike, and Varied the rest with their ranges.
	Shared, Varied []Field
}

// Field is an argument's path and what the group holds there.
type Field struct{ Path, Text string }

// Scores put what can deceive above what is merely unusual. A number scores by its distance from the rest.
const (
	scoreDeceptive = 1000
	scoreStructure = 100
	scoreRare      = 10
)

// sample is one value of one entry.
type sample struct {
	entry *Entry
	value jsonvalue.Value
}

// column is the samples at one path, in the order of the entries.
type column struct {
	path    string
	samples []sample
	// derived is true for what signoff adds to the arguments: it is shown only when it varies.
	derived bool
}

type flagFunc func(entry *Entry, score float64, reason string)

// NewDigest compares the entries of a batch.
func NewDigest(entries []*Entry, names Names) Digest {
	var digest Digest
	odd := map[*Entry]*Oddity{}
	flag := func(entry *Entry, score float64, reason string) {
		if odd[entry] == nil {
			odd[entry] = &Oddity{Entry: entry}
		}
		// Three reasons make the point, and an entry can have thousands of odd values.
		if oddity := odd[entry]; len(oddity.Reasons) < 3 && !slices.Contains(oddity.Reasons, reason) {
			oddity.Reasons = append(oddity.Reasons, reason)
		}
		odd[entry].score = max(odd[entry].score, score)
	}

	groupAt := map[string]int{}
	for _, entry := range entries {
		name := cmp.Or(entry.Tool, entry.SubjectKind)
		if _, ok := groupAt[name]; !ok {
			groupAt[name] = len(digest.Groups)
			digest.Groups = append(digest.Groups, Group{Name: name})
		}
		group := &digest.Groups[groupAt[name]]
		group.Entries = append(group.Entries, entry)
		if entry.Hidden {
			flag(entry, scoreDeceptive, "has hidden characters")
		}
		if entry.RepeatedKey {
			flag(entry, scoreDeceptive, "repeats a key")
		}
	}
	slices.SortStableFunc(digest.Groups, func(a, b Group) int { return cmp.Compare(len(b.Entries), len(a.Entries)) })
	var strays []*Entry
	for i := range digest.Groups {
		group := &digest.Groups[i]
		if group.compare(names, flag); few(len(group.Entries), len(entries)) {
			strays = append(strays, group.Entries...)
		}
	}
	// In a batch that is a mix throughout, being of another kind sets nothing apart.
	for i := 0; i < len(strays) && 3*len(strays) <= len(entries); i++ {
		largest := digest.Groups[0]
		flag(strays[i], scoreStructure, fmt.Sprintf("a different kind of request: %d others are %s", len(largest.Entries), brief(largest.Name)))
	}

	for _, entry := range entries {
		if oddity := odd[entry]; oddity != nil {
			digest.Odd = append(digest.Odd, *oddity)
		}
	}
	slices.SortStableFunc(digest.Odd, func(a, b Oddity) int { return cmp.Compare(b.score, a.score) })
	return digest
}

func (g *Group) compare(names Names, flag flagFunc) {
	for _, column := range columnsOf(g.Entries, names) {
		holders, texts := column.byEntry()
		alike := len(holders) == len(g.Entries) && !slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] })
		switch {
		case alike && (!column.derived || column.path == agentPath):
			g.Shared = append(g.Shared, Field{column.path, texts[0]})
		case !alike:
			text := column.describe()
			if len(holders) < len(g.Entries) {
				text += fmt.Sprintf(" (in %d of %d)", len(holders), len(g.Entries))
			}
			g.Varied = append(g.Varied, Field{column.path, text})
			column.flagPresence(holders, g.Entries, flag)
			column.flagValues(flag)
		}
	}
}

const agentPath = "(agent)"

func columnsOf(entries []*Entry, names Names) []*column {
	var columns []*column
	byPath := map[string]*column{}
	for _, entry := range entries {
		add := func(path string, value jsonvalue.Value, derived bool) {
			if byPath[path] == nil {
				byPath[path] = &column{path: path, derived: derived}
				columns = append(columns, byPath[path])
			}
			byPath[path].samples = append(byPath[path].samples, sample{entry, value})
		}
		var flatten func(path string, value jsonvalue.Value)
		flatten = func(path string, value jsonvalue.Value) {
			if value.Type == jsonvalue.Array {
				add(path+" (items)", jsonvalue.Value{Type: jsonvalue.Number, Text: fmt.Sprint(value.Len())}, true)
			}
			if value.Empty() && value.Type != jsonvalue.Absent && (path != "" || value.Type != jsonvalue.Object) {
				add(cmp.Or(path, "(value)"), value, false)
			}
			items, _ := value.List(1000)
			for _, item := range items {
				if value.Type == jsonvalue.Array {
					flatten(path+"[]", item)
				} else {
					flatten(strings.TrimPrefix(path+"."+item.Key, "."), item)
				}
			}
		}
		flatten("", entry.Details)
		for _, derived := range []Field{{"(text)", entry.Text}, {agentPath, entry.Agent}, {"(project)", names.Project(entry.ProjectID)}} {
			if derived.Text != "" {
				add(derived.Path, jsonvalue.Value{Type: jsonvalue.String, Text: derived.Text}, derived.Path != "(text)")
			}
		}
	}
	return columns
}

// byEntry gives the entries that have the path, each with its values there as one text.
func (c *column) byEntry() (holders []*Entry, texts []string) {
	for start, end := 0, 0; start < len(c.samples); start = end {
		var values []string
		for ; end < len(c.samples) && c.samples[end].entry == c.samples[start].entry; end++ {
			values = append(values, c.samples[end].value.Shown())
		}
		holders, texts = append(holders, c.samples[start].entry), append(texts, strings.Join(values, ", "))
	}
	return holders, texts
}
