package shell_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/shell"
)

func last(t *testing.T, line string) shell.Command {
	t.Helper()
	script := shell.Parse(line)
	require.NoError(t, script.Err, line)
	return script.Commands[len(script.Commands)-1]
}

func TestSortsWordsIntoSubcommandsOptionsAndOperands(t *testing.T) {
	for line, want := range map[string]string{
		`git --no-pager -C lib stash push -m wip a`: "-P,--no-pager -C=lib -m,--message=wip [stash] [push] a",
		`git commit -am "- a note" -- -n`:           "-a,--all -m,--message=- a note -- [commit] -n",
		`git commit -uno --mess=x`:                  "-u,--untracked-files=no --mess,-m,--message=x [commit]",
		`mysql -e'DROP x' -psecret shop`:            "-e,--execute=DROP x -p,--password=secret shop",
		`go test --run=X -count 1 ./...`:            "-run=X -count=1 [test] ./...",
		`kubectl -n delete get pods`:                "-n,--namespace=delete [get] pods",
		`kubectl --new x delete pod`:                "--new x [delete] pod",
		`dd if=a bs=1`:                              "if=a bs=1",
		`mytool -xv a --k=v`:                        "-x -v --k=v a",
	} {
		command := last(t, line)
		var got []string
		for _, option := range command.Options {
			got = append(got, strings.TrimSuffix(option.Names+"="+option.Value.Text, "="))
		}
		for _, operand := range command.Operands {
			if operand.Role == shell.Subcommand {
				operand.Text = "[" + operand.Text + "]"
			}
			got = append(got, operand.Text)
		}
		assert.Equal(t, want, strings.Join(got, " "), line)
	}
}

func describe(path shell.Path) string {
	if !path.Known {
		return "?" + path.Text
	}
	return path.Text
}

func TestSaysWhichFilesACommandReadsAndWrites(t *testing.T) {
	uses := map[shell.Use]string{
		shell.Named: "names", shell.Listed: "lists", shell.Read: "reads", shell.Written: "writes", shell.Run: "runs",
		shell.Touched: "touches",
	}
	for line, want := range map[string]string{
		`grep -A 3 x a "$HOME/b" *.go`:        "reads a, reads ~/b, reads ?*.go",
		`grep -e x -f list a`:                 "reads a, reads list",
		`sed -i s/a/b/ a`:                     "writes a",
		`sort -o out a < in 2>/dev/null`:      "reads a, writes out, reads in",
		`cp a b dir/`:                         "reads a, reads b, writes dir/a, writes dir/b, writes dir/",
		`chmod 600 a`:                         "touches a",
		`scp -i key host:a b`:                 "writes b",
		`curl -d @a -F 'f=@b;type=c' -d x=y@`: "reads a, reads b",
		`find -L a b -name c`:                 "lists a, lists b",
		`python -u tool.py a`:                 "names a, runs tool.py",
		`cd lib && git -C ../x add a`:         "lists lib/../x/a",
		`cd /a && cat '$HOME/b' /c`:           "reads /a/./$HOME/b, reads /c",
		`{ cd /tmp && ls; } > out`:            "writes out",
		`cd "$d" && cat a`:                    "reads ?$d/a",
	} {
		var got []string
		for _, file := range last(t, line).Files {
			got = append(got, uses[file.Use]+" "+describe(file.Path))
		}
		assert.Equal(t, want, strings.Join(got, ", "), line)
	}
}

func TestSaysInWhichFoldersACommandMayRun(t *testing.T) {
	for line, want := range map[string]string{
		`x`:                               ".",
		`cd a && cd b && x`:               "a/b",
		`cd a; x`:                         ". a",
		`cd a || exit; x`:                 ". a",
		`! cd a && x`:                     ". a",
		`cd a && y || x`:                  ". a",
		`(cd a); $(cd b); cd c | y; x`:    ".",
		`sh -c 'cd a'; x`:                 ".",
		`eval cd a; x`:                    ". a",
		`if y; then cd a; fi; x`:          ". a",
		`cd && x`:                         "~",
		`cd - && x`:                       "?",
		`while y; do x; cd ..; done`:      ". ?",
		`cd a && env -C b make -C c test`: "a/b/c",
		`cd a && docker exec box x`:       "?",
		`find . -execdir x \;`:            "?",
	} {
		var got []string
		for _, command := range shell.Parse(line).Commands {
			if command.Name() == "x" || command.Name() == "make" {
				for _, folder := range command.Folders {
					got = append(got, describe(folder))
				}
			}
		}
		assert.Equal(t, want, strings.Join(got, " "), line)
	}
}

func TestOnlyTheShellsOwnCdMovesALine(t *testing.T) {
	for _, start := range []string{"./cd", "CD", "/usr/bin/cd", "/usr/bin/command cd"} {
		assert.Equal(t, []shell.Path{{Text: ".", Known: true}}, last(t, start+" web && make").Folders, start)
	}
}

func TestFindsTheScratchFolderOfAPath(t *testing.T) {
	for file, want := range map[string]string{
		"/tmp": "/tmp", "/var/tmp/a/b": "/var/tmp", "$TMPDIR/a": "$TMPDIR", "/var/folders/a/b/T/c": "/var/folders/a/b/T",
		"/tmpfs/a": "", "tmp/a": "", "": "", "/var/folders/a/b/C/c": "", "/var/folders/../../T/c": "",
	} {
		assert.Equal(t, want, shell.ScratchFolderOf(file), file)
	}
}

func TestSaysWhatACommandDoes(t *testing.T) {
	for line, want := range map[string]shell.Effect{
		`git log -p`: 0, `sed -n 1p a`: 0, `/usr/bin/grep a b`: 0, `./grep a b`: shell.Runs | shell.Unknown,
		`sed -i p a`: shell.Changes, `git branch new`: shell.Changes, `git commit`: shell.Changes,
		`go test ./...`: shell.Task, `npm run lint`: shell.Task, `python3.12 -c 1`: shell.Runs,
		`gh pr view 1`: shell.Network, `git push`: shell.Changes | shell.Network,
		`gh api a -f b=c`: shell.Changes | shell.Network,
		`mytool`:          shell.Unknown, `git myalias`: shell.Unknown, `docker --new x`: shell.Unknown,
		`git stash`: shell.Changes, `git stash list`: 0, `crontab -l`: 0,
	} {
		assert.Equal(t, want, last(t, line).Does, line)
	}
}

func BenchmarkParse(b *testing.B) {
	for name, line := range map[string]string{
		"usual":        "cd app && git --no-pager log --oneline -5 && go test ./... 2>&1 | tail -5",
		"many-options": "git log " + strings.Repeat("--s -ab ", 30_000),
		"many-paths":   strings.Repeat("cd a; ", 3) + "cat " + strings.Repeat("a ", 100_000),
		"many-words":   "kubectl exec " + strings.Repeat("a ", 100_000) + "-- b",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				shell.Parse(line)
			}
		})
	}
}
