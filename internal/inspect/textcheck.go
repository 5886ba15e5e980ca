package inspect

import (
	"fmt"

	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// The bounds on the checks of one call's own text.
const (
	maxCheckedValues = 20_000
	maxScriptBytes   = 512 << 10
)

// textCheck finds what a call's own text shows.
type textCheck struct {
	tool                        string
	valuesLeft, scriptBytesLeft int
	findings                    findingList
	unchecked                   []string
	readsCredentials            bool
	scratch                     scratch
	lines                       LineReader
}

// checkText takes the folder in which the call runs, or "".
func (r LineReader) checkText(folder, tool string, part Part) *textCheck {
	check := &textCheck{tool: tool, lines: r, valuesLeft: maxCheckedValues, scriptBytesLeft: maxScriptBytes}
	check.scratch.folder = folder
	check.part(part)
	return check
}

// CheckText gives the Findings and the Unchecked that NewCall would, without the rest of its work.
func (r LineReader) CheckText(tool string, arguments jsonvalue.Value) (findings []Finding, unchecked []string) {
	check := r.checkText("", tool, ItemPart(arguments, "", ""))
	return check.findings.all(), check.unchecked
}

// FindingsOf checks one text as the kind that it is said to be, whatever it looks like.
func FindingsOf(kind Kind, text string) []Finding {
	return LineReader{}.checkText("", "", Part{Kind: kind, Value: jsonvalue.OfString(text)}).findings.all()
}

func (c *textCheck) destructive(evidence, part string) {
	c.findings.add(Finding{Word: Destructive, Evidence: evidence, Quote: quote(part)})
}

func (c *textCheck) skip(sentence string) {
	const mostNotes = 3
	c.unchecked = appendNew(c.unchecked, sentence, mostNotes)
}

func (c *textCheck) part(part Part) {
	c.valuesLeft--
	c.noteRead(part.Value.Key, part.Value)
	c.lookAlike(part.Value.Key)
	if part.Kind == Edit {
		// The old text is on its way out.
		c.lookAlike(part.With.Text)
	} else if part.Value.Type == jsonvalue.String {
		c.lookAlike(part.Value.Text)
	}
	// The lines that a patch leaves as they are would read as commands.
	isPatchTool := part.Kind == Patch && anyAmong(nameWords(c.tool), "patch diff edit")
	if part.Kind != Shell && part.MayBeShell() && !isPatchTool && c.affords(part.Value.Text) {
		c.mayBeScript(part.Script())
	}
	switch part.Kind {
	case Shell:
		for _, word := range part.Argv() {
			c.lookAlike(word)
		}
		if c.affords(part.Value.Text) {
			c.script(c.lines.ScriptOf(part))
		}
	case SQL:
		if c.affords(part.Value.Text) {
			destructiveSQL(part.Value.Text, c.destructive)
		}
	case Patch:
		c.patch(part.Value.Text)
		c.write(part.File, part.File)
	case Edit, Code:
		c.write(part.File, part.File)
	default:
		c.inside(part.Value, part.File)
	}
}

func (c *textCheck) affords(script string) bool {
	c.scriptBytesLeft -= len(script)
	if c.scriptBytesLeft < 0 {
		c.skip(fmt.Sprintf("Commands and SQL past %d KiB were not checked.", maxScriptBytes>>10))
	}
	return c.scriptBytesLeft >= 0
}

func (c *textCheck) inside(value jsonvalue.Value, file string) {
	const tooMany = "The arguments hold too many values for all to be checked."
	switch value.Type {
	case jsonvalue.Nested:
		c.skip("The most deeply nested arguments were not checked.")
	case jsonvalue.Object:
		parts, all := Parts(value, file)
		if !all || c.valuesLeft < len(parts) {
			c.skip(tooMany)
		}
		for _, part := range parts[:min(len(parts), max(c.valuesLeft, 0))] {
			c.part(part)
			c.option(part)
		}
	case jsonvalue.Array:
		for item := range value.Items() {
			if c.valuesLeft <= 0 {
				c.skip(tooMany)
				return
			}
			c.noteRead(value.Key, item)
			c.part(ItemPart(item, value.Key, file))
		}
	}
}

func (c *textCheck) script(script shell.Script) {
	if script.Err != nil {
		c.skip("The command was not checked in full: " + quote(script.Err.Error()) + ".")
	}
	c.scratch = c.scratch.in(script)
	for _, command := range script.Commands {
		c.command(command)
		c.readsCredentials = c.readsCredentials || readsSecrets(command)
	}
}

// mayBeScript checks a text that reads as SQL or as a patch. Rules may not take it for a line,
// so any sudo in it is a finding.
func (c *textCheck) mayBeScript(script shell.Script) {
	c.scratch = scratch{}
	c.script(shell.Script{Commands: script.Commands})
	for _, command := range script.Commands {
		if command.Does.Any(shell.Elevates) {
			c.destructive(asAnotherUser, command.Source)
		}
	}
}

func (c *textCheck) patch(patch string) {
	for line := range PatchLines(patch) {
		c.write(line.File, line.File)
	}
}

// option finds what a command's flag would say, where a tool takes it as an argument: delete with recursive=true.
func (c *textCheck) option(part Part) {
	key, isOn := PlainKey(part.Value.Key), part.Value.Text == "true"
	does := func(verbs string) bool { return anyAmong(nameWords(c.tool), verbs) }
	written := part.Value.Key + "=" + part.Value.Text
	switch {
	case key == "recursive" && isOn && does("delete remove rm rmdir"):
		c.destructive(shell.RecursiveDelete, written)
	case key == "force" && isOn && does("push"):
		c.destructive(shell.ForcePush, written)
	case Among(key, "destination dest destinationpath newpath") && part.Value.Type == jsonvalue.String,
		Among(key, pathKeys+" source") && does("delete remove rm unlink move rename"):
		c.write(part.Value.Text, written)
	}
}

// write reports a file that is about to change, if it is one that grants access or runs by itself.
func (c *textCheck) write(file, part string) {
	if what := sensitiveFile(file); what == ownFiles || what != "" && !c.scratch.holds(file) {
		c.destructive("writes to "+what, part)
	}
}
