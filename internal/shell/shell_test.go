package shell_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/internal/shell"
)

// names lists the programs of a script, with ? for one that is not known and = for no program.
func names(script shell.Script) []string {
	var found []string
	for _, command := range script.Commands {
		switch {
		case len(command.Words) == 0:
			found = append(found, "=")
		case command.Name() == "":
			found = append(found, "?")
		default:
			found = append(found, command.Name())
		}
	}
	return found
}

func TestFindsEveryCommandOfALine(t *testing.T) {
	for _, example := range [][2]string{
		{`a && b || c; d & e | f`, "a b c d e f"},
		{`a "$(b "$(c)")" <(d) ` + "`e`", "c b d e a"},
		{`(a; { b; }) ; if c; then d; else e; fi`, "a b c d e"},
		{`for x in $(a); do b; done; while c; do d; done; case $(e) in x) f;; esac`, "a b c d e f"},
		{`x=$(a) b > "$(c)"`, "c a b"},
		{"a <<END\n$(b)\nEND\nc <<'END'\n$(d)\nEND", "b a c"},
		{`a '$(b)' \$c # ; d`, "a"},
		{`"r"\m x; /bin/'l's; $'\x72m'`, "rm ls rm"},
		{`$a; {b,c}; d*; "$(e)"`, "? ? ? e ?"},
		{`sudo -u root X=1 nice -n 5 timeout -s KILL 3 a`, "sudo nice timeout a"},
		{`env -i -u X Y=1 a; command -v b; time c`, "env a command c"},
		{`xargs -0 -n 1 -I {} a {}; xargs; xargs --max-a 1 b; xargs -i c`, "xargs a xargs echo xargs b xargs c"},
		{`xargs -I x x; xargs -n $n a; xargs env`, "xargs ? xargs a ? xargs env ?"},
		{`find . -exec a {} \; -o -execdir b {} + -ok {} \;`, "find a b ?"},
		{`find . -name -exec -exec a {} +`, "find -exec a"},
		{`bash -euo pipefail -c 'a | b'; eval "c; d"`, "bash a b eval c d"},
		{`sh -c "a $x"; sh script.sh; a | sh`, "sh a ? sh script.sh a sh ?"},
		{`find . -exec sh -c 'a {}' \;`, "find sh a ?"},
		{"bash <<'END'\na\nsh\nEND", "bash a sh ? ?"},
		{`ssh -p 22 host 'a; b'; watch -n 1 c; su - root -c d`, "ssh a b ? watch c su d"},
		{`kubectl exec pod -- a; docker exec -it -u root box b`, "kubectl a docker b"},
		{`f() { a; }; export X=$(b); [[ $x -eq 1 ]]; c $((x)) $((1+2))`, "function a export b [[ ${ c"},
		{`a ${x:-y} ${#x} ${x[@]}; b ${x@P}; c ${!x}; d ${x[i]}; e ${x:=1}`, "a ${ b ${ c ${ d ${ e"},
		{`for PATH in .; do a; done; X=1; > file`, "= a = ="},
	} {
		script := shell.Parse(example[0])
		require.NoError(t, script.Err, example[0])
		assert.Equal(t, example[1], strings.Join(names(script), " "), example[0])
	}
}

func TestSaysWhatEachWordCanBecome(t *testing.T) {
	args := shell.Parse(`a "b c" \* *.go src/* "$x" "./$x" ./$x -{a,b} {} ~/d "$@"`).Commands[0].Args()
	var got []string
	for _, word := range args {
		got = append(got, fmt.Sprint(word.Text, " ", word.Literal, word.Several, word.MayBeOption()))
	}
	assert.Equal(t, []string{
		"b c true false false", "* true false false", "*.go false true true", "src/* false true false",
		"$x false false true", "./$x false false false", "./$x false true true", "-{a,b} false true true",
		"{} true false false", "~/d true false false", "$@ false true true",
	}, got)

	fromInput := shell.Parse(`xargs sort`).Commands[1]
	assert.Equal(t, "xargs", fromInput.Via)
	assert.True(t, fromInput.Args()[0].MayBeOption())
}

func TestSaysWhetherAWordCanBecomeAText(t *testing.T) {
	for word, may := range map[string]bool{
		`-delete`: true, `*`: true, `*E`: true, `"$x"`: true, `$x.go`: true, `["-"]delete`: true, `-{a,delete}`: true,
		`$=x`: true, `$'-\cxdelete'`: true,
		`*.go`: false, `"$x/a"`: false, `src/*`: false, `[a-z]*.c`: false, `'*'`: false, `[`: false,
	} {
		assert.Equal(t, may, shell.Parse("a " + word).Commands[0].Args()[0].MayBe("-delete"), word)
	}
}

func TestACommandHasTheRedirectsAndAssignmentsAroundIt(t *testing.T) {
	commands := shell.Parse(`{ env A=1 b 2>&1 <in; } >&out`).Commands
	last := commands[len(commands)-1]
	require.Len(t, last.Assignments, 1)
	assert.Equal(t, "A=1", last.Assignments[0].Name+"="+last.Assignments[0].Value.Text)
	var got []string
	for _, redirect := range last.Redirects {
		got = append(got, fmt.Sprint(redirect.Kind, " ", redirect.Target.Text))
	}
	assert.Equal(t, []string{
		fmt.Sprint(shell.Writes, " out"), fmt.Sprint(shell.Duplicates, " 1"), fmt.Sprint(shell.Reads, " in"),
	}, got)
}

func TestSaysWhenCommandsMayBeMissing(t *testing.T) {
	for line, why := range map[string]string{
		"a\nb 'open":                       "does not parse",
		"a \\\r\nb":                        "carriage return",
		strings.Repeat("a;", 3000):         "more than 2000 commands",
		"a " + strings.Repeat("x", 1<<20):  "longer than",
		"a;" + strings.Repeat("sudo ", 20): "deep",
	} {
		script := shell.Parse(line)
		require.ErrorContains(t, script.Err, why)
		assert.Equal(t, "a", script.Commands[0].Name())
	}
}

func TestACommandIsFoundHoweverItIsNested(t *testing.T) {
	plain := []string{
		"a; %s", "%s && a", "a | { %s; }", "a $( %s )", `a "$( %s )"`, "a <( %s )", "( %s )", "x=$( %s )",
		"if %s; then a; fi", "for x in y; do %s; done", "case x in y) %s;; esac", "a ${x:-$( %s )}", "a > $( %s )",
	}
	quoted := []string{"sh -c %s", "eval %s", "sudo bash -lc %s", "xargs sh -c %s", `find . -exec sh -c %s \;`}
	rapid.Check(t, func(t *rapid.T) {
		line := "needle x"
		for _, form := range rapid.SliceOfN(rapid.SampledFrom(slices.Concat(plain, quoted)), 1, 4).Draw(t, "forms") {
			if slices.Contains(quoted, form) {
				line = shell.Join([]string{line})
			}
			line = fmt.Sprintf(form, line)
		}
		require.Contains(t, names(shell.Parse(line)), "needle", line)
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a | b `c \\`d\\``", "if a <<E\n$(b)\nE\nthen :; fi", "xargs -I", "sh -c 'a \"'", "${", "=0",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		shell.Parse(line)
		outline, _ := shell.NewOutline(line)
		for _, mark := range outline.Marks {
			require.NotEmpty(t, line[mark.Start:mark.End])
		}
		if !strings.ContainsAny(line, "\r\x00") && len(line) < 1000 && strings.ToValidUTF8(line, "") == line {
			require.Equal(t, line, shell.Parse("a " + shell.Join([]string{line})).Commands[0].Args()[0].Text)
		}
	})
}
