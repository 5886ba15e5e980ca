package editsite

import (
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
)

// patch finds a chunk where Codex does: at its first match after its anchor and the chunk before it.
func (r *reader) patch(f *file, edit inspect.FileEdit, site *client.EditSite) {
	if !edit.Follows {
		f.next, f.shift = 0, 0
	}
	lines, old, updated := splitLines(f.text), splitLines(edit.Old), splitLines(edit.New)
	if edit.Anchor != "" {
		at := seek(lines, []string{edit.Anchor}, f.next, false)
		if at < 0 {
			return
		}
		f.next = at + 1
	}
	// Lines with nothing round them go to the end, whatever their anchor.
	at := len(lines)
	if len(old) > 0 {
		at = seek(lines, old, f.next, edit.AtEnd)
	}
	if at < 0 && old[len(old)-1] == "" {
		// A last empty line may only part the chunk from what follows it.
		old, updated = old[:len(old)-1], splitLines(strings.TrimSuffix(edit.New, "\n"))
		at = seek(lines, old, f.next, edit.AtEnd)
	}
	if at < 0 {
		return
	}
	site.Matches = 1
	start := linesBelow(f.text, 0, at)
	end := linesBelow(f.text, start, len(old))
	// The chunk's own unchanged lines count towards those round it.
	above, below := inspect.SurroundingLines, inspect.SurroundingLines
	if changes := inspect.DiffLines(edit.Old, edit.New); len(changes) > 0 {
		above -= inspect.LineCount(edit.Old[:changes[0].Old.Start])
		below -= inspect.LineCount(edit.Old[changes[len(changes)-1].Old.End:])
	}
	from := linesBelow(f.text, 0, at-max(above, 0))
	r.add(site, client.Excerpt{Line: max(lineAt(f.text, from)-f.shift, 1), Around: []string{
		strings.TrimPrefix(excerpt(f.text, from, start), "\ufeff"), excerpt(f.text, end, linesBelow(f.text, end, below)),
	}})
	f.text = strings.Join(append(slices.Replace(lines, at, at+len(old), updated...), ""), "\n")
	if len(old) > 0 {
		f.next = at + len(updated)
		f.shift += len(updated) - len(old)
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
		from = max(last, 0)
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
