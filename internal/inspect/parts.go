package inspect

import (
	"cmp"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// Kind is what an argument holds. It is told from keys and content, and never from a tool's name.
type Kind uint8

// The kinds of argument.
const (
	// Plain has no view of its own. The objects inside it may have.
	Plain Kind = iota
	// Path is the file that the other arguments are about.
	Path
	// Edit is a text to replace. Its part's With is the new text.
	Edit
	// Patch is a unified diff, or a patch in Codex's format.
	Patch
	// Code is what is written to a file, or a program to run.
	Code
	// Shell is a command line, or a list of words. Its part's With may hold further words.
	Shell
	// SQL is one statement or more.
	SQL
	// Recipient and SubjectLine lead a message, and Body is its text.
	Recipient
	SubjectLine
	Body
)

// Part is one argument of a call, or two that are read together.
type Part struct {
	Kind        Kind
	Value, With jsonvalue.Value
	// File is the path that the argument belongs to, and Language what it is said to be written in.
	File, Language string
}

// maxMembers is the most arguments of one object that are told apart.
const maxMembers = 1024

// The keys that tools use, as PlainKey gives them.
const (
	pathKeys    = "path filepath file filename targetfile notebookpath absolutepath relativepath"
	oldKeys     = "oldstring oldtext oldstr oldcontent oldsource oldcode old original search find before"
	newKeys     = "newstring newtext newstr newcontent newsource newcode new replacement replace after updated"
	contentKeys = "content contents filetext filecontent text data body source newsource newstr inserttext code"
	shellKeys   = "command cmd commandline shellcommand shell bash script argv"
	sqlKeys     = "sql query statement stmt command script queries statements"
	toKeys      = "to cc bcc recipient recipients toemail toaddress channel channelid chatid"
	bodyKeys    = "body text message content html"
)

// Parts sorts an object's members into what each is, the short and decisive ones first. Every member is in
// exactly one part. file is the path named by an object around this one. It gives false if the members are too many.
func Parts(object jsonvalue.Value, file string) ([]Part, bool) {
	members, all := object.List(maxMembers)
	s := siblings{members: members, keys: make([]string, len(members)), file: file}
	for i, member := range members {
		s.keys[i] = PlainKey(member.Key)
	}
	if at := s.textAt(pathKeys); at >= 0 {
		s.file, s.hasPath = members[at].Text, true
	}
	if at := s.textAt("language lang interpreter"); at >= 0 {
		s.language = strings.ToLower(members[at].Text)
	}
	s.isMessage = s.at(toKeys+" subject") >= 0 && s.at(bodyKeys) >= 0

	parts := make([]Part, len(members))
	for i, member := range members {
		parts[i] = Part{Kind: s.kindOf(i), Value: member, File: s.file, Language: s.language}
	}
	parts = s.pair(parts)
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(a.rank(), b.rank()) })
	return parts, all
}

// siblings is the members of one object, which give each other their meaning.
type siblings struct {
	members            []jsonvalue.Value
	keys               []string
	file, language     string
	hasPath, isMessage bool
}

func (s siblings) at(keys string) int {
	return slices.IndexFunc(s.keys, func(key string) bool { return Among(key, keys) })
}

func (s siblings) textAt(keys string) int {
	for i, key := range s.keys {
		if s.members[i].Type == jsonvalue.String && Among(key, keys) {
			return i
		}
	}
	return -1
}

func (s siblings) kindOf(i int) Kind {
	key, value := s.keys[i], s.members[i]
	switch {
	case s.isMessage && Among(key, toKeys):
		return Recipient
	case value.Type == jsonvalue.Array && Among(key, shellKeys) && argv(value) != nil:
		return Shell
	case value.Type != jsonvalue.String:
		return Plain
	case Among(key, pathKeys):
		return Path
	case s.hasPath && Among(key, contentKeys):
		return Code
	case s.isMessage && key == "subject":
		return SubjectLine
	case s.isMessage && Among(key, bodyKeys):
		return Body
	}
	return s.kindOfText(key, value.Text)
}

func (s siblings) kindOfText(key, text string) Kind {
	isProgram := Among(key, "code script source")
	switch {
	case isPatch(text):
		return Patch
	case key == "sql", isProgram && s.language == "sql",
		Among(key, sqlKeys) && looksLikeSQL(text, Among(key, shellKeys)):
		return SQL
	case isProgram && (shell.IsShell(s.language) || s.language == "shell"):
		return Shell
	case isProgram && (s.language != "" || key == "code" && strings.Contains(text, "\n")):
		return Code
	case s.hasPath && wordLength(text) == len(text):
		// An editor's "command" is a word such as "create".
		return Plain
	case Among(key, shellKeys+" commands") && text != "":
		return Shell
	}
	return Plain
}

// pair joins an old text with its new one, and a program with its arguments.
func (s siblings) pair(parts []Part) []Part {
	first, second := s.textAt(oldKeys), s.textAt(newKeys)
	// "before" and "after" are as often dates, unless there is a file.
	if first >= 0 && second >= 0 && (s.file != "" || strings.HasPrefix(s.keys[first], "old")) {
		parts[first].Kind = Edit
	} else {
		first, second = s.textAt("command cmd program executable"), s.at("args arguments argv")
		if first < 0 || second < 0 || argv(s.members[second]) == nil {
			return parts
		}
		parts[first].Kind = Shell
	}
	parts[first].With = s.members[second]
	return slices.Delete(parts, second, second+1)
}

// ItemPart is the part for an item of a list, or for arguments that are not an object. key is the list's own.
func ItemPart(item jsonvalue.Value, key, file string) Part {
	part := Part{Value: item, File: file}
	if item.Type == jsonvalue.String {
		part.Kind = siblings{}.kindOfText(PlainKey(key), item.Text)
	}
	return part
}

// rank puts first what says where a call acts, then what is read at a glance, then what it does at length.
func (p Part) rank() int {
	const short, shortCommand = 80, 400
	size := len(p.Value.Text) + len(p.With.Text)
	switch {
	case p.Kind == Path && size <= shortCommand, p.Kind == Recipient:
		return 0
	case p.Kind == SubjectLine, p.Kind == Shell && size <= shortCommand:
		return 1
	case p.Kind == Plain && size <= short && (p.Value.Container() || !strings.Contains(p.Value.Text, "\n")):
		return 2
	case p.Kind != Plain || p.Value.Container():
		return 3
	}
	return 4
}

// MayBeShell also holds for SQL or a patch under a key such as "command". Were the tool a shell, it would run
// "SELECT 1; rm x" all the same.
func (p Part) MayBeShell() bool {
	return p.Kind == Shell || (p.Kind == SQL || p.Kind == Patch) && Among(PlainKey(p.Value.Key), shellKeys)
}

// Argv is the words of a Shell part that is a list of them, or nil if it is a line.
func (p Part) Argv() []string {
	if p.With.Type == jsonvalue.Array {
		return slices.Insert(argv(p.With), 0, p.Value.Text)
	}
	return argv(p.Value)
}

// Script is every command that a Shell part would run.
func (p Part) Script() shell.Script {
	switch {
	case p.Value.Type == jsonvalue.Array:
		return shell.ParseArgv(p.Argv())
	case p.With.Type == jsonvalue.Array:
		// Some tools take a whole line as the program, and add the words to it.
		return shell.Parse(p.Value.Text + " " + shell.Join(argv(p.With)))
	}
	return shell.Parse(p.Value.Text)
}

// LineReader keeps the script of the last part that it read, since several checks of one call want the same.
type LineReader struct {
	part   Part
	script shell.Script
}

// ScriptOf is the part's Script.
func (r *LineReader) ScriptOf(part Part) shell.Script {
	if part != r.part {
		r.part, r.script = part, part.Script()
	}
	return r.script
}

// argv gives a list of strings, or nil for any other value.
func argv(list jsonvalue.Value) []string {
	if list.Type != jsonvalue.Array {
		return nil
	}
	var words []string
	for item := range list.Items() {
		if item.Type != jsonvalue.String || len(words) == maxCheckedValues {
			return nil
		}
		words = append(words, item.Text)
	}
	return words
}
