package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Word is one argument as it is written.
type Word struct {
	// Text has its quotes and escapes removed. What the shell would expand, such as $HOME or ~, stays as written.
	Text string
	// Literal is false if the word holds a variable, a substitution, a pattern or a placeholder such as find's {}.
	Literal bool
	// Several is true if it may become any number of arguments.
	Several bool
	// Prefix is what each of those arguments is sure to start with.
	Prefix string
}

// MayBeOption reports whether the word is, or could become, one that starts with a dash.
func (w Word) MayBeOption() bool {
	return strings.HasPrefix(w.Prefix, "-") || !w.Literal && w.Prefix == ""
}

func literal(text string) Word { return Word{Text: text, Literal: true, Prefix: text} }

// unknown stands for words that only running the line would tell.
func unknown(text string) Word { return Word{Text: text, Several: true} }

// wordReader joins the parts of a word.
type wordReader struct {
	source string
	text   strings.Builder
	// known is the length of the text before its first part that is not literal, or -1.
	known   int
	several bool
}

func readWord(source string, word *syntax.Word, quoted bool) Word {
	r := wordReader{source: source, known: -1}
	if word != nil {
		r.parts(word.Parts, quoted)
		// SplitBraces rewrites the word that it is given.
		braced := *word
		if !quoted && syntax.SplitBraces(&braced) && hasBraceExpansion(&braced) {
			r.loseFrom(strings.IndexByte(r.text.String(), '{'))
			r.several = true
		}
	}
	text := r.text.String()
	if r.known < 0 {
		return literal(text)
	}
	return Word{Text: text, Several: r.several, Prefix: text[:r.known]}
}

func hasBraceExpansion(word *syntax.Word) bool {
	for _, part := range word.Parts {
		if _, ok := part.(*syntax.BraceExp); ok {
			return true
		}
	}
	return false
}

// loseFrom notes that the text is not known from an offset on.
func (r *wordReader) loseFrom(offset int) {
	if r.known < 0 || offset < r.known {
		r.known = max(offset, 0)
	}
}

func (r *wordReader) parts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			r.unescape(part.Value, quoted)
		case *syntax.SglQuoted:
			r.singleQuoted(part)
		case *syntax.DblQuoted:
			r.parts(part.Parts, true)
		case *syntax.ProcSubst:
			r.loseFrom(r.text.Len())
			r.text.WriteString(textOf(r.source, part))
		default:
			written := textOf(r.source, part)
			r.loseFrom(r.text.Len())
			r.text.WriteString(written)
			// Even in quotes, "$@" and "${list[@]}" give a word for each item.
			if _, isVariable := part.(*syntax.ParamExp); !quoted || isVariable && strings.Contains(written, "@") {
				r.known, r.several = 0, true
			}
		}
	}
}

func (r *wordReader) unescape(text string, quoted bool) {
	for i := 0; i < len(text); i++ {
		escapes := text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0)
		isPattern := !quoted && strings.IndexByte("*?[", text[i]) >= 0 && text != "["
		switch {
		case escapes:
			i++
		case isPattern:
			r.loseFrom(r.text.Len())
			r.several = true
		}
		r.text.WriteByte(text[i])
	}
}

// singleQuoted also reads the escapes of $'…' that Go and Bash agree on.
func (r *wordReader) singleQuoted(part *syntax.SglQuoted) {
	rest := part.Value
	for part.Dollar && rest != "" {
		char, multibyte, tail, err := strconv.UnquoteChar(rest, '\'')
		if err != nil || char == 0 {
			r.loseFrom(r.text.Len())
			break
		}
		if multibyte {
			r.text.WriteRune(char)
		} else {
			r.text.WriteByte(byte(char))
		}
		rest = tail
	}
	r.text.WriteString(rest)
}
