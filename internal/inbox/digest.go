package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
	"signoff/internal/safetext"
)

// Digest sums up a batch so that no flagged target can be missed.
type Digest struct {
	// Flagged is in the order of the summary: by group, and within one the most telling first.
	Flagged []Target
	Groups  []Group

	rows []*Row
}

// FindingsByRow has an element for each flagged target.
func (d Digest) FindingsByRow() map[*Row][]inspect.Finding {
	findings := make(map[*Row][]inspect.Finding, len(d.Flagged))
	for _, target := range d.Flagged {
		findings[target.Row] = target.Findings
	}
	return findings
}

// Target is one approval of a batch.
type Target struct {
	Row *Row
	// Findings is the entry's own, and the ways in which it is unusual in this batch.
	Findings []inspect.Finding
	// Odd is those of Findings that come from comparing its values with the others'.
	Odd []inspect.Finding
	// Cells has one text for each of its group's Columns.
	Cells []Cell

	weight float64
}

// Flagged reports whether the target is marked with ▲.
func (t Target) Flagged() bool { return len(t.Findings) > 0 || t.Row.Flagged() }

// Cell is what a target holds at one path. The values of a list are joined.
type Cell struct {
	Text string
	// Absent is true if the target lacks the path, and Cut if Text is only the start.
	Absent, Cut bool
}

// Group is the targets of one tool, or of one other kind of subject.
type Group struct {
	Name string
	// Targets starts with the flagged ones, which Flagged counts.
	Targets []Target
	Flagged int
	// Columns is the paths at which the targets differ, and Shared what all have alike.
	Columns []string
	Shared  []Field
	// Totals sums each amount of money, apart for each currency.
	Totals []Field
	// Unread counts the texts that are too long to list, and Partial the targets with more values than were compared.
	Unread, Partial int
}

// Field is a path and what a group holds there.
type Field struct {
	Path string
	Cell
}

// The paths of what is no argument. A finding's evidence names them so.
const (
	textPath    = "the text"
	AgentPath   = "the agent"
	projectPath = "the project"
	sourcePath  = "the deployment"
	folderPath  = "the folder"
	sandboxPath = "the sandbox"
	reasonPath  = "the host's reason"
)

// Labels has the words that a table puts before or above each of them.
var Labels = map[string]string{
	textPath: "text", AgentPath: "asked by", projectPath: "in project", sourcePath: "sent to",
	folderPath: "runs in", sandboxPath: "sandbox", reasonPath: "why it asks",
}

// listedCharacters is the longest text that a summary lists whole.
const listedCharacters = 400

// NewDigest compares the rows of a batch.
func NewDigest(rows []*Row) Digest {
	groups := groupsOf(rows)
	flagStrays(groups, len(rows))
	return digestOf(rows, groups, (*Group).flagOutliers)
}

// Only is the digest of the rows that stay when others are left out for their findings.
// What is unusual is still judged among them all. Otherwise each outlier that goes would make one of the next.
func (d Digest) Only(rows []*Row) Digest {
	flagged := make(map[*Row]Target, len(d.Flagged))
	for _, target := range d.Flagged {
		flagged[target.Row] = target
	}
	return digestOf(rows, groupsOf(rows), func(g *Group, _ []*inspect.Column) {
		for i := range g.Targets {
			target := &g.Targets[i]
			target.Findings, target.weight = flagged[target.Row].Findings, flagged[target.Row].weight
		}
	})
}

// digestOf makes each group's table. flag gives the targets their findings.
func digestOf(rows []*Row, groups []Group, flag func(*Group, []*inspect.Column)) Digest {
	digest := Digest{Groups: groups, rows: rows}
	spansSources := slices.ContainsFunc(rows, func(row *Row) bool { return row.Source != rows[0].Source })
	for i := range groups {
		group := &groups[i]
		columns := group.readColumns(spansSources)
		flag(group, columns)
		group.tabulate(columns)
		group.putFlaggedFirst()
		digest.Flagged = append(digest.Flagged, group.Targets[:group.Flagged]...)
	}
	return digest
}

// groupsOf gives the largest group first.
func groupsOf(rows []*Row) []Group {
	nameOf := func(row *Row) string {
		if row.IsCall() {
			return row.Heading
		}
		return row.SubjectKind
	}
	var groups []Group
	for _, alike := range lists.Group(rows, nameOf) {
		targets := lists.Map(alike, func(row *Row) Target { return Target{Row: row, Findings: row.Findings} })
		groups = append(groups, Group{Name: nameOf(alike[0]), Targets: targets})
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(len(b.Targets), len(a.Targets)) })
	return groups
}

// Unchecked says, in whole sentences, what could not be checked, and for how many targets unless for all.
func (d Digest) Unchecked() []string {
	var sentences []string
	counts := map[string]int{}
	for _, row := range d.rows {
		for _, sentence := range row.Unchecked {
			if counts[sentence] == 0 {
				sentences = append(sentences, sentence)
			}
			counts[sentence]++
		}
	}
	for i, sentence := range sentences {
		if counts[sentence] < len(d.rows) {
			sentences[i] = fmt.Sprintf("%s (%d of %d).", strings.TrimSuffix(sentence, "."), counts[sentence], len(d.rows))
		}
	}
	return sentences
}

// flagStrays marks the few targets that are of another kind than the rest.
func flagStrays(groups []Group, total int) {
	var strays []*Target
	for _, group := range groups {
		if inspect.Few(len(group.Targets), total) {
			for i := range group.Targets {
				strays = append(strays, &group.Targets[i])
			}
		}
	}
	// In a batch that is a mix throughout, being of another kind sets nothing apart.
	if len(strays) == 0 || 3*len(strays) > total {
		return
	}
	const longestName = 48
	largest := groups[0]
	evidence := fmt.Sprintf("a different kind of request: %d others are %s",
		len(largest.Targets), safetext.Clip(largest.Name, longestName))
	for _, stray := range strays {
		stray.Findings = inspect.Merge(stray.Findings, []inspect.Finding{{Word: inspect.Unusual, Evidence: evidence}})
	}
}

// readColumns sorts the targets' values by path, and counts the targets that have more.
func (g *Group) readColumns(spansSources bool) []*inspect.Column {
	members := make([][]inspect.Field, len(g.Targets))
	for i, target := range g.Targets {
		fields, more := fieldsOf(target.Row, spansSources)
		members[i] = fields
		if more {
			g.Partial++
		}
	}
	return inspect.Columns(members)
}

// flagOutliers adds what is unusual to the targets' findings.
func (g *Group) flagOutliers(columns []*inspect.Column) {
	// Why a host asks is told in plain words, and is no finding.
	isCompared := func(column *inspect.Column) bool { return column.Path != sandboxPath && column.Path != reasonPath }
	for i, oddity := range inspect.Outliers(lists.Filter(columns, isCompared), len(g.Targets)) {
		if len(oddity.Findings) > 0 {
			target := &g.Targets[i]
			target.Findings, target.weight = inspect.Merge(target.Findings, oddity.Findings), oddity.Weight
			target.Odd = oddity.Findings
		}
	}
}

// tabulate fills in the group's table.
func (g *Group) tabulate(columns []*inspect.Column) {
	orderAsPreviewed(columns, g.Targets[0].Row.Preview())
	currencies := currenciesOf(columns, len(g.Targets))
	// Where targets have little in common, a table would have as many columns as values.
	const mostColumns = 64
	for _, column := range columns {
		isCount := column.Derived && Labels[column.Path] == ""
		switch {
		case isCount:
		case len(g.Columns) == mostColumns:
			g.Unread += len(column.Samples)
		default:
			g.add(column)
		}
		if len(g.Targets) > 1 && !column.Derived && inspect.IsMoney(column.Path) {
			g.Totals = append(g.Totals, totalsOf(column, currencies)...)
		}
	}
}

// orderAsPreviewed puts the short and decisive arguments first, as a row does: a path before its file's content.
func orderAsPreviewed(columns []*inspect.Column, preview approval.Preview) {
	rank := func(column *inspect.Column) int {
		if column.Path == folderPath || column.Path == sandboxPath {
			// These say more about a command than the model's own description of it.
			return 0
		}
		for i, member := range preview.Members {
			rest, under := strings.CutPrefix(column.Path, member.Key)
			if under && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				return i
			}
		}
		return len(preview.Members)
	}
	slices.SortStableFunc(columns, func(a, b *inspect.Column) int { return cmp.Compare(rank(a), rank(b)) })
}

// fieldsOf gives an entry's values, and reports whether it has more.
func fieldsOf(row *Row, withSource bool) (fields []inspect.Field, more bool) {
	entry := row.Entry
	fields, more = entry.Fields()
	// An argument may have any name, and must not pass for one of signoff's own fields.
	for i, field := range fields {
		if Labels[field.Path] != "" {
			fields = slices.Clone(fields)
			fields[i].Path = strconv.Quote(field.Path)
		}
	}
	// Nearly every entry adds its agent and its project.
	fields = slices.Grow(fields, 2)
	add := func(path, text string) {
		if text != "" {
			value := jsonvalue.OfString(text)
			fields = append(fields, inspect.Field{Path: path, Value: value, Derived: path != textPath})
		}
	}
	add(textPath, entry.Text)
	add(folderPath, entry.Folder())
	if entry.Setting.OutsideSandbox {
		add(sandboxPath, "outside")
	}
	add(reasonPath, entry.Setting.HostReason)
	add(AgentPath, entry.Agent)
	add(projectPath, row.Source.Names.Project(entry.ProjectID))
	if withSource {
		add(sourcePath, row.Source.Name)
	}
	return fields, more
}

// add makes a column of the table, or a shared field if every target has the same there.
func (g *Group) add(column *inspect.Column) {
	cells := slices.Repeat([]Cell{{Absent: true}}, len(g.Targets))
	holders, texts := column.ByMember()
	for i, member := range holders {
		cells[member] = Cell{Text: texts[i]}
	}
	for _, sample := range column.Samples {
		cells[sample.Member].Cut = cells[sample.Member].Cut || sample.Cut
	}

	alike := !slices.ContainsFunc(cells, func(cell Cell) bool { return cell != cells[0] })
	switch {
	case alike && column.Path == projectPath:
	case alike:
		g.Shared = append(g.Shared, Field{column.Path, g.listed(cells[0])})
	default:
		g.Columns = append(g.Columns, column.Path)
		for i, cell := range cells {
			g.Targets[i].Cells = append(g.Targets[i].Cells, g.listed(cell))
		}
	}
}

// listed cuts a text that is too long to list, and counts it as unread.
func (g *Group) listed(cell Cell) Cell {
	if len(cell.Text) > listedCharacters {
		clipped := safetext.Clip(cell.Text, listedCharacters)
		cell.Text, cell.Cut = clipped, cell.Cut || clipped != cell.Text
	}
	if cell.Cut {
		g.Unread++
	}
	return cell
}

// putFlaggedFirst goes by the order of the findings' words, and then by how far a target is from the rest.
func (g *Group) putFlaggedFirst() {
	rank := func(t Target) int {
		switch {
		case t.Row.Hidden || t.Row.RepeatedKey:
			return -1
		case len(t.Findings) > 0:
			return slices.Index(inspect.Words, t.Findings[0].Word)
		}
		return len(inspect.Words)
	}
	flagged := lists.Filter(g.Targets, Target.Flagged)
	rest := slices.DeleteFunc(g.Targets, Target.Flagged)
	slices.SortStableFunc(flagged, func(a, b Target) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.weight, a.weight))
	})
	g.Targets, g.Flagged = slices.Concat(flagged, rest), len(flagged)
}
