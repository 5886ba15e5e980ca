package inspect

import (
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// How much of a file stands round an edit.
const (
	// SurroundingLines is for each side, and SurroundingLineBytes for each line.
	SurroundingLines     = 3
	SurroundingLineBytes = 200
	// MaxShownMatches is for a Replace of every match.
	MaxShownMatches = 20
)

// SitedEdits gives a call's edits with what its asker read in their files. Any asker can send any reading, so it gives
// none if that does not fit the arguments.
func SitedEdits(arguments jsonvalue.Value, reading *client.FileReading) []FileEdit {
	if reading == nil {
		return nil
	}
	edits := EditsOf(arguments)
	if len(edits) != len(reading.Sites) {
		return nil
	}
	for i, site := range reading.Sites {
		edits[i].Site = &site
		if !edits[i].fitsSite() {
			return nil
		}
		edits[i].recount()
	}
	return edits
}

// ChangedEdits is SitedEdits for arguments that a reviewer has changed. It keeps what is still true of the reading.
func ChangedEdits(changed jsonvalue.Value, asked []FileEdit) []FileEdit {
	// Of several edits, each can move those after it.
	if len(asked) != 1 {
		return nil
	}
	edits := EditsOf(changed)
	if len(edits) != 1 || changed.Repeats() != nil {
		return nil
	}
	edit, was := &edits[0], asked[0]
	site := *was.Site
	site.Added, site.Removed, edit.Site = 0, 0, &site
	switch {
	case edit.Kind != was.Kind || edit.Path != was.Path || edit.Old != was.Old || edit.All != was.All:
		return nil
	case edit.Kind == Write:
		site.Added, site.Removed, site.Excerpts = LineCount(edit.New), site.Lines, nil
	case edit.Kind != Replace || (edit.New == "") != (was.New == ""):
		return nil
	}
	edit.recount()
	return edits
}

// fitsSite holds a site to the arguments, and to so little text that it cannot push them off the screen.
func (e FileEdit) fitsSite() bool {
	const mostLines = 2 * (SurroundingLines + 1)
	site := e.Site
	isLong := func(text string) bool {
		return LineCount(text) > mostLines || len(text) > 2*mostLines*SurroundingLineBytes
	}
	// A Write's excerpts must lie in order, and within its new text.
	oldLine, newLines := 1, 0
	for _, excerpt := range site.Excerpts {
		inPart := e.Kind == Replace || e.Kind == Chunk
		if excerpt.Line < oldLine || excerpt.Line > 1e9 || excerpt.Added < 0 || excerpt.Added > len(e.New) ||
			inPart && len(excerpt.Around) < 2 || slices.ContainsFunc(excerpt.Around, isLong) {
			return false
		}
		newLines += excerpt.Line - oldLine + excerpt.Added
		oldLine = excerpt.Line + LineCount(excerpt.Lost)
	}
	switch {
	case min(site.Lines, site.Matches, site.Added, site.Removed) < 0:
		return false
	case e.Kind == Write && site.State == "":
		return newLines <= LineCount(e.New) && site.Lines-site.Removed+site.Added == LineCount(e.New)
	}
	return e.Kind != Replace || e.ShownMatches() <= min(site.Matches, MaxShownMatches)
}

// Applies reports whether a Replace or a Chunk has been found in its file as often as it must be.
func (e FileEdit) Applies() bool { return e.Site.Matches == 1 || e.Site.Matches > 1 && e.All }

// ShownMatches is how many matches the excerpts have.
func (e FileEdit) ShownMatches() (count int) {
	for _, excerpt := range e.Site.Excerpts {
		count += len(excerpt.Around) - 1
	}
	return count
}

// Matched is what each match of a Replace takes out of the file.
func (e FileEdit) Matched() string {
	if e.Site.TakesLineEnd && e.New == "" {
		return e.Old + "\n"
	}
	return e.Old
}

// recount takes the counts of a Replace from the arguments, where the excerpts have every match.
func (e FileEdit) recount() {
	if e.Kind != Replace || e.ShownMatches() < e.Site.Matches {
		return
	}
	e.Site.Added, e.Site.Removed = 0, 0
	for _, excerpt := range e.Site.Excerpts {
		added, removed := CountChanges(strings.Join(excerpt.Around, e.Matched()), strings.Join(excerpt.Around, e.New))
		e.Site.Added += added
		e.Site.Removed += removed
	}
}

// countSites corrects the counts that the arguments alone gave.
func (h *headlineWriter) countSites(edits []FileEdit) {
	for _, edit := range edits {
		file, site := h.file(edit.Path), edit.Site
		switch isWhole := edit.Kind == Write || edit.Kind == Discard; {
		case isWhole && site.State != "":
			file.isReplaced = !site.State.MayBeMissing()
		case edit.Kind == Discard:
			file.removed += site.Lines
		case edit.Kind == Write:
			file.added, file.removed = site.Added, site.Removed
		case edit.Kind == Replace && (!edit.Applies() || site.Added+site.Removed == 0):
			file.atEachMatch = file.atEachMatch || edit.All
		case edit.Kind == Replace:
			added, removed := CountChanges(endLine(edit.Old), endLine(edit.New))
			file.added += site.Added - added
			file.removed += site.Removed - removed
		}
	}
}

// IsCredentials reports whether a path names a file of passwords and keys, or one of signoff's own.
func IsCredentials(path string) bool {
	return IsPrivate(path) || sensitiveFile(path) == "credentials"
}
