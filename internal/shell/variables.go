package shell

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/match"
)

// harmlessVariables change how a program reports or what it builds for, and never what it runs or acts on.
// Each is a pattern for NAME=VALUE.
const harmlessVariables = "CI=* NO_COLOR=* FORCE_COLOR=* CLICOLOR=* CLICOLOR_FORCE=* TERM=* TZ=* DEBUG=* VERBOSE=* " +
	"LANG=C LANG=*.UTF-8 LC_ALL=C LC_ALL=POSIX LC_ALL=*.UTF-8 LC_COLLATE=C LC_CTYPE=C LC_CTYPE=*.UTF-8 " +
	"PAGER=cat GIT_PAGER=cat GH_PAGER=cat GH_PAGER= AWS_PAGER= GIT_EDITOR=true GIT_TERMINAL_PROMPT=0 " +
	"COLUMNS=* GIT_OPTIONAL_LOCKS=0 GOTOOLCHAIN=local GOPROXY=off CARGO_INCREMENTAL=* CARGO_NET_OFFLINE=true " +
	"UV_OFFLINE=1 UV_NO_SYNC=1 PYTHONWARNINGS=ignore PYTHONWARNINGS=error PYTEST_DISABLE_PLUGIN_AUTOLOAD=* " +
	"MPLBACKEND=Agg QT_QPA_PLATFORM=offscreen NEXT_TELEMETRY_DISABLED=1 " +
	"NODE_ENV=test NODE_ENV=development NODE_NO_WARNINGS=* RAILS_ENV=test RACK_ENV=test MIX_ENV=test " +
	"CGO_ENABLED=* GOOS=* GOARCH=* GOMAXPROCS=* GOTRACEBACK=* GOWORK=off " +
	"RUST_BACKTRACE=* RUST_LOG=* RUST_TEST_THREADS=* CARGO_TERM_COLOR=* " +
	"PYTHONUNBUFFERED=* PYTHONDONTWRITEBYTECODE=* PYTHONHASHSEED=* PYTHONUTF8=* PYTHONIOENCODING=utf*"

// Assignment is a variable that is set for a command.
type Assignment struct {
	Name string
	// Value is empty and not literal for an array, an append or the like.
	Value Word
}

// Harmless reports whether the variable is a known one, with a plain value that names no file.
func (a Assignment) Harmless() bool {
	value := a.Value.Text
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.,/", r)
	}
	if !a.Value.Literal || strings.ContainsFunc(value, isOdd) || strings.IndexAny(value, "-./") == 0 ||
		strings.Contains(value, "..") {
		return false
	}
	fits := func(pattern string) bool { return match.Match(a.Name+"="+value, pattern) }
	return slices.ContainsFunc(strings.Fields(harmlessVariables), fits)
}

// cacheVariables name a folder for a tool's own files.
const cacheVariables = "GOCACHE GOTMPDIR GOLANGCI_LINT_CACHE CARGO_TARGET_DIR UV_CACHE_DIR PYTHONPYCACHEPREFIX " +
	"RUFF_CACHE_DIR MYPY_CACHE_DIR"

// NamesFolders reports whether all that the variable does is to name folders, which are then among the command's Files.
func (a Assignment) NamesFolders() bool { return len(a.folders()) > 0 }

func (a Assignment) folders() []string {
	text := a.Value.Text
	if !a.Value.Literal {
		text = strings.NewReplacer("$PWD/", "./", "$(pwd)/", "./").Replace(text + "/")
	}
	if text == "" || strings.ContainsAny(text, "$`*?[{(") || !among(a.Name, cacheVariables+" PYTHONPATH") {
		return nil
	}
	if a.Name == "PYTHONPATH" {
		return strings.Split(text, ":")
	}
	return []string{text}
}

func (c *Command) addAssignedFolders() {
	for _, assignment := range c.Assignments {
		use := Written
		if assignment.Name == "PYTHONPATH" {
			use = Run
		}
		for _, folder := range assignment.folders() {
			c.addFile(literal(folder), use)
		}
	}
}

// steersPrograms reports whether a variable may change what programs do. By convention such a name has no lower-case
// letters. Zsh's path and curl's proxies are among the exceptions.
func steersPrograms(name string) bool {
	return name == strings.ToUpper(name) || strings.HasSuffix(name, "_proxy") || strings.HasPrefix(name, "npm_") ||
		slices.Contains([]string{"path", "cdpath", "fpath", "manpath", "module_path"}, name)
}
