package client

import "slices"

// The limits of a FileReading.
const (
	// MaxEditSites is the most edits of one call that are looked up.
	MaxEditSites = 200
	// MaxExcerptBytes is the most text of files that comes with one call.
	MaxExcerptBytes = 32 << 10
	// MaxExcerpts is for one edit.
	MaxExcerpts = 100
)

// FileReading is what an asker found in the files that its call edits. It is the asker's word, and no part of the call.
type FileReading struct {
	// Sites has one for each edit of the call, in order.
	Sites []EditSite `json:"sites"`
	// Again is true if the call was approved before, and not run because a file had changed meanwhile.
	Again bool `json:"again,omitempty"`
	// Changed is true if the call then has that approval's arguments. Note is the start of its rationale.
	Changed bool   `json:"changed,omitempty"`
	Note    string `json:"note,omitempty"`
}

// FileState says why a file's lines are not shown. It is empty for a file that was read.
type FileState string

// The states.
const (
	FileMissing     FileState = "missing"
	FileCredentials FileState = "credentials"
	FileHardLinked  FileState = "hard-linked"
	FileTooLarge    FileState = "too-large"
	FileBinary      FileState = "binary"
	FileSpecial     FileState = "special"
	FileUnreadable  FileState = "unreadable"
	// FileUnplaced has a path that starts from a folder which the asker does not know.
	FileUnplaced FileState = "unplaced"
)

// MayBeMissing reports whether the state leaves open that there is no such file.
func (s FileState) MayBeMissing() bool {
	return s == FileMissing || s == FileUnreadable || s == FileUnplaced
}

// EditSite is where one edit falls in its file.
type EditSite struct {
	State FileState `json:"state,omitempty"`
	// Lines is the length of a file that is replaced or deleted, and CRLF is true if those are its line ends.
	Lines int  `json:"lines,omitempty"`
	CRLF  bool `json:"crlf,omitempty"`
	// Matches is how often the text to replace was found. TakesLineEnd is true if the host removes the line end after it.
	Matches      int  `json:"matches,omitempty"`
	TakesLineEnd bool `json:"takesLineEnd,omitempty"`
	// Added and Removed count the lines of the whole edit, however little of it the excerpts have.
	Added    int       `json:"added,omitempty"`
	Removed  int       `json:"removed,omitempty"`
	Excerpts []Excerpt `json:"excerpts,omitempty"`
	// Pruned is true once the excerpts have been removed from the store.
	Pruned bool `json:"pruned,omitempty"`
}

// Excerpt is some lines of a file from Line on, with its secrets masked and with LF for its line ends.
type Excerpt struct {
	Line int `json:"line"`
	// Around is the text before, between and after some matches. The matches themselves are in the call.
	Around []string `json:"around,omitempty"`
	// Lost is lines that go when the whole file is written. Added is how many of the new lines take their place.
	Lost  string `json:"lost,omitempty"`
	Added int    `json:"added,omitempty"`
}

// Size is the bytes of a file's text that the excerpt holds.
func (e Excerpt) Size() int {
	size := len(e.Lost)
	for _, text := range e.Around {
		size += len(text)
	}
	return size
}

// WithoutExcerpts gives a copy that has only the counts.
func (r FileReading) WithoutExcerpts() *FileReading {
	r.Sites = slices.Clone(r.Sites)
	for i, site := range r.Sites {
		r.Sites[i].Pruned = site.Pruned || site.Excerpts != nil
		r.Sites[i].Excerpts = nil
	}
	return &r
}
