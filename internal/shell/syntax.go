package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The parser reads as Bash does, but an agent's shell may be Zsh, which runs code in places that are plain text to
// Bash. So this file lists the syntax that both read alike, and that runs nothing but the commands written in it.

// isCommonWord reports whether a word is made of listed syntax alone. The commands and words inside it are judged
// by themselves.
func isCommonWord(source string, word *syntax.Word, quoted bool) bool {
	return (quoted || isCommonStart(textOf(source, word))) && areCommonParts(source, word.Parts)
}

// isCommonStart refuses Zsh's =program and ~[name].
func isCommonStart(written string) bool {
	written = strings.ReplaceAll(written, "\\\n", "")
	findsProgram := len(written) > 1 && written[0] == '=' && written[1] != '='
	return !findsProgram && !strings.HasPrefix(written, "~[")
}

func areCommonParts(source string, parts []syntax.WordPart) bool {
	for _, part := range parts {
		isCommon := false
		switch part := part.(type) {
		case *syntax.Lit:
			isCommon = hasOnlyPlainDollars(source, part)
		case *syntax.SglQuoted, *syntax.ProcSubst:
			isCommon = true
		case *syntax.DblQuoted:
			isCommon = !part.Dollar && areCommonParts(source, part.Parts)
		case *syntax.ParamExp:
			isCommon = isCommonVariable(source, part)
		case *syntax.CmdSubst:
			isCommon = !part.TempFile && !part.ReplyVar
		case *syntax.ArithmExp:
			// Arithmetic on a name evaluates what that holds.
			isCommon = strings.Trim(strings.TrimPrefix(textOf(source, part), "$"), "0123456789+-*/%() ") == ""
		}
		if !isCommon {
			return false
		}
	}
	return true
}

// hasOnlyPlainDollars reports whether each $ that Bash leaves alone is followed by a sign with which Zsh does too.
func hasOnlyPlainDollars(source string, text *syntax.Lit) bool {
	const plainAfterDollar = " \t\n\"'`\\/|),.;:&<>]}%"
	for i := 0; i < len(text.Value); i++ {
		if text.Value[i] == '\\' {
			i++
			continue
		}
		if text.Value[i] != '$' {
			continue
		}
		after := withoutContinuation(cmp.Or(text.Value[i+1:], following(source, text)))
		if after != "" && !strings.Contains(plainAfterDollar, after[:1]) {
			return false
		}
	}
	return true
}

// following is the source after a node.
func following(source string, node syntax.Node) string {
	return source[min(int(node.End().Offset()), len(source)):]
}

// withoutContinuation drops the line continuations at the start of a text.
func withoutContinuation(text string) string {
	for strings.HasPrefix(text, "\\\n") {
		text = text[len("\\\n"):]
	}
	return text
}

// isCommonVariable lists $x, ${x}, ${#x}, ${x[0]}, ${x[@]}, ${x:1:2}, ${x/a/b}, and those with a default or a part
// removed, such as ${x:-a} and ${x%a}.
func isCommonVariable(source string, node *syntax.ParamExp) bool {
	if node.Short {
		return node.Param != nil && endsVariable(node.Param.Value, withoutContinuation(following(source, node)))
	}
	isNumber := func(expression syntax.ArithmExpr) bool {
		return expression == nil || strings.Trim(textOf(source, expression), "0123456789@*- ") == ""
	}
	// Whether single quotes protect a substitution in here depends on the quotes outside.
	written := textOf(source, node)
	hidesSubstitution := strings.Contains(written, "'") && strings.ContainsAny(written, "(`")
	if node.Param == nil || node.Excl || node.Names != 0 || hidesSubstitution || !isNumber(node.Index) ||
		node.Slice != nil && (!isNumber(node.Slice.Offset) || !isNumber(node.Slice.Length)) {
		return false
	}
	return node.Exp == nil || among(node.Exp.Op.String(), "- :- + :+ ? :? % %% # ##")
}

// endsVariable reports whether Zsh too ends a variable without braces before a text.
// It reads on in $x[1], $x:h and $#x.
func endsVariable(name, after string) bool {
	const modifiers = "aAcefFghlpPqQrsStuwWx&"
	switch {
	case after == "":
		return true
	case name == "#":
		return strings.IndexAny(after, " \t\n\"';)|&") == 0
	case after[0] == ':':
		after = withoutContinuation(after[1:])
		return after == "" || !strings.Contains(modifiers, after[:1])
	}
	return after[0] != '['
}

// isCommonName reports whether a word names a program to both shells. To Zsh, {rm x} is a group.
func isCommonName(source string, word *syntax.Word) bool {
	return !strings.HasPrefix(textOf(source, word), "{")
}

// isCommonRedirect refuses Zsh's >! file and <1-9>, and a descriptor of two digits, which is an argument to it.
func isCommonRedirect(source string, redirect *syntax.Redirect) bool {
	isRange := redirect.Op == syntax.RdrIn && strings.HasPrefix(following(source, redirect.Word), ">")
	return !isRange && !strings.HasPrefix(textOf(source, redirect.Word), "!") &&
		(redirect.N == nil || len(redirect.N.Value) == 1)
}
