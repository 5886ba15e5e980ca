package views

import (
	"cmp"
	"path"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// Chroma is slow, so only the start of a long text gets colours.
const (
	maxColouredBytes  = 32 << 10
	maxColouredTokens = 8000
	maxColouredParts  = 16
)

// Renderings gives the work that is too slow for the UI's goroutine: Markdown, and the colours of code.
// Each result belongs in Prose under its key. Until it is there, the text is shown without it.
func (s ApprovalState) Renderings() map[string]func() Text {
	jobs := colourJobs(s.Whole().Details)
	for _, source := range s.proseSources() {
		if IsMarkdown(source) {
			jobs[source] = func() Text { return RenderProse(source) }
		}
	}
	return jobs
}

// colouredText is the start of a part's code. Of an edit it is the new text, since the old is shown as removed.
func colouredText(part inspect.Part) string {
	text := part.Value.Text
	if part.Kind == inspect.Edit {
		text = part.With.Text
	}
	return text[:min(len(text), maxColouredBytes)]
}

// coloursKey names a part's colours among the rendered texts. No Markdown that is rendered holds a NUL.
func coloursKey(part inspect.Part) string {
	return part.Language + "\x00" + part.File + "\x00" + colouredText(part)
}

// colourJobs gives the slow work that would colour a call's code or render its plan, by the key of its result.
func colourJobs(arguments jsonvalue.Value) map[string]func() Text {
	const mostVisited = 256
	jobs := map[string]func() Text{}
	queue, found := []inspect.Part{inspect.ItemPart(arguments, "", "")}, 0
	for i := 0; i < min(len(queue), mostVisited) && found < maxColouredParts; i++ {
		switch part := queue[i]; {
		case part.Kind == inspect.Edit || part.Kind == inspect.Code || part.Kind == inspect.Patch:
			found++
			jobs[coloursKey(part)] = func() Text { return colourPart(part) }
		case isPlan(part):
			found++
			jobs[planKey(part.Value)] = func() Text { return renderPlan(part.Value.Text) }
		case part.Value.Type == jsonvalue.Object:
			members, _ := inspect.Parts(part.Value, part.File)
			queue = append(queue, members...)
		case part.Value.Type == jsonvalue.Array:
			items, _ := part.Value.List(maxColouredParts)
			for _, item := range items {
				queue = append(queue, inspect.ItemPart(item, part.Value.Key, part.File))
			}
		}
	}
	return jobs
}

func colourPart(part inspect.Part) Text {
	// The copy keeps a cached result from holding on to a huge argument.
	text := strings.Clone(colouredText(part))
	if part.Kind != inspect.Patch {
		return colour(text, part.Language, part.File)
	}
	// Each file has its own language. With its signs blanked, a patch reads as that file's code at the same offsets.
	var colours Text
	var section strings.Builder
	file := part.File
	flush := func() {
		colours = append(colours, colour(section.String(), "", file)...)
		section.Reset()
	}
	for line := range inspect.PatchLines(text) {
		if line.Kind != inspect.Header {
			section.WriteString(" " + line.Text[1:])
			continue
		}
		flush()
		colours = append(colours, Span{line.Text, Plain})
		if line.File != "/dev/null" {
			file = cmp.Or(line.File, file)
		}
	}
	flush()
	return colours
}

// colour gives spans that are as long as the code. Only their lengths and styles are used, never Chroma's own text.
func colour(code, language, file string) Text {
	var colours Text
	rest := code
	if tokens := tokenise(code, language, file); tokens != nil {
		for token := tokens(); token != chroma.EOF && len(colours) < maxColouredTokens; token = tokens() {
			if !strings.HasPrefix(rest, token.Value) {
				break
			}
			colours = append(colours, Span{rest[:len(token.Value)], tokenStyle(token.Type)})
			rest = rest[len(token.Value):]
		}
	}
	return append(colours, Span{rest, Plain})
}

func tokenise(code, language, file string) chroma.Iterator {
	// Most extensions are a language's short name too, which is far quicker to look up than a file's name.
	name := cmp.Or(language, strings.TrimPrefix(path.Ext(file), "."), file[strings.LastIndexByte(file, '/')+1:])
	if code == "" || name == "" {
		return nil
	}
	lexer := lexers.Get(name)
	if lexer == nil {
		return nil
	}
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, code)
	if err != nil {
		return nil
	}
	return tokens
}

func tokenStyle(token chroma.TokenType) Style {
	switch {
	case token.InCategory(chroma.Comment) && !token.InSubCategory(chroma.CommentPreproc):
		return codeComment
	case token.InCategory(chroma.Keyword), token == chroma.NameTag, token == chroma.OperatorWord:
		return codeKeyword
	case token.InSubCategory(chroma.LiteralString):
		return codeString
	case token.InSubCategory(chroma.LiteralNumber):
		return codeNumber
	}
	return Plain
}
