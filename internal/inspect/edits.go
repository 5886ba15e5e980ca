package inspect

import (
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// EditKind is how an edit changes its file.
type EditKind uint8

// The kinds of edit. Chunk and Discard are those of a patch in Codex's format.
const (
	// Replace puts New in the place of Old, wherever in a line that is.
	Replace EditKind = iota
	// Write makes New the whole file.
	Write
	// Chunk puts New in the place of Old, which is whole lines.
	Chunk
	// Discard loses what the file holds: it is deleted, added anew with the text New, or another is moved over it.
	Discard
)

// FileEdit is one change that a call makes to a file.
type FileEdit struct {
	Kind           EditKind
	Path, Old, New string
	// All is true if a Replace is for every match.
	All bool
	// A Chunk lies after the line Anchor, and after the chunk before it if it Follows one. AtEnd ties it to the last line.
	Anchor         string
	Follows, AtEnd bool
	// Deletes is true if a Discard leaves no file. MovedFrom is the file that takes its place.
	Deletes   bool
	MovedFrom string
	// InPatch is its lines in its patch, counted from 0.
	InPatch Range
	// Site is nil unless its asker has read the file.
	Site *client.EditSite
}

// EditsOf gives the edits that a call's arguments make, in order.
func EditsOf(arguments jsonvalue.Value) []FileEdit { return editsIn(arguments, "") }

func editsIn(object jsonvalue.Value, file string) []FileEdit {
	if object.Type != jsonvalue.Object {
		return nil
	}
	var edits []FileEdit
	parts, _ := Parts(object, file)
	all := slices.ContainsFunc(parts, func(part Part) bool {
		return Among(PlainKey(part.Value.Key), "replaceall allowmultiple") && part.Value.Text == "true"
	})
	for _, part := range parts {
		switch {
		case part.Kind == Patch:
			edits = append(edits, PatchEdits(part.Value.Text)...)
		case part.File == "":
		case part.Kind == Edit:
			edits = append(edits, FileEdit{Kind: Replace, Path: part.File, Old: part.Value.Text, New: part.With.Text, All: all})
		case part.Kind == Code:
			edits = append(edits, FileEdit{Kind: Write, Path: part.File, New: part.Value.Text})
		case part.Value.Type == jsonvalue.Array:
			for item := range part.Value.Items() {
				edits = append(edits, editsIn(item, part.File)...)
			}
		}
	}
	return edits
}

// PatchEdits reads a patch in Codex's format. It gives none for a unified diff.
func PatchEdits(patch string) []FileEdit {
	if !strings.HasPrefix(strings.TrimSpace(patch), codexPatchStart) {
		return nil
	}
	var edits []FileEdit
	// chunk is what the next lines belong to, if no edit is open.
	var chunk FileEdit
	lines := slices.Collect(PatchLines(patch))
	for at := 0; at < len(lines); {
		line, header := lines[at], strings.TrimSpace(lines[at].Text)
		edit := FileEdit{Kind: Discard, Path: line.File, InPatch: Range{at, at + 1}}
		switch {
		case strings.HasPrefix(header, "*** Update File: ") && line.File != "":
			chunk = FileEdit{Kind: Chunk, Path: line.File}
		case strings.HasPrefix(header, "*** Move to: ") && line.File != "":
			edit.MovedFrom, chunk.Path = chunk.Path, line.File
			edits = append(edits, edit)
		case line.File != "":
			edit.Deletes = strings.HasPrefix(header, "*** Delete File: ")
			_, edit.New, _ = patchBody(lines[at+1:])
			edits, chunk = append(edits, edit), FileEdit{}
		case strings.HasPrefix(line.Text, "@@"):
			chunk.Anchor = strings.TrimPrefix(strings.TrimRight(line.Text[len("@@"):], "\r\n"), " ")
		case chunk.Path != "" && line.InBody():
			edit = chunk
			var length int
			edit.Old, edit.New, length = patchBody(lines[at:])
			edit.InPatch.Start, edit.InPatch.End = at, at+length
			edit.AtEnd = at+length < len(lines) && strings.TrimSpace(lines[at+length].Text) == "*** End of File"
			edits, chunk = append(edits, edit), FileEdit{Kind: Chunk, Path: chunk.Path, Follows: true}
		case header == "*** End Patch":
			return edits
		}
		at = edit.InPatch.End
	}
	return edits
}

// InBody reports whether a line of Codex's patch stands for one of a file. An empty one may lack its sign.
func (l PatchLine) InBody() bool { return l.Kind != Header || strings.Trim(l.Text, "\r\n") == "" }

// patchBody gives both sides of the lines up to the next header, and their number.
func patchBody(lines []PatchLine) (before, after string, length int) {
	var old, updated strings.Builder
	for ; length < len(lines) && lines[length].InBody(); length++ {
		line := lines[length]
		text := strings.TrimSuffix(line.Text[1:], "\n") + "\n"
		if line.Kind != Added {
			old.WriteString(text)
		}
		if line.Kind != Removed {
			updated.WriteString(text)
		}
	}
	return old.String(), updated.String(), length
}

// CountChanges gives the lines that a diff of two texts adds and removes.
func CountChanges(before, after string) (added, removed int) {
	return CountLines(before, after, DiffLines(before, after))
}

// CountLines is CountChanges for a diff that has been made.
func CountLines(before, after string, changes []Change) (added, removed int) {
	for _, change := range changes {
		added += LineCount(change.New.Of(after))
		removed += LineCount(change.Old.Of(before))
	}
	return added, removed
}
