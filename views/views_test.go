package views_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/views"
)

func call(tool, arguments string) *approval.Entry {
	name, _ := json.Marshal(tool)
	subjectRef := `{"agentId":` + string(name) + `,"toolId":` + string(name) + `,"arguments":` + arguments + `}`
	return approval.NewEntry(&client.Approval{
		ID: tool, Title: tool, RequiredRole: client.Role(tool),
		SubjectKind: client.KindToolCall, SubjectRef: []byte(subjectRef), Wire: []byte(subjectRef),
	})
}

func plain(layout views.Layout, width int) []string {
	var lines []string
	for _, line := range layout(&views.Theme{}, width, math.MaxInt).Lines {
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}

func argumentLines(arguments string, width int) []string {
	layout := views.Brief(views.ApprovalState{Entry: call("t", arguments)})
	lines := plain(layout, width)[:layout(&views.Theme{}, width, math.MaxInt).RequestEnd]
	for i, line := range lines {
		if line == "" {
			return lines[i+1:]
		}
	}
	return nil
}

func TestArgumentsAreLaidOutForAPerson(t *testing.T) {
	assert.Equal(t, []string{
		`n      1.50`,
		`word   "1.50"`,
		`empty  ""`,
		`"a b"  "true"`,
		`to`,
		`  - x@example.test`,
		`  -`,
		`    cc  []`,
		`note`,
		`  │ -- a comment that is long enough to`,
		`  ↳ wrap`,
		`  │ →cents  5`,
	}, argumentLines(`{"n":1.50,"word":"1.50","empty":"","a b":"true","to":["x@example.test",{"cc":[]}],`+
		`"note":"-- a comment that is long enough to wrap\r\n\tcents  5"}`, 40))
}

func TestALoneSurrogateHidesNothing(t *testing.T) {
	assert.Equal(t, []string{"s  <U+FFFD>A"}, argumentLines(`{"s":"\ud800\u0041"}`, 40))
}

func TestASearchFindsAMatchThatRunsOverAWrap(t *testing.T) {
	entry := call("t", `{"s":"`+strings.Repeat("x", 34)+`NEEDLE"}`)
	doc := views.Brief(views.ApprovalState{Entry: entry})(&views.Theme{}, 40, 100)
	found := views.NewIndex(doc).Find("needle")
	require.Len(t, found, 1)
	assert.Regexp(t, `xNEE$`, doc.Lines[found[0]].String())
}

func TestProseIsRenderedOnlyWhereNothingIsLost(t *testing.T) {
	text := func(source string) string {
		return strings.Join(plain(views.Message(views.RenderProse(source)), 60), "\n")
	}
	assert.Equal(t, "Steps\n\n• bold and code\n• see docs https://example.test/x",
		text("# Steps\n\n- **bold** and `code`\n- see [docs](https://example.test/x)"))
	for _, source := range []string{
		"**a** Vec<String>", "**a** &#27;[2J", "**a** \x1b[2J", "*a* <!-- hidden -->", "2*3*4 = 24",
		"*a*\n\n[unused]: https://example.test",
		"*a*\n\n1. one\n7. seven", strings.Repeat("> ", 100) + "*deep*", strings.Repeat("[", 1000),
		strings.Repeat("*a* ", 5000),
	} {
		assert.Nil(t, views.RenderProse(source), source)
	}
}

var style = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func FuzzNoRequestEscapesItsPane(f *testing.F) {
	for _, seed := range []string{
		`{"a":"\u001b]0;x\u0007\u009b\u202e","a":[[1,{"":null}]]}`,
		`"👩‍👩‍👧❤️ 東京 שלום é स्ते"`, "\x1b[2J**x**\r\n", `[]`, `1e999`,
		strings.Repeat("[", 300) + strings.Repeat("]", 300),
		`{"` + strings.Repeat("鍵", 90) + `":"` + strings.Repeat(" ", 200) + `"}`,
	} {
		for _, width := range []uint8{0, 1, 40} {
			f.Add(seed, width, uint8(len(seed)+int(width)))
		}
	}
	f.Fuzz(func(t *testing.T, text string, extra, mode uint8) { staysInItsPane(t, text, extra, mode) })
}

// Bytes drawn at random seldom make the clusters on which terminals and libraries disagree.
func TestNoMixOfAwkwardCharactersEscapesItsPane(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a minute under the race detector, and starts no goroutine")
	}
	awkward := []rune("a 1#\n\t東é\u0301\u200d\u200c\ufe0f\u20e3❤👩🏽🇳🇴" +
		"\u1100\u1161\u11a8स्ते\u093f\u0d4e\u0e33ا\uff9e\u00a0\u3000")
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var text string
		for range random.IntN(12) {
			text += strings.Repeat(string(awkward[random.IntN(len(awkward))]), []int{1, 1, 1, 2, 45}[random.IntN(5)])
		}
		staysInItsPane(t, text, uint8(random.IntN(9)), uint8(random.IntN(8)))
	}
}

func staysInItsPane(t *testing.T, text string, extra, mode uint8) {
	arguments := []byte(text)
	if !json.Valid(arguments) {
		arguments, _ = json.Marshal(map[string]string{text: text})
	}
	theme := &views.Theme{ASCII: mode&1 != 0, Widths: ansi.Method(mode >> 1 & 1)}
	theme.SetBackground(views.DarkBackground)
	entry, size := call(text+"t", string(arguments)), views.Size{Width: views.MinWidth + int(extra)}
	width := size.Inner().Width
	state := views.ApprovalState{
		Entry: entry, Exact: mode&4 != 0, Prose: map[string]views.Text{text: views.RenderProse(text)},
		Context: &approval.Context{
			Messages: []approval.Message{{Role: text, Text: text, Prose: true}}, Notes: []string{text},
		},
	}
	lines := theme.Rows(views.Rows{Rows: rowsOf(entry), Now: time.Unix(0, 0)}, width)(0)
	digest := views.Digest(inbox.NewDigest(rowsOf(entry, call(text+"t", `{}`), entry)), time.Unix(0, 0))
	for _, layout := range []views.Layout{views.Detail(state), views.Page{ApprovalState: state}.Layout(), digest} {
		lines = append(lines, views.Highlight(layout(theme, width, 400).Lines, "e")...)
	}
	size.Height = len(lines) + 2

	frame := theme.Draw(views.Screen{Columns: []views.Column{{{Size: size, Lines: lines, Title: views.Plain.Of(text)}}}})
	for line := range strings.SplitSeq(frame, "\n") {
		bare := style.ReplaceAllString(line, "")
		require.False(t, strings.ContainsFunc(bare, func(r rune) bool {
			return unicode.In(r, unicode.Cc, unicode.Bidi_Control) || theme.ASCII && r > unicode.MaxASCII
		}), "%q", bare)
		require.Equal(t, size.Width, theme.Widths.StringWidth(line), "%q", line)
	}
}

func TestTextCutToSomeLinesEndsInAMarkAndJoinsNoLines(t *testing.T) {
	lines := (&views.Theme{}).Wrap(views.Data.Of("one\ntwo\nthree"), 40, 2)
	require.Len(t, lines, 2)
	assert.Equal(t, "two …", lines[1].String())
}

func TestALongNameInADepartureIsCutWithAMark(t *testing.T) {
	notice := views.Departures([]*inbox.Row{{Entry: call(strings.Repeat("t", 100), `{}`), Departure: approval.LeftUnread}})
	assert.Contains(t, (&views.Theme{}).Fit(notice, 200).String(), "t… (decided elsewhere")
}
