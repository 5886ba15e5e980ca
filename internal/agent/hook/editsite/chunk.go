package editsite

import (
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
)

// patching is how far the chunks for one file have come. Each is looked for in the text that the first one met.
type patching struct {
	text string
	// The next chunk lies at or after the line next. The earlier ones have added shift lines above that.
	next, shift int
	// around is from the last chunk's excerpt, and below is where its second half lies.
	around []string
	below  inspect.Range
}

// find gives a chunk's first line as Codex does: its first match after its anchor and the chunk before it, or -1.
func (p *patching) find(edit inspect.FileEdit) (at int, old, updated []string) {
	lines, old, updated := splitLines(p.text), splitLines(edit.Old), splitLines(edit.New)
	if edit.Anchor != "" {
		if at = seek(lines, []string{edit.Anchor}, p.next, false); at < 0 {
			return -1, nil, nil
		}
		p.next = at + 1
	}
	// Lines with nothing round them go to the end, whatever their anchor.
	if len(old) == 0 {
		return len(lines), nil, updated
	}
	at = seek(lines, old, p.next, edit.AtEnd)
	if at < 0 && old[len(old)-1] == "" {
		// A last empty line may only part the chunk from what follows it.
		old, updated = old[:len(old)-1], splitLines(strings.TrimSuffix(edit.New, "\n"))
		at = seek(lines, old, p.next, edit.AtEnd)
	}
	return at, old, updated
}

func (r *reader) patch(f *file, edit inspect.FileEdit, site *client.EditSite) {
	p := &f.patching
	if !edit.Follows {
		*p = patching{text: f.text}
	}
	at, old, updated := p.find(edit)
	if at < 0 {
		return
	}
	site.Matches = 1
	start := linesBelow(p.text, 0, at)
	end := linesBelow(p.text, start, len(old))
	// The chunk's own unchanged lines count towards those round it.
	above, below := inspect.SurroundingLines, inspect.SurroundingLines
	if changes := inspect.DiffLines(edit.Old, edit.New); len(changes) > 0 {
		above -= inspect.LineCount(edit.Old[:changes[0].Old.Start])
		below -= inspect.LineCount(edit.Old[changes[len(changes)-1].Old.End:])
	}
	from := linesAbove(p.text, start, above)
	if p.around != nil && p.below.Start <= start {
		// No line is shown twice, and none that this chunk changes may look as if it stayed.
		between := min(p.below.End, start)
		p.around[1], from = excerpt(p.text, p.below.Start, between), max(from, between)
	}
	p.below = inspect.Range{Start: end, End: linesBelow(p.text, end, below)}
	p.around = []string{excerpt(p.text, from, start), excerpt(p.text, end, p.below.End)}
	r.add(site, client.Excerpt{Line: lineAt(p.text, from), Around: p.around})

	lines := splitLines(f.text)
	first := at + p.shift
	f.text = strings.Join(append(slices.Replace(lines, first, first+len(old), updated...), ""), "\n")
	if len(old) > 0 {
		p.next = at + len(old)
		p.shift += len(updated) - len(old)
	}
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// seek finds lines as they are, or else without the spaces at their ends, or else without those at their starts too.
func seek(lines, sought []string, from int, atEnd bool) int {
	last := len(lines) - len(sought)
	if atEnd {
		from = max(last, from)
	}
	for _, trim := range []func(string) string{
		func(line string) string { return line },
		func(line string) string { return strings.TrimRight(line, " \t") },
		strings.TrimSpace,
	} {
		for at := from; at <= last; at++ {
			if slices.EqualFunc(lines[at:at+len(sought)], sought, func(a, b string) bool { return trim(a) == trim(b) }) {
				return at
			}
		}
	}
	return -1
}
