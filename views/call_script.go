package views

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// script is a command line or SQL, with the offsets at which its commands start.
type script struct {
	styled
	breaks []shell.Break
	// prompt leads each command that is not inside another.
	prompt string
}

// shellView puts each command of a line on a line of its own.
func (w valueWriter) shellView(part inspect.Part) (fittedView, bool) {
	source, note := part.Value.Text, Text(nil)
	argv := part.Argv()
	switch last := len(argv) - 1; {
	case argv == nil:
	case last > 0 && inspect.ItemPart(jsonvalue.OfString(argv[last]), "", "").Kind == inspect.Patch:
		view := w.patchView(inspect.Part{Kind: inspect.Patch, Value: jsonvalue.OfString(argv[last])})
		view.note = append(Plain.Of("  ").And(Data, shell.Join(argv[:last])), view.note...)
		return view, true
	case last == 2 && shell.IsShell(path.Base(argv[0])) && strings.HasPrefix(argv[1], "-") &&
		strings.HasSuffix(argv[1], "c") && argv[2] != "":
		source, note = argv[2], Plain.Of("  ").And(Data, shell.Join(argv[:2]))
	default:
		source, note = shell.Join(argv), Dim.Of("  a list of words")
	}
	outline, parses := shell.NewOutline(source)
	// Two arguments that are shown as one have no literal view to fall back on.
	if !parses && part.With.Type == jsonvalue.Absent {
		return fittedView{}, false
	}
	code := script{styled: styled{text: source, styles: make([]Style, len(source))}, breaks: outline.Breaks, prompt: "$ "}
	roles := [...]Style{
		shell.Argument: Data, shell.Program: codeName, shell.Operator: codeKeyword, shell.Quoted: codeString,
		shell.Expansion: codeNumber, shell.Comment: codeComment,
	}
	var starts []int
	// Each level of nesting paints over the one around it, which has to end somewhere.
	const mostLayers = 16
	bytesLeft := mostLayers * len(source)
	for _, mark := range outline.Marks {
		bytesLeft -= mark.End - mark.Start
		if bytesLeft < 0 {
			break
		}
		code.paint(mark.Start, mark.End, roles[mark.Role])
		if mark.Role == shell.Program {
			starts = append(starts, mark.Start)
		}
	}
	w.call.markDestructive(&code.styled, starts)
	return w.scriptView(code, note), true
}

// markDestructive picks out the commands that a finding quotes, given where commands start.
func (c *callView) markDestructive(code *styled, starts []int) {
	for _, finding := range c.findings {
		quoted := strings.TrimSuffix(finding.Quote, "…")
		for _, start := range starts {
			if finding.Word == inspect.Destructive && strings.HasPrefix(code.text[start:], quoted) {
				code.paint(start, start+len(quoted), removed)
			}
		}
	}
}

const sqlKeywords = " add all alter and as asc begin between by cascade case column commit constraint create " +
	"database default delete desc distinct drop else end exists explain foreign from grant group " +
	"having if in index inner insert into is join key left like limit not null offset on or order " +
	"outer primary references rename returning revoke right rollback schema select set table then " +
	"to truncate union unique update using values view when where with "

// sqlView puts each statement on a line of its own. It uses the tokens that the findings rest on.
func (w valueWriter) sqlView(sql string) (fittedView, bool) {
	const longest = 256 << 10
	if len(sql) > longest || strings.TrimSpace(sql) == "" {
		return fittedView{}, false
	}
	code := script{styled: styled{text: sql, styles: make([]Style, len(sql))}, prompt: "> "}
	var starts []int
	offset, inStatement := 0, false
	for token := range inspect.SQLTokens(sql) {
		if !inStatement && token.Kind != inspect.SQLSpace && token.Kind != inspect.SQLComment {
			code.breaks = append(code.breaks, shell.Break{Offset: offset})
			starts = append(starts, offset)
			inStatement = true
		}
		code.paint(offset, offset+len(token.Text), sqlStyle(token))
		inStatement = inStatement && (token.Kind != inspect.SQLSign || token.Text != ";")
		offset += len(token.Text)
	}
	w.call.markDestructive(&code.styled, starts)
	return w.scriptView(code, nil), true
}

func sqlStyle(token inspect.SQLToken) Style {
	switch {
	case token.Kind == inspect.SQLComment:
		return codeComment
	case token.Kind == inspect.SQLQuoted:
		return codeString
	case token.Kind != inspect.SQLWord:
		return Plain
	case token.Text[0] <= '9':
		return codeNumber
	case strings.Contains(sqlKeywords, " "+strings.ToLower(token.Text)+" "):
		return codeKeyword
	}
	return Plain
}

func (w valueWriter) scriptView(code script, note Text) fittedView {
	view := fittedView{note: note, write: func(indent int) { w.script(code, indent) }}
	isOneLine := len(code.breaks) <= 1 && !strings.Contains(code.text, "\n")
	// Beside its key, a command must not pass for a value of another type.
	if isOneLine && note == nil && !jsonvalue.OfString(code.text).NeedsQuotes() {
		view.inline = code.spans(Data)
	}
	return view
}

// script adds line breaks and takes nothing away. A line that starts no command, as in a quotation, gets a bar.
func (w *writer) script(code script, indent int) {
	breaks, start := code.breaks, 0
	for whole := range code.lines() {
		line, crlf := whole.withoutEnd()
		sign, margin, from := border.Of("│ "), Text(nil), 0
		for ; len(breaks) > 0 && breaks[0].Offset < start+len(whole.text) && !w.full(); breaks = breaks[1:] {
			at := min(breaks[0].Offset-start, len(line.text))
			// An operator that ends a line stays there.
			if strings.Trim(line.text[at:], "&| \t\\") == "" {
				continue
			}
			if strings.TrimSpace(line.text[from:at]) != "" {
				w.codeLine(indent, sign, slices.Concat(margin, line.slice(from, at).spans(Data)))
				margin, from = Plain.Of(strings.Repeat("  ", min(max(breaks[0].Depth-1, 0), 6))), at
			}
			sign = Plain.Of("  ")
			if breaks[0].Depth == 0 {
				sign = Dim.Of(code.prompt)
			}
		}
		if w.full() {
			return
		}
		text := slices.Concat(margin, line.slice(from, len(line.text)).spans(Data))
		if crlf {
			text = text.And(Dim, "<CR>")
		}
		w.codeLine(indent, sign, text)
		start += len(whole.text)
	}
}
