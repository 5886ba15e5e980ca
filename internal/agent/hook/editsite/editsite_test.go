package editsite_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/agent/hook/editsite"
	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/views"
)

// folder is where a call runs.
type folder string

func (f folder) write(t require.TestingT, name, content string) {
	require.NoError(t, os.WriteFile(filepath.Join(string(f), name), []byte(content), 0o600))
}

func (f folder) read(arguments string) editsite.Reading {
	return editsite.Read(inspect.EditsOf(jsonvalue.Parse(arguments)), client.Place{Folder: string(f)}, true)
}

func (f folder) ask(arguments string) views.ApprovalState {
	return asked(arguments, f.read(arguments).Sites)
}

func asked(arguments string, sites []client.EditSite) views.ApprovalState {
	return views.ApprovalState{Entry: approval.NewEntry(&client.Approval{
		SubjectKind: client.KindToolCall, SubjectRef: []byte(`{"toolId":"T","arguments":` + arguments + `}`),
		Extras: client.Extras{Files: &client.FileReading{Sites: sites}},
	})}
}

// shown is the call as its detail has it, from its first argument on.
func shown(state views.ApprovalState) string {
	doc := views.Brief(state)(&views.Theme{}, 300, math.MaxInt)
	var lines []string
	for _, line := range doc.Lines[:doc.RequestEnd] {
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	_, call, _ := strings.Cut(strings.Join(lines, "\n"), "\n\n")
	return call
}

func quoted(text string) []byte {
	written, _ := json.Marshal(text)
	return written
}

func replace(old, updated string, all bool) string {
	text := fmt.Sprintf(`{"file_path":"f","old_string":%s,"new_string":%s`, quoted(old), quoted(updated))
	if all {
		text += `,"replace_all":true`
	}
	return text + "}"
}

func write(content string) string {
	return fmt.Sprintf(`{"file_path":"f","content":%s}`, quoted(content))
}

func patch(body string) string {
	return fmt.Sprintf(`{"command":%s}`, quoted("*** Begin Patch\n"+body+"\n*** End Patch"))
}

func steps(from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&text, "step(%d)\n", i)
	}
	return text.String()
}

func TestAnEditIsShownInItsFile(t *testing.T) {
	const inMiddle = `
 7 ┊ step(7)
 8 ┊ step(8)
 9 ┊ step(9)
10 - step(10)
   + step(ten)
11 ┊ step(11)
12 ┊ step(12)
13 ┊ step(13)`
	for name, test := range map[string]struct{ file, arguments, row, detail string }{
		"part of a line": {steps(1, 20), replace("10", "ten", false), "f  +1  -1", inMiddle},
		"CRLF": {
			strings.ReplaceAll(steps(1, 20), "\n", "\r\n"), replace("(10)\nstep", "(ten)\nstep", false),
			"f  +1  -1", "10 - step(10)\n   + step(ten)\n11 │ step(11)",
		},
		"BOM":          {"\ufeffa b\n", replace("b", "c", false), "f  +1  -1", "\n1 - a b\n  + a c"},
		"no last end":  {"a\nb", replace("b", "b\n", false), "f  +1  -1", "2 - b (no line end)\n  + b"},
		"joined lines": {"a b\nc\n", replace(" b", "", false), "f  +1  -2", "1 - a b\n2 - c\n  + ac"},
		"every match": {
			steps(1, 200), replace("step", "go", true),
			"f  +200  -200  replace_all true", "+200 -200  at all 200 matches",
		},
		"later matches": {steps(1, 200), replace("step", "go", true), "", "and the same at 180 more"},
		"in one line":   {"x + x\n", replace("x", "y", true), "f  +1  -1  replace_all true", "1 - x + x\n  + y + y"},
		"Gemini's all": {
			"x\nx\n", `{"file_path":"f","old_string":"x","new_string":"y","allow_multiple":true}`,
			"f  +2  -2  allow_multiple true", "2 - x",
		},
		"twice": {
			"x\nx\n", replace("x", "y", false),
			"f  +1  -1", "this text 2 times, and the call does not say which.\n- x\n+ y",
		},
		"absent": {"a\n", replace("x", "y", false), "f  +1  -1", "does not have this text"},
		"absent, all": {
			"a\n", replace("x", "y", true),
			"f  +1  -1  at each match  replace_all true", "does not have this text",
		},
		"several": {
			"a\nb\n", `{"file_path":"f","edits":[{"old_string":"a","new_string":"c\nd"},{"old_string":"d","new_string":"e"}]}`,
			"f  +3  -2", "  1 ┊ c\n    2 - d\n      + e\n    3 ┊ b",
		},
		"a write": {
			steps(1, 200), write("step(1)\n"),
			"f  -199", "Replaces a file of 200 lines.\n  1 │ step(1)\n  2 - step(2)",
		},
		"a small change": {
			steps(1, 50), write(steps(1, 24) + steps(26, 50)),
			"f  -1", "25 - step(25)\n26 │ step(26)\n27 │ step(27)\n   … 23 unchanged lines",
		},
		"all is listed": {
			steps(1, 50), write(steps(1, 24) + steps(26, 50)),
			"", "All that is written\n│ step(1)\n│ step(2)",
		},
		"emptied":       {"a\n", write(""), "f  -1", "1 - a"},
		"too much lost": {steps(1, 9000), write("a\n"), "f  +1  -9000", "the rest was too long to send: +0 -5921"},
		"a chunk": {
			steps(1, 20), patch("*** Update File: f\n@@\n-step(10)\n+step(ten)"),
			"f  +1  -1", inMiddle,
		},
		"an anchor":  {"a\nx\nb\nx\n", patch("*** Update File: f\n@@ b\n-x\n+y"), "", "3 ┊ b\n4 - x"},
		"at the end": {"x\nb\nx\n", patch("*** Update File: f\n-x\n+y\n*** End of File"), "", "3 - x"},
		"appended":   {"a\nb\n", patch("*** Update File: f\n@@ a\n+y"), "", "2 ┊ b\n  + y"},
		"a later chunk": {
			steps(1, 30), patch("*** Update File: f\n step(2)\n+a\n+b\n@@\n-step(20)"),
			"f  +2  -1", "20 - step(20)",
		},
		"no such chunk": {"a\n", patch("*** Update File: f\n-x\n+y"), "", "does not have this text"},
		"deleted":       {"a\nb\n", patch("*** Delete File: f"), "f  -2  deleted", "Lost from f\n1 - a\n2 - b"},
		"added over":    {"a\nb\n", patch("*** Add File: f\n+c"), "f  +1  -2", "Replaces a file of 2 lines."},
		"moved": {
			"a\nb\n", patch("*** Update File: f\n*** Move to: g\n-b\n+c"),
			"f  g  +1  -1", "A new file.\n1 ┊ a\n2 - b",
		},
		"moved over": {
			"a\n", patch("*** Add File: g\n+b\n*** Update File: g\n*** Move to: f\n-b\n+c"),
			"", "Lost from f\n1 - a",
		},
		"a new file":   {"", `{"file_path":"g","content":"a\n"}`, "g  +1", "A new file.\n│ a"},
		"no such file": {"", `{"file_path":"g","old_string":"a","new_string":"b"}`, "", "There is no such file."},
		"binary": {
			"a\x00", write("a\n"),
			"f  +1  replaced", "Replaces a file that was not read: it is binary",
		},
		"too large": {
			strings.Repeat("a", editsite.MaxFileBytes+1), replace("a", "b", false),
			"", "not read: it is too large",
		},
		"a huge line": {
			strings.Repeat("é", 1e5) + "x" + strings.Repeat("é", 1e5), replace("x", "y", false),
			"f  +1  -1", "éyé",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := folder(t.TempDir())
			f.write(t, "f", test.file)
			state := f.ask(test.arguments)
			assert.Contains(t, shown(state), test.detail)
			if test.row != "" {
				assert.Equal(t, test.row, state.Headline().String())
			}
		})
	}
}

func TestOnlyAnOrdinaryFileWithoutCredentialsIsRead(t *testing.T) {
	for name, test := range map[string]struct {
		make func(secret, path string) error
		want client.FileState
	}{
		"a link":      {os.Symlink, client.FileCredentials},
		"a hard link": {os.Link, client.FileHardLinked},
		"a pipe":      {func(_, path string) error { return syscall.Mkfifo(path, 0o600) }, client.FileSpecial},
		"a folder":    {func(_, path string) error { return os.Mkdir(path, 0o700) }, client.FileSpecial},
		"a device":    {func(_, path string) error { return os.Symlink(os.DevNull, path) }, client.FileSpecial},
		"a loop":      {func(_, path string) error { return os.Symlink(path, path) }, client.FileSpecial},
	} {
		f := folder(t.TempDir())
		f.write(t, ".env", "plain words\n")
		require.NoError(t, test.make(string(f)+"/.env", string(f)+"/f"))
		assert.Equal(t, []client.EditSite{{State: test.want}}, f.read(write("a")).Sites, name)
		assert.Equal(t, []client.EditSite{{State: client.FileCredentials}}, f.read(patch("*** Delete File: .env")).Sites)
	}
}

func TestNoFileIsReadThatTheSetsKeepFromAnAgent(t *testing.T) {
	f := folder(t.TempDir())
	require.NoError(t, os.Mkdir(string(f)+"/.git", 0o700))
	const names = ".env~ prod.env .dev.vars secrets.yaml a.tfvars kubeconfig a.key.bak .git/config"
	for name := range strings.FieldsSeq(names) {
		f.write(t, name, "plain words\n")
		sites := f.read(patch("*** Delete File: " + name)).Sites
		assert.Equal(t, []client.EditSite{{State: client.FileCredentials}}, sites, name)
	}
}

func TestSecretsAreMaskedEvenWhereAnExcerptHasOnlyTheirMiddle(t *testing.T) {
	keyLine := strings.Repeat("QmFzZTY0", 8)
	key := "-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(keyLine+"\n", 12) + "-----END PRIVATE" + " KEY-----\n"
	f := folder(t.TempDir())
	f.write(t, "f", key+"password = \"hunter2-x9\"\nlast\n")
	for _, arguments := range []string{replace("last", "a", false), replace("password", "a", false), write("")} {
		sent := fmt.Sprint(f.read(arguments).Sites)
		assert.NotContains(t, sent, "QmFz")
		assert.NotContains(t, sent, "hunter2")
		assert.Contains(t, shown(f.ask(arguments)), "16 ")
	}
}

func TestAReadingChangesOnlyWithWhatAReviewerGoesBy(t *testing.T) {
	edit, whole := replace("step(20)", "a", false), write("a")
	for _, test := range []struct {
		arguments, now string
		same           bool
	}{
		{edit, "new\n" + steps(1, 30), true},
		{edit, steps(1, 18) + steps(20, 40), false},
		{edit, steps(1, 40) + "step(20)\n", false},
		{whole, steps(1, 40), true},
		{whole, steps(1, 41), false},
	} {
		f := folder(t.TempDir())
		f.write(t, "f", steps(1, 40))
		before := f.read(test.arguments)
		f.write(t, "f", test.now)
		assert.Equal(t, test.same, before.Digest == f.read(test.arguments).Digest, test)
	}
}

func TestAReviewersChangeKeepsOnlyWhatIsStillTrue(t *testing.T) {
	f := folder(t.TempDir())
	f.write(t, "f", steps(1, 9))
	state := f.ask(replace("(5)", "(a)", false))
	state.Change = replace("(5)", "(b)\nc", false)
	assert.Contains(t, shown(state), "+2 -1\n2 ┊ step(2)\n3 ┊ step(3)\n4 ┊ step(4)\n5 - step(5)\n  + step(b)\n  + c\n6 ┊")
	state.Change = replace("(6)", "(b)", false)
	assert.Contains(t, shown(state), "The file was not read for these arguments.")
	assert.NotContains(t, shown(state), "step")

	state = f.ask(write(steps(1, 8)))
	state.Change = write("a\n")
	assert.Contains(t, shown(state), "+1 -9\n┊ Replaces a file of 9 lines.\n│ a")
}

var numberedLine = regexp.MustCompile(`(?m)^ *(\d+) [-│┊] ?(.*)$`)

func lines(t *rapid.T, label string, most int) string {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "cab\n", "\n", "d\n", "ee\n", "f\n", "g\n"})
	return strings.Join(rapid.SliceOfN(line, 1, most).Draw(t, label), "")
}

func TestEveryNumberedLineIsThatLineOfTheFile(t *testing.T) {
	f := folder(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		text, updated := lines(t, "file", 40), lines(t, "new", 6)
		start := rapid.IntRange(0, len(text)-1).Draw(t, "start")
		old := text[start:rapid.IntRange(start+1, min(start+8, len(text))).Draw(t, "end")]
		f.write(t, "f", text)
		rewritten := text[:start] + updated + text[start+len(old):]
		for _, arguments := range []string{replace(old, updated[1:], true), write(rewritten)} {
			state := f.ask(arguments)
			require.NotNil(t, state.Edits)
			detail := shown(state)
			for _, match := range numberedLine.FindAllStringSubmatch(detail, -1) {
				number, _ := strconv.Atoi(match[1])
				if line := strings.TrimSuffix(match[2], " (no line end)"); !strings.HasSuffix(line, "…") {
					require.Equal(t, strings.Split(text, "\n")[number-1], line, detail)
				}
			}
		}
	})
}

func TestAPatchShowsEachLineOfItsFileOnceAndInOrder(t *testing.T) {
	f := folder(t.TempDir())
	f.write(t, "f", steps(1, 20))
	rapid.Check(t, func(t *rapid.T) {
		changed := rapid.SliceOfNDistinct(rapid.IntRange(1, 20), 1, 6, rapid.ID).Draw(t, "changed")
		slices.Sort(changed)
		body := "*** Update File: f"
		for _, line := range changed {
			body += fmt.Sprintf("\n@@\n-step(%d)", line) + strings.Repeat("\n+new", rapid.IntRange(0, 3).Draw(t, "added"))
		}
		detail, last := shown(f.ask(patch(body))), 0
		require.Equal(t, len(changed), strings.Count(detail, " - step"), detail)
		for _, match := range numberedLine.FindAllStringSubmatch(detail, -1) {
			number, _ := strconv.Atoi(match[1])
			require.Equal(t, fmt.Sprintf("step(%d)", number), match[2], detail)
			require.Greater(t, number, last, detail)
			last = number
		}
	})
}

func TestNoReadingHidesWhatACallWrites(t *testing.T) {
	small := rapid.IntRange(-1, 12)
	text := rapid.SampledFrom([]string{"", "a", "a\n", "evil\n", "// ", steps(1, 6), steps(1, 500)})
	excerpt := rapid.Custom(func(t *rapid.T) client.Excerpt {
		return client.Excerpt{
			Line: small.Draw(t, "line"), Around: rapid.SliceOfN(text, 0, 3).Draw(t, "around"),
			Lost: text.Draw(t, "lost"), Added: small.Draw(t, "added"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		site := client.EditSite{
			Lines: 13, Matches: small.Draw(t, "matches"), Added: small.Draw(t, "count"),
			Excerpts: rapid.SliceOfN(excerpt, 0, 2).Draw(t, "excerpts"),
		}
		site.Removed = site.Added
		for _, arguments := range []string{
			replace("a\n", "a\nevil\n", true), write(steps(1, 6) + "evil\n" + steps(7, 12)),
			patch("*** Update File: f\n a\n+evil"), patch("*** Add File: f\n+evil"),
		} {
			require.Regexp(t, `[+│] .*evil`, shown(asked(arguments, []client.EditSite{site})))
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, length := range []int{1_000, 10_000, 100_000} {
		f := folder(b.TempDir())
		f.write(b, "f", steps(1, length))
		for name, arguments := range map[string]string{
			"edit": replace("step(500)", "a", false), "all": replace("step", "a", true), "write": write(steps(2, length/2)),
			"patch": patch("*** Update File: f\n-step(500)\n+a"),
		} {
			b.Run(fmt.Sprint(name, "/", length), func(b *testing.B) {
				for b.Loop() {
					f.read(arguments)
				}
			})
		}
	}
}

func TestAnEditOfAFileThatIsNotReadClaimsNoCountAndNoticesAnyChange(t *testing.T) {
	f := folder(t.TempDir())
	everyMatch := strings.Replace(replace("3000", "3001", true), `"f"`, `".env"`, 1)
	for _, arguments := range []string{everyMatch, patch("*** Update File: .env\n@@\n-PORT=3000\n+PORT=3001")} {
		f.write(t, ".env", "PORT=3000\n")
		before := f.read(arguments).Digest
		assert.Equal(t, before, f.read(arguments).Digest)
		f.write(t, ".env", "PORT=3000\nLIMIT=3000\n")
		assert.NotEqual(t, before, f.read(arguments).Digest, arguments)
	}
	assert.Contains(t, shown(f.ask(everyMatch)), "+1 -1  at each match")
}
