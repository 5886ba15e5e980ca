package views_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/internal/safetext"
	"signoff/views"
)

// object writes keys and their texts as JSON.
func object(keysAndTexts ...string) string {
	var members []string
	for i := 0; i < len(keysAndTexts); i += 2 {
		text, _ := json.Marshal(keysAndTexts[i+1])
		members = append(members, fmt.Sprintf("%q:%s", keysAndTexts[i], text))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func edit(before, after string) string {
	return object("old_string", before, "new_string", after, "file_path", "auth.go")
}

func numbered(from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&text, "step(%d)\n", i)
	}
	return text.String()
}

// highlighted is a call with its slow renderings done.
func highlighted(arguments string) views.ApprovalState {
	state := views.ApprovalState{Entry: call("t", arguments), Prose: map[string]views.Text{}}
	for key, render := range state.Renderings() {
		state.Prose[key] = render()
	}
	return state
}

// painted is a call in a pane, with its styles.
func painted(theme *views.Theme, state views.ApprovalState, width int) string {
	theme.SetBackground(views.DarkBackground)
	lines := views.Brief(state)(theme, width, math.MaxInt).Lines
	pane := views.Pane{Size: views.Size{Width: width + 4, Height: len(lines) + 2}, Lines: lines}
	return theme.Draw(views.Screen{Columns: []views.Column{{pane}}})
}

// reversed gives the pieces of a frame that are in reverse video, which shows with no colour too.
func reversed(frame string) []string {
	var pieces []string
	for _, piece := range strings.Split(frame, "\x1b[") {
		if parameters, text, _ := strings.Cut(piece, "m"); strings.Contains(";"+parameters+";", ";7;") {
			pieces = append(pieces, text)
		}
	}
	return pieces
}

func TestAnEditIsADiffWithItsPathFirst(t *testing.T) {
	const form = "%s\tif role %s admin {\n%s"
	arguments := edit(fmt.Sprintf(form, numbered(1, 60), "!=", numbered(61, 90)),
		fmt.Sprintf(form, numbered(1, 60), "==", numbered(61, 90)))
	assert.Equal(t, []string{
		"file_path  auth.go",
		"old_string → new_string  +1 -1",
		"… 58 unchanged lines (v shows all)",
		"│ step(59)",
		"│ step(60)",
		"- →   if role != admin {",
		"+ →   if role == admin {",
		"│ step(61)",
		"│ step(62)",
		"… 28 unchanged lines (v shows all)",
	}, argumentLines(arguments, 60))
	assert.Equal(t, []string{"!=", "=="}, reversed(painted(&views.Theme{}, highlighted(arguments), 60)))
}

func TestAChangeOfWhitespaceAloneIsVisible(t *testing.T) {
	for _, example := range [][4]string{
		{"a b\n", "a  b\n", "- a b", "+ a ·b"},
		{"\tx\n", "    x\n", "- →   x", "+ ····x"},
		{"x\n", "x \n", "- x", "+ x·"},
		{"x\n", "x\r\n", "- x", "+ x<CR>"},
		{"", "x\ny", "+ x", "+ y (no line end)"},
		{"x\n", "x", "- x", "+ x (no line end)"},
		{"a b", "a\u00a0b", "- a·b", "+ a<U+00A0>b"},
	} {
		assert.Equal(t, example[2:], argumentLines(edit(example[0], example[1]), 60)[2:])
	}
}

func TestEveryChangeOfALongEditCanBeReached(t *testing.T) {
	before := numbered(1, 3000)
	after := strings.ReplaceAll(before, "7)\n", "7, true)\n")
	doc := views.Brief(views.ApprovalState{Entry: call("t", edit(before, after))})(&views.Theme{}, 60, math.MaxInt)
	require.Len(t, doc.Changes, 300)
	for i, line := range doc.Changes {
		require.Equal(t, fmt.Sprintf("- step(%d)", 10*i+7), doc.Lines[line].String())
	}
}

func TestAChangeAtTheEndOfAHugeLineIsOnTheFirstScreen(t *testing.T) {
	filler := strings.Repeat("x=1;", 100_000)
	lines := argumentLines(edit(filler+"safe=true;", filler+"safe=false;"), 80)
	assert.Less(t, len(lines), 10)
	assert.Regexp(t, `\d+ ?unchanged bytes .*safe=false`, strings.ReplaceAll(strings.Join(lines, ""), "↳ ", ""))
}

func TestEachShapeHasItsView(t *testing.T) {
	for arguments, want := range map[string]string{
		object("content", "def f():\n    return 1\n", "mode", "0644", "path", "a.py"): `
path     a.py
mode     0644
content  2 lines
│ def f():
│     return 1`,
		`{"edits":[{"oldText":"a","newText":"b","all":true},{"oldText":"c","newText":"c"}],"path":"x"}`: `
path  x
edits
  -
    all  true
    oldText → newText  +1 -1
    - a
    + b
  -
    oldText → newText  no change
    │ c`,
		object("command", "*** Begin Patch\n*** Update File: a.go\n@@ func f\n x\n-y\n+z\n*** End Patch"): `
command  a.go  +1 -1
= *** Begin Patch
= *** Update File: a.go
= @@ func f
│ x
- y
+ z
= *** End Patch`,
		object("diff", "--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+-- new\n"): `
diff  q.sql  +1 -1
= --- a/q.sql
= +++ b/q.sql
= @@ -1 +1 @@
- -- old
+ -- new`,
		object("description", "Tidy", "command", "cd a && ls | wc -l; for f in *; do echo 'x; y\nz'; done"): `
command
$ cd a
  && ls
    | wc -l;
$ for f in *; do
  echo 'x; y
│ z';
$ done
description  Tidy`,
		object("command", "git status"):          "\ncommand  git status",
		object("command", "echo 'a; b"):          "\ncommand  echo 'a; b",
		`{"command":["bash","-lc","make; ls"]}`:  "\ncommand  bash -lc\n$ make;\n$ ls",
		`{"cmd":"echo","args":["a; b","$HOME"]}`: "\ncmd + args  a list of words\n$ echo 'a; b' '$HOME'",
		object("sql", "BEGIN; UPDATE t\n SET a = ';'; COMMIT", "database", "prod"): `
database  prod
sql
> BEGIN;
> UPDATE t
│  SET a = ';';
> COMMIT`,
		`{"body":"Hi","draft":false,"subject":"Hello","to":["a@x.test"]}`: `
to
  - a@x.test
subject  Hello
draft    false
body     Hi`,
		`{"lines":[{"sku":"A-1","cents":250},{"cents":12000,"sku":"B-22"},{"sku":""}]}`: `
lines
  sku   cents
  A-1   250
  B-22  12000
  ""`,
	} {
		assert.Equal(t, want, "\n"+strings.Join(argumentLines(arguments, 60), "\n"))
	}
}

func TestAPatchThatAShellCouldRunIsNotFolded(t *testing.T) {
	patch := "diff --git a b\n" + strings.Repeat(" true\n", 5) + " reboot\n" + strings.Repeat(" true\n", 5)
	assert.Contains(t, argumentLines(object("command", patch), 60), "│ reboot")
	assert.NotContains(t, argumentLines(object("patch", patch), 60), "│ reboot")
}

func TestATableThatWouldBeCutIsAList(t *testing.T) {
	long := strings.Repeat("x", 30)
	lines := argumentLines(fmt.Sprintf(`[{"a":%q,"b":%[1]q},{"a":1,"b":2}]`, long), 40)
	assert.Equal(t, []string{"-", "  a  " + long, "  b  " + long, "-", "  a  1", "  b  2"}, lines)
}

func TestCodeIsHighlightedAndKeepsItsText(t *testing.T) {
	const code = "func f() string {\r\n\treturn \"\x1b[2J\" // done\n}"
	for _, arguments := range []string{
		object("path", "a.go", "content", code), edit("", code),
		object("patch", "*** Begin Patch\n*** Add File: a.go\n+"+strings.ReplaceAll(code, "\n", "\n+")),
	} {
		frame := painted(&views.Theme{}, highlighted(arguments), 60)
		assert.Contains(t, frame, "75mreturn\x1b[m")
		assert.Contains(t, ansi.Strip(frame), `return "<U+001B>[2J" // done`)
	}
}

// visible is the characters of a text that a view has to show, whatever it does with whitespace.
func visible(text string) string {
	for _, mark := range []string{"→", "·", "<CR>", " (no line end)"} {
		text = strings.ReplaceAll(text, mark, "")
	}
	return strings.Join(strings.Fields(text), "")
}

// replay applies the diff on screen to the old text.
func replay(t require.TestingT, before string, diff []string) string {
	old := strings.SplitAfter(before, "\n")
	var result strings.Builder
	for _, line := range diff {
		sign, text, _ := strings.Cut(line, " ")
		switch sign {
		case "…":
			var folded int
			_, err := fmt.Sscanf(text, "%d", &folded)
			require.NoError(t, err)
			result.WriteString(strings.Join(old[:folded], ""))
			old = old[folded:]
		case "+":
			result.WriteString(text + "\n")
		case "│":
			result.WriteString(old[0])
			fallthrough
		default:
			require.Equal(t, visible(old[0]), visible(text))
			old = old[1:]
		}
	}
	require.Empty(t, strings.Join(old, ""))
	return result.String()
}

func TestTheDiffOnScreenTurnsTheOldTextIntoTheNew(t *testing.T) {
	line := rapid.OneOf(
		rapid.SampledFrom([]string{"\n", "}\n", "\treturn nil\n", "a b\r\n", "x"}), rapid.StringMatching(`[a-f=]{1,3}\n`))
	rapid.Check(t, func(t *rapid.T) {
		var before, after string
		for _, text := range rapid.SliceOfN(line, rapid.IntRange(0, 80).Draw(t, "size"), 80).Draw(t, "lines") {
			fate := rapid.IntRange(0, 9).Draw(t, "fate")
			if fate != 8 {
				before += text
			}
			if fate != 9 {
				after += text
			}
		}
		got := replay(t, before, argumentLines(edit(before, after), 400)[2:])
		require.Equal(t, visible(strings.ReplaceAll(after+"\n", "\n", ";")), visible(strings.ReplaceAll(got, "\n", ";"))+
			strings.Repeat(";", strings.Count(after+"\n", "\n")-strings.Count(got, "\n")))
	})
}

// shapesOf puts a text into each kind of call. base is what an edit replaces.
func shapesOf(base, text string) []string {
	patch := "*** Begin Patch\n*** Update File: a.go\n-" + strings.ReplaceAll(base, "\n", "\n-") +
		"\n+" + strings.ReplaceAll(text, "\n", "\n+") + "\n*** End Patch"
	row := object("a", text)
	return []string{
		edit(base, text), edit(text, base), object("patch", patch), object("path", "a.py", "content", text),
		object("command", text), object("sql", text), object("to", "a", "body", text), "[" + row + "," + row + "]",
		object("command", "@@ -1,2 +1,2 @@\n"+text),
	}
}

// If one character could change and leave the screen as it was, the view would be hiding it.
func FuzzNoViewHidesAChangedCharacter(f *testing.F) {
	long := strings.Repeat("word ", 120)
	for _, seed := range []string{
		"a != b\n\tc\n", "a && b 'c\nd' <<E\nx\nE", "SELECT ';'; --\r\nx", "é👩‍👩‍👧🇳🇴\u0301\x1b[2J", numbered(1, 20),
		long + "\n" + long,
	} {
		for i, inserted := range " \n\tx\r\u200b\u00a0" {
			f.Add(seed, seed+"!"[:i%2], uint16(i*len(seed)/8), inserted, uint8(i))
		}
	}
	f.Add("👩\r", "👩\r", uint16(len("👩")), '\ufe0f', uint8(0))
	f.Fuzz(func(t *testing.T, base, text string, place uint16, inserted rune, mode uint8) {
		hidesNothing(t, base, text, int(place), inserted, mode)
	})
}

// Bytes drawn at random seldom make syntax, or the clusters on which terminals and libraries disagree.
func TestNoMixOfSyntaxAndAwkwardCharactersIsHidden(t *testing.T) {
	const pieces = "a,b, ,\n,\n,\r,\t,;,&&,|,',\",#,$(,),\\,-,+,@@,--,<<E,E,=,!,1," +
		"東,é,\u0301,\u200d,\ufe0f,❤,👩,🇳,\u00a0,\x1b"
	piece := rapid.SampledFrom(strings.Split(pieces, ","))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 16), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		base := text.Draw(t, "base")
		hidesNothing(t, base, rapid.OneOf(text, rapid.Just(base)).Draw(t, "text"), rapid.IntRange(0, 40).Draw(t, "place"),
			[]rune(piece.Draw(t, "inserted"))[0], rapid.Uint8().Draw(t, "mode"))
	})
}

func hidesNothing(t require.TestingT, base, text string, place int, inserted rune, mode uint8) {
	at := place % (len(text) + 1)
	changed := text[:at] + string(inserted) + text[at:]
	if !utf8.ValidString(base+" "+text) || !utf8.ValidString(changed) || len(base+text) > 4096 {
		return
	}
	width := views.MinWidth - 4 + int(mode>>3)
	theme := views.Theme{ASCII: mode&1 != 0, Widths: ansi.Method(mode >> 1 & 1)}
	draw := func(arguments string) string {
		if mode&4 != 0 && len(arguments) < 200 {
			return painted(&theme, highlighted(arguments), width)
		}
		return painted(&theme, views.ApprovalState{Entry: call("t", arguments)}, width)
	}
	others := shapesOf(base, changed)
	for i, arguments := range shapesOf(base, text) {
		frame := draw(arguments)
		for line := range strings.SplitSeq(frame, "\n") {
			bare := style.ReplaceAllString(line, "")
			require.False(t, strings.ContainsFunc(bare, func(r rune) bool {
				return unicode.In(r, unicode.Cc, unicode.Bidi_Control) || theme.ASCII && r > unicode.MaxASCII
			}), "%q", bare)
			require.Equal(t, width+4, theme.Widths.StringWidth(line), "%q", line)
		}
		// Outside a diff, whitespace at the end of a line is not drawn. An emoji's style never is.
		isDiff := i < 3
		isStyle := inserted == '\ufe0f' && countHidden(changed) == countHidden(text)
		isMute := unicode.IsSpace(inserted) && !isDiff || isStyle
		if !isMute {
			require.NotEqual(t, frame, draw(others[i]), "%s\n%s", arguments, others[i])
		}
	}
}

func countHidden(text string) int {
	count := 0
	for piece := range safetext.Pieces(text) {
		if piece.Kind == safetext.Hidden {
			count++
		}
	}
	return count
}

func BenchmarkLandingOnACall(b *testing.B) {
	source := func(lines int) string {
		var text strings.Builder
		for i := range lines {
			fmt.Fprintf(&text, "\tif err := step%d(ctx, \"x\"); err != nil { return err }\n", i)
		}
		return text.String()
	}
	small, huge := source(120), source(18_000)
	for name, arguments := range map[string]string{
		"refund":              `{"order":"B-77","cents":4200,"reason":"arrived broken"}`,
		"shell":               object("command", "cd app && go test ./... | tail -5; git push"),
		"write":               object("content", small, "path", "a.go"),
		"edit":                edit(small+"a != b\n", small+"a == b\n"),
		"1MB-edit":            edit(huge+"a != b\n", huge+"a == b\n"),
		"1MB-edit-throughout": edit(huge, strings.ReplaceAll(huge, "7(ctx", "7(nil")),
		"1MB-rewrite":         edit(huge, strings.ReplaceAll(huge, "\t", "  ")),
	} {
		b.Run(name, func(b *testing.B) {
			state := views.ApprovalState{Entry: call("t", arguments)}
			for b.Loop() {
				state.Renderings()
				doc := views.Detail(state)(&views.Theme{}, 58, 76)
				if strings.Contains(arguments[:12], "old") {
					require.Less(b, doc.Changes[0], 20)
				}
			}
		})
	}
}
