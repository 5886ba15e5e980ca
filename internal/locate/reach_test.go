package locate_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/locate"
	"signoff/internal/rules"
)

const variables = "STRIPE_KEY=abc123\n"

type repository struct {
	testing.TB
	root string
}

func newRepository(t testing.TB) repository {
	r := repository{t, locate.Follow(&client.Place{}, t.TempDir())}
	r.git("init")
	for file, text := range map[string]string{
		".env": variables, ".gitignore": ".env\n!.env.example\n", ".npmrc": "save-exact=true\n", "src/a.go": "KEY",
		"deploy/secrets.yaml": "mail: hunter2\n", "testdata/a.key": "x", "node_modules/a/.env": "OTHER=1",
		"node_modules/.bin/jest": "",
	} {
		r.write(file, text)
	}
	r.git("add", "src", ".npmrc", "testdata")
	return r
}

func (r repository) git(args ...string) {
	command := exec.Command("git", args...)
	command.Dir, command.Env = r.root, []string{"GIT_CONFIG_NOSYSTEM=1"}
	require.NoError(r, command.Run())
}

func (r repository) write(file, text string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.root+"/"+file), 0o700))
	require.NoError(r, os.WriteFile(r.root+"/"+file, []byte(text), 0o600))
}

// lookedUp looks as a hook does at a shell line, or at a tool and its arguments.
func (r repository) lookedUp(line string) rules.Call {
	call := rules.Call{Setting: client.Setting{Place: locate.Place(r.root)}}
	tool, arguments, _ := strings.Cut(line, " ")
	if call.Tool, call.Arguments = tool, []byte(arguments); !strings.HasPrefix(arguments, `{"`) {
		call.Tool = "Bash"
		call.Arguments, _ = json.Marshal(map[string]string{"command": line})
	}
	_, _, looks := call.Paths()
	for _, look := range looks {
		call.Place.Caveat += locate.Caveat(call.Place, look.Folder, look.Reach)
	}
	return call
}

// caveat gives what the hook finds. The sets must go by it.
func (r repository) caveat(line string) string {
	call := r.lookedUp(line)
	sets, err := rules.Parse("rules.toml", []byte("use = 'work'"))
	require.NoError(r, err)
	assert.Equal(r, call.Place.Caveat == "", sets.Judge(call).Verdict == rules.Allow, line)
	return call.Place.Caveat
}

func (r repository) shows(file string, lines ...string) {
	r.Helper()
	for _, line := range lines {
		assert.Equal(r, file, strings.TrimPrefix(r.caveat(line), "it could show "), line)
	}
}

func TestASearchIsAskedOnlyIfItCouldShowCredentials(t *testing.T) {
	t.Setenv("RIPGREP_CONFIG_PATH", "")
	r := newRepository(t)
	r.shows("", "grep -rn 'func Total' .", "grep -r KEY src", "grep -r KEY --include='*.go'", "rg KEY", "rg -t go KEY",
		"rg --files -uu", "grep -r 'OTHER\\|save-exact'", "ls | rg hunter", "rg -g '*.json' KEY",
		"diff -rN src testdata/a", "diff -w src/a.go b", "ls | grep -5 KEY",
		`Grep {"pattern": "KEY", "glob": "*.{go,ts}"}`, `read_many_files {"include": ["src"]}`, "cd src && grep -r ''")
	r.shows(".env", "grep -r KEY .", "grep -Ri 'a1\\|key'", "grep -d recurse -e KEY", "grep KEY .", "rg -uu KEY",
		"rg -. '\\bSTRIPE\\w+'",
		"rg -t sh KEY", "rg -g '*' KEY", "grep -r --exclude=a --include='*.go' KEY", "rg --hidden --threads 2 KEY",
		"cd src && grep -r KEY ..", "timeout 5 grep -r KEY ./", `Grep {"pattern": "KEY"}`, `grep_search {"pattern": "abc"}`,
		`Grep {"pattern": "KEY", "glob": "*.go .e*"}`)
	r.shows("deploy/secrets.yaml", "rg mail", "rg -v none deploy", "rg --passthru none deploy", "diff -rN src deploy",
		`read_many_files {"include": ["deploy"]}`, "rg -g '*.yaml' mail")

	r.write(".ignore", "!.env\n")
	r.shows(".env", "rg KEY")
	require.NoError(t, os.Symlink(t.TempDir(), r.root+"/src/out"))
	r.shows("", "grep -r none src")
	r.shows("src/out", "grep -R none src")
}

func TestASearchFindsCredentialsHoweverDeepTheyLie(t *testing.T) {
	r := newRepository(t)
	for i := range 40 {
		r.write(fmt.Sprintf("src/%d/%d/a.json", i/5, i), "word")
	}
	// Links that lead in a circle add no files.
	require.NoError(t, os.Symlink("../1", r.root+"/src/0/next"))
	require.NoError(t, os.Symlink("../0", r.root+"/src/1/next"))
	r.shows("", "grep -r word src", "grep -R word src")
	for _, name := range []string{".env.ci", "id_rsa", "A.PEM", "a.tfvars.json", "secrets.yml~", "api_key.txt",
		".aws/sso/a.txt"} {
		r.write("src/7/39/"+name, "word")
		r.shows("src/7/39/"+name, "grep -r word src", "grep -R word src")
		require.NoError(t, os.Remove(r.root+"/src/7/39/"+name))
	}
}

func TestGitIsAskedOnlyWhereItTracksCredentials(t *testing.T) {
	r := newRepository(t)
	patches := []string{"git diff", "git show", "git log -p", "git stash show -p", "git grep KEY", "git cat-file -p 1a2b"}
	r.shows("", append(patches, "git remote -v")...)
	r.git("add", "--force", "--intent-to-add", ".env")
	r.shows(".env", patches...)
	r.shows("", "git diff --stat", "git log", "git diff -- src", "git show HEAD:src/a.go", "git grep Total")
	r.git("update-index", "--index-version", "4")
	r.shows(".env", "git diff")
	r.git("remote", "add", "origin", "https://ada:hunter2@git.test/shop")
	r.shows(".git/config", "git remote -v", "git remote get-url origin", "git config remote.origin.url",
		"grep -r url .git")
}

func TestALineThatAddsFilesIsAskedIfItsPatchCouldThenShowCredentials(t *testing.T) {
	r := newRepository(t)
	// Of several, any may be found first.
	require.NoError(t, os.Remove(r.root+"/testdata/a.key"))
	r.shows("deploy/secrets.yaml", "git add -A && git diff --cached", "git add . && git commit -m a && git show",
		"git add deploy; git log -p", "git add 'de*' && git diff --cached", "cd src && git add -A && git diff --cached")
	r.shows("", "git add src && git diff --cached", "git add -A && git diff --cached --stat",
		"git add -u && git diff --cached", "git diff && git add -A", "git add src/*.go && git diff --cached")

	r.write(".gitignore", ".env\n/deploy/secrets.yaml\n")
	r.shows("", "git add -A && git diff --cached")
	r.write(".gitignore", ".env*\n*.yaml\n!.env\n")
	r.shows(".env", "git add -A && git diff --cached")
}

func TestATrackedFileWhoseNameOnlyHintsAtASecretGoesByWhatItHolds(t *testing.T) {
	r := newRepository(t)
	r.write("config/reset_password.yaml", "lifetime: 3600\n")
	r.git("add", "config")
	r.shows("", "git diff")
	r.write("config/reset_password.yaml", "smtp_password: hunter2hunter2\n")
	r.shows("config/reset_password.yaml", "git diff")
}

func TestASetReadsTextFilesByAPatternUnlessOneIsNamedForASecret(t *testing.T) {
	r := newRepository(t)
	r.write("src/notes.txt", "a")
	r.write("deploy/api_key.txt", "a")
	r.shows("", "cat src/*.txt", "cd src && head *.txt")
	r.shows("deploy/api_key.txt", "cat */*.txt", "cd deploy && head *.txt", "cat src/*.txt; tail < deploy/a*.txt")
}

func TestARuleForAReaderAllowsAPatternUnlessItMatchesCredentials(t *testing.T) {
	r := newRepository(t)
	set, err := rules.Parse("rules.toml", []byte("[[rule]]\ncommand = ['cat', 'grep', 'cd']\nthen = 'allow'"))
	require.NoError(t, err)
	for line, want := range map[string]rules.Verdict{
		"cat src/*": rules.Allow, "cat deploy/*.json": rules.Allow, "cat deploy/*": rules.Ask,
		"cd deploy && cat *.yaml": rules.Ask, "grep mail */*": rules.Ask, "cat deploy/[!a]*": rules.Ask,
	} {
		assert.Equal(t, want, set.Judge(r.lookedUp(line)).Verdict, line)
	}
}

func TestNpxRunsOnlyWhatTheProjectHas(t *testing.T) {
	r := newRepository(t)
	assert.Empty(t, r.caveat("cd src && npx jest"))
	assert.Equal(t, "it would download vitest", r.caveat("npx vitest run"))
}

func BenchmarkLookingThroughTenThousandFiles(b *testing.B) {
	r := newRepository(b)
	for i := range 10_000 {
		r.write(fmt.Sprintf("src/%d/%d.%s", i/20, i, []string{"ts", "go", "md", "json"}[i%4]), "")
	}
	for b.Loop() {
		r.caveat("grep -r none .")
	}
}

func TestNoPatternThatGrepFindsInCredentialsIsAllowed(t *testing.T) {
	r := newRepository(t)
	pieces := strings.Fields(`KEY abc no x . * ? + | ( ) \( \) \| \? {0} \{0\} [a-c] [^ ] \w \b \< ^ $ (?i) (?! \x4b`)
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
		dialect := rapid.SampledFrom([]string{"-G", "-E", "-P"}).Draw(t, "dialect")
		if exec.Command("grep", dialect, "-e", pattern, r.root+"/.env").Run() == nil {
			require.NotEmpty(t, r.caveat("grep -r "+dialect+" --include='*v' -e '"+pattern+"'"))
		}
	})
}
