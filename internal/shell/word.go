package shell

import (
	"slices"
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
	// Prefix and Suffix are what each of those arguments is sure to start and to end with.
	Prefix, Suffix string
	// firstPrefix is what the first of them starts with, where an expansion can split it into words of any kind.
	firstPrefix string
}

// MayBe reports whether the word is, or could become, the text.
func (w Word) MayBe(text string) bool {
	if w.Literal {
		return w.Text == text
	}
	// A shell can be set to match patterns in any case.
	text = strings.ToLower(text)
	return strings.HasPrefix(text, strings.ToLower(w.Prefix)) && strings.HasSuffix(text, strings.ToLower(w.Suffix))
}

// MayBeOption reports whether the word is, or could become, one that starts with a dash.
func (w Word) MayBeOption() bool {
	return strings.HasPrefix(w.Prefix, "-") || !w.Literal && w.Prefix == ""
}

// IsPipe reports whether the word is one <(command), which becomes a name such as /dev/fd/63.
func (w Word) IsPipe() bool {
	return !w.Literal && !w.Several && w.Prefix == "" && strings.HasPrefix(w.Text, "<(")
}

// Texts gives the text of each word, and reports whether all are literal.
func Texts(words []Word) (texts []string, areLiteral bool) {
	texts = make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts, !slices.ContainsFunc(words, func(word Word) bool { return !word.Literal })
}

// from is the word without its first bytes.
func (w Word) from(offset int) Word {
	if w.Literal {
		return literal(w.Text[offset:])
	}
	w.Text, w.Prefix = w.Text[offset:], w.Prefix[min(offset, len(w.Prefix)):]
	return w
}

func literal(text string) Word { return Word{Text: text, Literal: true, Prefix: text, Suffix: text} }

// unknown stands for words that only running the line would tell.
func unknown(text string) Word { return Word{Text: text, Several: true} }

// wordReader joins the parts of a word.
type wordReader struct {
	source string
	text   strings.Builder
	// known is the length of the text before its first part that is not literal, or -1.
	known int
	// knownAgain is where the text after its last such part starts, and bracket where its first [ is, or -1.
	knownAgain, bracket int
	// splits is true if an expansion may hold spaces, and so put words of any kind in the middle.
	several, splits bool
	// hasBrace is true after a { that is not in quotes.
	hasBrace bool
}

func readWord(source string, word *syntax.Word, quoted bool) Word {
	r := wordReader{source: source, known: -1, bracket: -1}
	if word != nil {
		r.parts(word.Parts, quoted)
		// SplitBraces rewrites the word that it is given.
		braced := *word
		if !quoted && (syntax.SplitBraces(&braced) && hasBraceExpansion(&braced) || r.hasRange()) {
			r.loseFrom(strings.IndexByte(r.text.String(), '{'))
			r.several, r.knownAgain = true, r.text.Len()
		}
	}
	text := r.text.String()
	if r.known < 0 {
		return literal(text)
	}
	if r.splits {
		return Word{Text: text, Several: true, firstPrefix: text[:r.known]}
	}
	return Word{Text: text, Several: r.several, Prefix: text[:r.known], Suffix: text[r.knownAgain:]}
}

func hasBraceExpansion(word *syntax.Word) bool {
	for _, part := range word.Parts {
		if _, ok := part.(*syntax.BraceExp); ok {
			return true
		}
	}
	return false
}

// hasRange looks for {x..y}, which Zsh expands for any two characters, and also if they are in quotes.
func (r *wordReader) hasRange() bool {
	if !r.hasBrace {
		return false
	}
	return slices.ContainsFunc(strings.Split(r.text.String(), "{")[1:], func(text string) bool {
		inside, _, isClosed := strings.Cut(text, "}")
		return isClosed && strings.Contains(inside, "..")
	})
}

// loseFrom notes that the text is not known from an offset on.
func (r *wordReader) loseFrom(offset int) {
	if r.known < 0 || offset < r.known {
		r.known = max(offset, 0)
	}
	r.knownAgain = r.text.Len()
}

// expansion adds text that the shell will replace.
func (r *wordReader) expansion(written string) {
	start := r.text.Len()
	r.text.WriteString(written)
	r.loseFrom(start)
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
			r.expansion(textOf(r.source, part))
		case *syntax.CmdSubst:
			if text, isText := plainText(r.source, part); isText && quoted {
				r.text.WriteString(text)
				continue
			}
			r.expansion(textOf(r.source, part))
			r.splits = r.splits || !quoted
		default:
			written := textOf(r.source, part)
			r.expansion(written)
			// Even in quotes, "$@" and "${list[@]}" give a word for each item.
			if _, isVariable := part.(*syntax.ParamExp); !quoted || isVariable && strings.Contains(written, "@") {
				r.splits = true
			}
		}
	}
}

func (r *wordReader) unescape(text string, quoted bool) {
	for i := 0; i < len(text); i++ {
		escapes := text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0)
		if escapes {
			i++
		}
		at := r.text.Len()
		r.text.WriteByte(text[i])
		switch {
		case escapes || quoted:
		case text[i] == '*' || text[i] == '?':
			r.loseFrom(at)
			r.several = true
		case text[i] == '[' && r.bracket < 0:
			r.bracket = at
		case text[i] == ']' && r.bracket >= 0:
			r.loseFrom(r.bracket)
			r.several = true
		case text[i] == '{':
			r.hasBrace = true
		case at > 0 && r.text.String()[at-1] == '$' && strings.IndexByte("=~^", text[i]) >= 0:
			// Zsh expands $=name and the like, which are plain text to Bash.
			r.loseFrom(0)
			r.splits = true
		}
	}
}

// singleQuoted also reads the escapes of $'…' that Go and Bash agree on.
func (r *wordReader) singleQuoted(part *syntax.SglQuoted) {
	rest := part.Value
	for part.Dollar && rest != "" {
		char, multibyte, tail, err := strconv.UnquoteChar(rest, '\'')
		if err != nil || char == 0 {
			r.expansion(rest)
			return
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

// plainText reads $(cat <<'END' … END), the usual way to write a text of several lines.
func plainText(source string, node *syntax.CmdSubst) (text string, isText bool) {
	if len(node.Stmts) != 1 || node.Backquotes || node.TempFile || node.ReplyVar {
		return "", false
	}
	statement := node.Stmts[0]
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Assigns) > 0 || len(call.Args) != 1 || call.Args[0].Lit() != "cat" ||
		len(statement.Redirs) != 1 || statement.Redirs[0].N != nil || statement.Redirs[0].Op != syntax.Hdoc {
		return "", false
	}
	text, isQuoted := quotedDocument(source, statement.Redirs[0])
	isText = isQuoted || text != "" && !strings.ContainsAny(text, "$`\\")
	return strings.TrimRight(text, "\n"), isText
}

// quotedDocument gives a here-document if it is all text, and reports whether its delimiter keeps it from expanding.
func quotedDocument(source string, redirect *syntax.Redirect) (text string, isQuoted bool) {
	if redirect.Hdoc != nil {
		text = redirect.Hdoc.Lit()
	}
	return text, strings.ContainsAny(textOf(source, redirect.Word), `'"\`)
}
