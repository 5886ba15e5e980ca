package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/wording"
)

// This file shows an edit in its file. What the call removes and writes always comes from its arguments.
// The asker's reading adds only numbers, the dim lines round a change, and the lines that would be lost.

// fileLines numbers the lines of a diff as they are in the file before the edit. A nil one gives no numbers.
type fileLines struct {
	// next is 0 where it is not known.
	next, digits int
	// folded is true once some of the new text has been left out.
	folded bool
}

func newFileLines(edits ...inspect.FileEdit) *fileLines {
	last := 0
	for _, edit := range edits {
		last = max(last, edit.Site.Lines)
		for _, excerpt := range edit.Site.Excerpts {
			last = max(last, excerpt.Line+inspect.LineCount(strings.Join(excerpt.Around, edit.Old)))
		}
	}
	if last == 0 {
		return nil
	}
	return &fileLines{digits: len(fmt.Sprint(last))}
}

// row writes a line of a diff that stands for so many lines of the file. Only one that is a single line has a number.
func (d diffWriter) row(sign, text Text, lines int) {
	if d.file == nil {
		d.codeLine(d.indent, sign, text)
		return
	}
	blank := strings.Repeat(" ", d.file.digits+1)
	number := blank
	if d.file.next > 0 {
		if lines == 1 {
			number = fmt.Sprintf("%*d ", d.file.digits, d.file.next)
		}
		d.file.next += lines
	}
	first := d.gutter(d.indent, slices.Concat(Dim.Of(number), sign))
	d.hang(gutters{first, first, d.gutter(d.indent, border.Of(blank+"↳ "))}, text)
}

func (d diffWriter) noteFold() {
	if d.file != nil {
		d.file.folded = true
	}
}

// fromFile styles text that is the asker's word, and no part of the call.
func fromFile(text string) styled {
	return styled{text, slices.Repeat([]Style{Dim}, len(text))}
}

func (s styled) isFromFile() bool {
	return len(s.styles) == len(s.text) && !slices.ContainsFunc(s.styles, func(style Style) bool { return style != Dim })
}

// amid puts a text of the call in the place of each match.
func amid(around []string, match styled) styled {
	var whole styled
	for i, text := range around {
		if i > 0 {
			whole.text += match.text
			whole.styles = append(whole.styles, match.styles...)
			whole.styles = append(whole.styles, make([]Style, len(whole.text)-len(whole.styles))...)
		}
		whole.text += text
		whole.styles = append(whole.styles, fromFile(text).styles...)
	}
	return whole
}

// takeEdit gives the next edit of the call that a part makes, if its file was looked at.
func (c *callView) takeEdit(kind inspect.EditKind, file, old, updated string) (inspect.FileEdit, bool) {
	if len(c.edits) == 0 {
		return inspect.FileEdit{}, false
	}
	edit := c.edits[0]
	if edit.Kind != kind || edit.Path != file || edit.Old != old || edit.New != updated {
		return inspect.FileEdit{}, false
	}
	c.edits = c.edits[1:]
	return edit, true
}

// replaceView shows a replacement among the lines round it.
func (w valueWriter) replaceView(part inspect.Part) fittedView {
	view := w.editView(part)
	edit, isSited := w.call.takeEdit(inspect.Replace, part.File, part.Value.Text, part.With.Text)
	if !isSited {
		return view
	}
	site, alone := edit.Site, view.write
	if edit.Applies() && edit.Old != edit.New {
		view.note = countsNote(site)
	} else if edit.All && site.State != "" && edit.Old != "" {
		view.note = view.note.And(Warn, "  at each match")
	}
	view.write = func(indent int) {
		d := diffWriter{writer: w.writer, indent: indent, file: newFileLines(edit)}
		d.siteRemark(edit)
		if !edit.Applies() || len(site.Excerpts) == 0 {
			alone(indent)
			return
		}
		updated := withColours(edit.New, w.call.rendered[coloursKey(part)])
		for i, excerpt := range site.Excerpts {
			if i > 0 {
				d.row(border.Of("…"), nil, 0)
			}
			d.file.next = excerpt.Line
			before, after := amid(excerpt.Around, styled{text: edit.Matched()}), amid(excerpt.Around, updated)
			d.diff(before, after, inspect.DiffLines(before.text, after.text))
		}
		if more := site.Matches - edit.ShownMatches(); more > 0 {
			d.row(border.Of("… "), Warn.Of(fmt.Sprintf("and the same at %d more", more)), 0)
		}
	}
	return view
}

func countsNote(site *client.EditSite) Text {
	var note Text
	if site.Added+site.Removed > 0 {
		note = diffNote(1, site.Removed, site.Added)
	}
	if site.Matches > 1 {
		note = note.And(Warn, fmt.Sprintf("  at all %d matches", site.Matches))
	}
	return note
}

// writeView shows what a file's new content changes. Which lines stay is only the asker's word, so if that folds any
// away, all of the content follows.
func (w valueWriter) writeView(part inspect.Part) (fittedView, bool) {
	view := w.codeView(part)
	edit, isSited := w.call.takeEdit(inspect.Write, part.File, "", part.Value.Text)
	if !isSited {
		return view, part.Value.Text != ""
	}
	site, content := edit.Site, view.write
	view.note = slices.Concat(view.note, countsNote(site))
	view.write = func(indent int) {
		d := diffWriter{writer: w.writer, indent: indent, file: newFileLines(edit)}
		d.siteRemark(edit)
		if len(site.Excerpts) == 0 {
			content(indent)
			return
		}
		d.lost(edit, withColours(edit.New, w.call.rendered[coloursKey(part)]))
		if d.file.folded && edit.New != "" {
			w.gap()
			w.hang(beside(w.gutter(indent, nil)), Dim.Of("All that is written"))
			content(indent)
		}
	}
	return view, true
}

// lost shows the lines that go from a file, among those of the text that takes its place.
func (d diffWriter) lost(edit inspect.FileEdit, updated styled) {
	starts := []int{0}
	for line := range updated.lines() {
		starts = append(starts, starts[len(starts)-1]+len(line.text))
	}
	var changes []inspect.Change
	var lost string
	// shift is how many lines further down the new text has a line of the file.
	shift, added, removed := 0, 0, 0
	for _, excerpt := range edit.Site.Excerpts {
		offset := func(line int) int { return starts[min(line-1+shift, len(starts)-1)] }
		changes = append(changes, inspect.Change{
			Old: inspect.Range{Start: len(lost), End: len(lost) + len(excerpt.Lost)},
			New: inspect.Range{Start: offset(excerpt.Line), End: offset(excerpt.Line + excerpt.Added)},
		})
		lost += excerpt.Lost
		added += excerpt.Added
		removed += inspect.LineCount(excerpt.Lost)
		shift = added - removed
	}
	d.file.next = 1
	if added >= edit.Site.Added && removed >= edit.Site.Removed {
		d.diff(fromFile(lost), updated, changes)
		return
	}
	d.diff(fromFile(lost), updated.slice(0, changes[len(changes)-1].New.End), changes)
	d.noteFold()
	rest := fmt.Sprintf("the rest was too long to send: +%d -%d", edit.Site.Added-added, edit.Site.Removed-removed)
	d.row(border.Of("… "), Warn.Of(rest), 0)
}

// takePatch gives the edits of a patch, if they are all that the call makes and their files were looked at.
func (c *callView) takePatch(patch string) []inspect.FileEdit {
	if len(c.edits) == 0 || len(c.edits) != len(inspect.PatchEdits(patch)) {
		return nil
	}
	edits := c.edits
	c.edits = nil
	return edits
}

// patchSites writes what the files add to a patch before one of its lines. flush writes the lines before that one.
func (d diffWriter) patchSites(edits []inspect.FileEdit, line int, flush func()) {
	for _, edit := range edits {
		isFound := edit.Kind == inspect.Chunk && len(edit.Site.Excerpts) > 0
		switch {
		case line == edit.InPatch.Start && isFound:
			d.file.next = edit.Site.Excerpts[0].Line
			d.unchanged(fromFile(edit.Site.Excerpts[0].Around[0]), true, true)
		case line == edit.InPatch.End && isFound:
			flush()
			d.unchanged(fromFile(edit.Site.Excerpts[0].Around[1]), true, true)
			d.file.next = 0
		case line == edit.InPatch.Start && edit.Kind == inspect.Chunk,
			line == edit.InPatch.End && edit.Kind == inspect.Discard:
			d.siteRemark(edit)
		}
	}
}

// discarded shows the files that a patch loses. They come after it, since they can be long.
func (d diffWriter) discarded(edits []inspect.FileEdit) {
	for _, edit := range edits {
		if edit.Kind == inspect.Discard && len(edit.Site.Excerpts) > 0 {
			d.gap()
			d.hang(beside(d.gutter(d.indent, nil)), Dim.Of("Lost from ").And(codeName, edit.Path))
			d.lost(edit, styled{})
		}
	}
}

// askedAgain also says what is kept of the approval that came too late.
func askedAgain(files *client.FileReading) Text {
	text := Warn.Of("Asked again: it was approved, but the file had changed, so it was not run.")
	if files.Changed {
		text = text.And(Plain, " The call keeps the reviewer's changes.")
	}
	if files.Note != "" {
		text = text.And(Plain, " Approving also passes on the earlier note: ").And(Data, files.Note)
	}
	return text
}

var whyNotRead = map[client.FileState]string{
	client.FileCredentials: "it may hold credentials",
	client.FileHardLinked:  "it is a hard link, and could be a file of credentials",
	client.FileTooLarge:    "it is too large",
	client.FileBinary:      "it is binary, or not in UTF-8",
	client.FileUnplaced:    "its path may start from another folder",
	client.FileSpecial:     "it is not an ordinary file",
}

// siteRemark says what the lines alone do not.
func (d diffWriter) siteRemark(edit inspect.FileEdit) {
	var remark Text
	site := edit.Site
	isWhole := edit.Kind == inspect.Write || edit.Kind == inspect.Discard
	why := cmp.Or(whyNotRead[site.State], "it could not be opened")
	verb := "Replaces"
	if edit.Deletes {
		verb = "Deletes"
	}
	switch {
	case site.State == client.FileMissing && (edit.Deletes || edit.Old != "" || edit.Kind == inspect.Chunk):
		remark = Warn.Of("There is no such file.")
	case site.State == client.FileMissing:
		remark = Dim.Of("A new file.")
	case site.State != "" && isWhole && !site.State.MayBeMissing():
		remark = Warn.Of(verb + " a file that was not read: " + why + ".")
	case site.State != "":
		remark = Warn.Of("The file was not read: " + why + ".")
	case isWhole:
		remark = Warn.Of(verb + " a file of " + wording.Count(site.Lines, "line") + ".")
		if site.CRLF && !edit.Deletes && !strings.Contains(edit.New, "\r\n") {
			remark = remark.And(Dim, " That has CRLF line ends, which are not compared.")
		}
	case site.Matches == 0:
		remark = Warn.Of("The file does not have this text. The edit fails, or the host picks a near match.")
	case !edit.Applies():
		remark = Warn.Of(fmt.Sprintf("The file has this text %d times, and the call does not say which.", site.Matches))
	case len(site.Excerpts) == 0 && !site.Pruned:
		remark = Dim.Of("There was no room to send the lines round it.")
	}
	if site.Pruned {
		remark = dotted(remark, Dim.Of("The file's lines have been pruned."))
	}
	if remark != nil {
		d.asideWhole(remark, d.indent)
	}
}
