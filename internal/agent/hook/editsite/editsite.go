// Package editsite reads the files that a coding agent's call edits, and finds where each edit falls in them.
package editsite

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
)

// Reading is the files of a call at one moment.
type Reading struct {
	Sites []client.EditSite
	// Digest changes with what a reviewer goes by: the lines round each edit, how often it matches, and all of a file
	// that would be lost. It does not change when those lines only move.
	Digest string
}

type reader struct {
	place        client.Place
	takesLineEnd bool
	files        map[string]*file
	// room is the bytes that are left for excerpts.
	room   int
	digest hash.Hash
}

// Read gives no sites for more edits than a request can have.
// takesLineEnd is for a host that, in replacing a text with nothing, also removes a line end after it.
func Read(edits []inspect.FileEdit, place client.Place, takesLineEnd bool) Reading {
	if len(edits) > client.MaxEditSites {
		return Reading{}
	}
	r := reader{
		place: place, takesLineEnd: takesLineEnd,
		files: map[string]*file{}, room: client.MaxExcerptBytes, digest: sha256.New(),
	}
	var sites []client.EditSite
	for _, edit := range edits {
		edit.Old, edit.New = withLF(edit.Old), withLF(edit.New)
		f := r.open(edit.Path)
		site := client.EditSite{State: f.state}
		isEmpty := f.state == client.FileMissing || f.state == "" && f.text == ""
		switch {
		case edit.Kind == inspect.Write || edit.Kind == inspect.Discard:
			r.overwrite(f, edit, &site)
		case edit.Kind == inspect.Replace && edit.Old == "" && isEmpty:
			// This is how an edit creates a file.
			site.State = client.FileMissing
			*f = file{text: edit.New}
		case f.state != "":
			// Nothing tells which of its lines the edit goes by, so any change counts.
			_, _ = fmt.Fprintln(r.digest, f.stamp) // a hash takes every write
		case edit.Kind == inspect.Replace:
			r.replace(f, edit, &site)
		default:
			r.patch(f, edit, &site)
		}
		_, _ = fmt.Fprintln(r.digest, site.State, site.Matches) // a hash takes every write
		sites = append(sites, site)
	}
	return Reading{sites, string(r.digest.Sum(nil))}
}

// add gives false once there is no room for the excerpt.
func (r *reader) add(site *client.EditSite, excerpt client.Excerpt) bool {
	if excerpt.Size() > r.room || len(site.Excerpts) == client.MaxExcerpts {
		return false
	}
	r.room -= excerpt.Size()
	site.Excerpts = append(site.Excerpts, excerpt)
	_, _ = fmt.Fprintf(r.digest, "%q", excerpt.Around) // a hash takes every write
	return true
}

// overwrite finds what is lost of a file that is written whole, deleted, or replaced by another.
func (r *reader) overwrite(f *file, edit inspect.FileEdit, site *client.EditSite) {
	_, _ = fmt.Fprintln(r.digest, f.stamp, f.text) // a hash takes every write
	if f.state == "" && edit.Kind == inspect.Write {
		r.findLost(f, edit.New, site)
	} else if f.state == "" {
		r.findLost(f, "", site)
	}
	switch {
	case edit.Deletes:
		*f = file{state: client.FileMissing}
	case edit.MovedFrom != "":
		if source := r.open(edit.MovedFrom); source != f {
			*f, *source = *source, file{state: client.FileMissing}
		}
	default:
		*f = file{text: edit.New}
	}
}

func (r *reader) findLost(f *file, updated string, site *client.EditSite) {
	site.Lines, site.CRLF = inspect.LineCount(f.text), f.crlf
	changes := inspect.DiffLines(f.text, updated)
	site.Added, site.Removed = inspect.CountLines(f.text, updated, changes)
	for _, change := range changes {
		whole := excerpt(f.text, change.Old.Start, change.Old.End)
		lost := whole
		if len(lost) > r.room {
			lost = lost[:linesAbove(lost, r.room, 0)]
		}
		added := inspect.LineCount(change.New.Of(updated))
		if !r.add(site, client.Excerpt{Line: lineAt(f.text, change.Old.Start), Lost: lost, Added: added}) || lost != whole {
			return
		}
	}
}

// replace finds a text's matches. It shows none if the host would refuse them.
func (r *reader) replace(f *file, edit inspect.FileEdit, site *client.EditSite) {
	if edit.Old == "" {
		return
	}
	old := edit.Old
	site.Matches = strings.Count(f.text, old)
	if site.Matches == 0 || site.Matches > 1 && !edit.All {
		return
	}
	if r.takesLineEnd && edit.New == "" && !strings.HasSuffix(old, "\n") && strings.Contains(f.text, old+"\n") {
		old += "\n"
		site.TakesLineEnd, site.Matches = true, strings.Count(f.text, old)
	}
	if len(f.text)+site.Matches*(len(edit.New)-len(old)) > 4*MaxFileBytes {
		*site, *f = client.EditSite{State: client.FileTooLarge}, file{state: client.FileTooLarge}
		return
	}
	r.surround(f.text, old, site)
	site.Added, site.Removed = countMatches(f.text, old, edit.New)
	f.text = strings.ReplaceAll(f.text, old, edit.New)
}

// countMatches counts the lines that change. A diff of the whole file would give up on many lines that are alike.
func countMatches(text, old, updated string) (added, removed int) {
	for at := indexFrom(text, old, 0); at >= 0; {
		start, end := linesAbove(text, at, 0), at+1
		// Matches that share a line are counted together.
		for ; at >= 0 && at < end; at = indexFrom(text, old, at+len(old)) {
			if at+len(old) >= end {
				end = linesBelow(text, at+len(old), 1)
			}
		}
		more, fewer := inspect.CountChanges(text[start:end], strings.ReplaceAll(text[start:end], old, updated))
		added, removed = added+more, removed+fewer
	}
	return added, removed
}

func indexFrom(text, sought string, from int) int {
	if at := strings.Index(text[from:], sought); at >= 0 {
		return from + at
	}
	return -1
}

// surround gives the lines round the first matches. Matches that are close share an excerpt.
func (r *reader) surround(text, old string, site *client.EditSite) {
	var current client.Excerpt
	// from is where the text before the next match starts.
	from, at := 0, strings.Index(text, old)
	for shown := 1; at >= 0; shown++ {
		if current.Around == nil {
			from = linesAbove(text, at, inspect.SurroundingLines)
			current.Line = lineAt(text, from)
		}
		current.Around = append(current.Around, excerpt(text, from, at))
		from = at + len(old)
		end := linesBelow(text, from-1, inspect.SurroundingLines+1)
		at = indexFrom(text, old, from)
		isLast := shown == inspect.MaxShownMatches
		if at >= 0 && !isLast && linesAbove(text, at, inspect.SurroundingLines) <= end {
			continue
		}
		if at >= 0 && at < end {
			// A match that is not shown must not look as if it stayed.
			current.Around = append(current.Around, excerpt(text, from, at)+"…\n")
		} else {
			current.Around = append(current.Around, excerpt(text, from, end))
		}
		if !r.add(site, current) || isLast {
			return
		}
		current = client.Excerpt{}
	}
}
