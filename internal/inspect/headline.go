package inspect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
	"signoff/internal/shell"
	"signoff/internal/wording"
)

// PieceKind is what a piece of a headline stands for.
type PieceKind uint8

// The kinds of piece, in the order in which a headline has them. A file is followed by its own counts.
const (
	CommandPiece PieceKind = iota
	StatementPiece
	FilePiece
	// AddedPiece and RemovedPiece count lines, as in "+4" and "-1".
	AddedPiece
	RemovedPiece
	// ObjectPiece is the id that the call acts on, or the recipient of a message.
	ObjectPiece
	AmountPiece
	ValuePiece
	// TextPiece is prose or a program.
	TextPiece
	// MorePiece is a mark for the arguments that were left out.
	MorePiece
)

// Piece is one part of a headline. It shares no memory with the call, and its secrets are masked.
type Piece struct {
	Kind PieceKind
	// Key is the argument that it comes from. Label is set where Text would not be understood alone.
	Key, Label string
	// Text is cut with a mark. A command or a statement keeps its line breaks.
	Text string
}

// Headline is what a call does, for one line. The most telling piece comes first.
type Headline []Piece

const (
	maxHeadlineCharacters = 300
	maxHeadlinePieces     = 12
)

// String is the headline as plain text.
func (h Headline) String() string {
	return wording.Join(h, "  ", func(piece Piece) string { return Fact{piece.Label, piece.Text}.labelled() })
}

// lazyHeadline is made when it is first asked for, since most calls are never drawn.
type lazyHeadline struct {
	once         sync.Once
	arguments    jsonvalue.Value
	folder, root string
	made         Headline
}

// newLazyHeadline copies short arguments. Longer ones would take more room than the headline, which is then made now.
func newLazyHeadline(tool string, arguments jsonvalue.Value, place client.Place, edits []FileEdit) *lazyHeadline {
	const longestKept = 1 << 10
	h := &lazyHeadline{folder: place.Folder, root: place.Root}
	if len(arguments.Text) > longestKept || edits != nil {
		h.once.Do(func() { h.made = HeadlineOf(tool, arguments, place, edits...) })
	} else {
		h.arguments = arguments
		h.arguments.Text = strings.Clone(arguments.Text)
	}
	return h
}

// Headline is what the call does, with paths from the top of its repository.
func (c *Call) Headline() Headline {
	h := c.headline
	h.once.Do(func() { h.made = HeadlineOf(c.Tool, h.arguments, client.Place{Folder: h.folder, Root: h.root}) })
	return h.made
}

// HeadlineOf sums up a call. The place may be empty.
func HeadlineOf(tool string, arguments jsonvalue.Value, place client.Place, edits ...FileEdit) Headline {
	parts, all := partsOf(arguments)
	h := headlineWriter{place: place, objects: idObjects(readToolName(tool), parts)}
	isCommand := slices.ContainsFunc(parts, func(part Part) bool { return part.Kind == Shell })
	for _, part := range parts {
		if !isCommand || !isRemark(part.Value) {
			h.add(part)
		}
	}
	h.countSites(edits)
	h.addFiles()
	rank := func(piece Piece) PieceKind {
		if piece.Kind == AddedPiece || piece.Kind == RemovedPiece {
			return FilePiece
		}
		return piece.Kind
	}
	slices.SortStableFunc(h.pieces, func(a, b Piece) int { return cmp.Compare(rank(a), rank(b)) })
	if !all || len(h.pieces) > maxHeadlinePieces {
		return append(slices.Clone(h.pieces[:min(len(h.pieces), maxHeadlinePieces)]), Piece{Kind: MorePiece, Text: "…"})
	}
	return h.pieces
}

// partsOf is Parts for any arguments, with those inside {"input": {…}} in its place.
func partsOf(arguments jsonvalue.Value) ([]Part, bool) {
	if arguments.Type == jsonvalue.Absent {
		return nil, true
	}
	if arguments.Type != jsonvalue.Object {
		return []Part{ItemPart(arguments, "", "")}, true
	}
	parts, all := Parts(arguments, "")
	opened := make([]Part, 0, len(parts))
	for _, part := range parts {
		if part.Value.Type == jsonvalue.Object && Among(PlainKey(part.Value.Key), groupKeys) && len(opened) < maxMembers {
			inner, allInner := Parts(part.Value, part.File)
			opened, all = append(opened, inner...), all && allInner
		} else {
			opened = append(opened, part)
		}
	}
	return opened, all
}

type headlineWriter struct {
	place   client.Place
	objects []Object
	pieces  Headline
	files   []changedFile
}

type changedFile struct {
	key, name      string
	added, removed int
	// atEachMatch is true if the counts are those of one match, of an edit that replaces all.
	atEachMatch bool
	// isReplaced is true if its lines are lost, and were not counted.
	isDeleted, isReplaced bool
}

func (h *headlineWriter) put(kind PieceKind, key, label, text string) {
	h.pieces = append(h.pieces, Piece{
		Kind: kind, Key: strings.Clone(brief(key)), Label: strings.Clone(brief(label)),
		Text: strings.Clone(safetext.MaskedStart(key, text, maxHeadlineCharacters)),
	})
}

func (h *headlineWriter) add(part Part) {
	value := part.Value
	switch {
	case part.Kind == Shell && part.Argv() != nil:
		h.put(CommandPiece, value.Key, "", shell.Join(part.Argv()))
	case part.Kind == Shell:
		h.put(CommandPiece, value.Key, "", strings.TrimSpace(value.Text))
	case part.Kind == SQL:
		h.put(StatementPiece, value.Key, "", strings.TrimSpace(value.Text))
	case h.countLines(part):
	case value.Key == "planFilePath":
		// Claude Code makes this name up, and it would push the plan itself off the row.
	case part.Kind == Recipient || slices.ContainsFunc(h.objects, func(o Object) bool { return o.Name == value.Text }):
		h.put(ObjectPiece, value.Key, h.objectLabel(value), listed(value))
	case part.Kind != Plain || PlainKey(value.Key) == "description" || value.Key == "":
		h.put(TextPiece, value.Key, "", listed(value))
	case IsMoney(value.Key) && !value.Container():
		h.put(AmountPiece, value.Key, value.Key, value.Text)
	case Among(PlainKey(value.Key), folderKeys) && value.Type == jsonvalue.String:
		if folder := h.within(value.Text); folder != "." {
			h.put(ValuePiece, value.Key, "in", folder)
		}
	default:
		h.put(ValuePiece, value.Key, labelOf(value.Key), listed(value))
	}
}

// objectLabel is "" unless an id needs its key: a bare number, one of two ids, or a copy's recipient.
func (h *headlineWriter) objectLabel(id jsonvalue.Value) string {
	if len(h.objects) > 1 || !strings.ContainsFunc(id.Text, isNotDigit) || Among(PlainKey(id.Key), "cc bcc") {
		return labelOf(id.Key)
	}
	return ""
}

func labelOf(key string) string {
	return strings.TrimSuffix(strings.TrimSuffix(key, "_id"), "Id")
}

// listed gives the values in a list or an object without JSON's signs, and with the keys that they need.
func listed(value jsonvalue.Value) string {
	if !value.Container() || value.Empty() {
		return value.Shown()
	}
	separator := " "
	if value.Type == jsonvalue.Array {
		separator = ", "
	}
	var texts []string
	length := 0
	for item := range value.Items() {
		text := safetext.MaskedStart(item.Key, listed(item), maxHeadlineCharacters)
		if item.Key != "" && !isWord(item) {
			text = brief(item.Key) + " " + text
		}
		texts = append(texts, text)
		if length += len(text) + 1; length > 4*maxHeadlineCharacters {
			break
		}
	}
	return strings.Join(texts, separator)
}

// countLines notes what a part does to files, and reports whether it is about files at all.
func (h *headlineWriter) countLines(part Part) bool {
	switch {
	case part.Kind == Path:
		h.file(part.Value.Text).key = part.Value.Key
	case part.Kind == Code && part.File != "":
		h.file(part.File).added += LineCount(part.Value.Text)
	case part.Kind == Edit && part.File != "":
		file := h.file(part.File)
		// An edit's last line has no line end, which would make a line that is added after it count twice.
		added, removed := CountChanges(endLine(part.Value.Text), endLine(part.With.Text))
		file.added += added
		file.removed += removed
	case part.Kind == Patch:
		h.countPatch(part)
	case part.Value.Type == jsonvalue.Array && part.File != "" && !part.Value.Empty():
		var edits []Part
		for item := range part.Value.Items() {
			inner, _ := Parts(item, part.File)
			at := slices.IndexFunc(inner, func(part Part) bool { return part.Kind == Edit })
			if at < 0 {
				return false
			}
			edits = append(edits, inner[at])
		}
		for _, edit := range edits {
			h.countLines(edit)
		}
	default:
		return false
	}
	return true
}

func (h *headlineWriter) countPatch(part Part) {
	name := part.File
	for line := range PatchLines(part.Value.Text) {
		switch {
		case line.File == "/dev/null":
			if strings.HasPrefix(line.Text, "+++") {
				h.file(name).isDeleted = true
			}
		case line.File != "":
			name = patchedFile(line)
			h.file(name).isDeleted = strings.HasPrefix(line.Text, "*** Delete")
		case line.Kind == Added:
			h.file(name).added++
		case line.Kind == Removed:
			h.file(name).removed++
		}
	}
}

// patchedFile is the file that a header names, without git's a/ or b/.
func patchedFile(header PatchLine) string {
	if strings.HasPrefix(header.Text, "--- a/") || strings.HasPrefix(header.Text, "+++ b/") {
		return header.File[len("a/"):]
	}
	return header.File
}

// file gives the counts of a file. Those past what a headline can hold share the last.
func (h *headlineWriter) file(name string) *changedFile {
	at := slices.IndexFunc(h.files, func(file changedFile) bool { return file.name == name })
	if at >= 0 {
		return &h.files[at]
	}
	if len(h.files) <= maxHeadlinePieces {
		h.files = append(h.files, changedFile{name: name})
	}
	return &h.files[len(h.files)-1]
}

func (h *headlineWriter) addFiles() {
	for _, file := range h.files {
		if file.name != "" {
			h.put(FilePiece, file.key, "", h.within(file.name))
		}
		if file.added > 0 {
			h.put(AddedPiece, "", "", fmt.Sprint("+", file.added))
		}
		if file.removed > 0 {
			h.put(RemovedPiece, "", "", fmt.Sprint("-", file.removed))
		}
		switch {
		case file.isDeleted:
			h.put(RemovedPiece, "", "", "deleted")
		case file.isReplaced:
			h.put(RemovedPiece, "", "", "replaced")
		case file.atEachMatch:
			h.put(RemovedPiece, "", "", "at each match")
		}
	}
}

// within gives a path from the top of its repository. One that is or may be outside stays as it is written.
func (h *headlineWriter) within(file string) string {
	root := cmp.Or(h.place.Root, h.place.Folder)
	if root == "" || strings.HasPrefix(file, "~") || slices.Contains(strings.Split(file, "/"), "..") {
		return file
	}
	whole := inFolder(h.place.Folder, file)
	if inside, ok := strings.CutPrefix(whole+"/", root+"/"); ok {
		return path.Clean(inside)
	}
	return file
}

func inFolder(folder, file string) string {
	if strings.IndexAny(file, "/~") == 0 {
		return path.Clean(file)
	}
	return path.Join(folder, file)
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
