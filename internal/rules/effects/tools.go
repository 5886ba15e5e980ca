package effects

import (
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/shell"
)

// gitLong is what writes or runs in any subcommand of git.
const gitLong = "output output-directory ext-diff open-files-in-pager upload-pack receive-pack exec extcmd tool " +
	"config template unsafe-paths export-marks index-output strategy to-cmd cc-cmd sendmail-cmd smtp-server"

func gitOffender(args []shell.Word) (shell.Word, bool) {
	// Of the options before the subcommand, -c and several others can name a program.
	for len(args) > 0 && (!args[0].Literal || args[0].MayBeOption()) {
		switch {
		case args[0].Literal && inspect.Among(args[0].Text, "--no-pager -P --no-optional-locks --version"):
			args = args[1:]
		case args[0].Literal && args[0].Text == "-C" && len(args) > 1 && !args[1].Several:
			args = args[2:]
		default:
			return args[0], true
		}
	}
	if len(args) == 0 {
		return shell.Word{}, false
	}
	subcommand, rest := args[0], args[1:]
	says := func(words string) bool {
		return slices.ContainsFunc(rest, func(arg shell.Word) bool {
			return slices.ContainsFunc(strings.Fields(words), arg.MayBe)
		})
	}
	const reads = "get list --get --get-all --get-regexp --list -l"
	onlyReads := len(rest) > 0 && rest[0].Literal && inspect.Among(rest[0].Text, reads)
	switch name := subcommand.Text; {
	case inspect.Among(name, "difftool mergetool filter-branch instaweb for-each-repo merge-index hook"),
		name == "bisect" && says("run"), name == "submodule" && says("foreach"), name == "config" && !onlyReads:
		return subcommand, true
	case name == "remote" && len(rest) > 1 && rest[0].MayBeOption() && says("add rename remove rm prune update "+
		"set-head set-branches set-url"):
		// Or else a rule for `git remote -v` would cover `git remote -v remove origin`.
		return rest[1], true
	case name == "branch":
		if word, found := newBranch(rest); found {
			return word, true
		}
	}
	return gitUsage(subcommand.Text).offender(rest)
}

// newBranch finds the name that makes `git branch` create one, where it would otherwise list them.
func newBranch(args []shell.Word) (shell.Word, bool) {
	const filters = "--contains --no-contains --merged --no-merged --points-at --sort --format --list -l"
	for i, arg := range args {
		if !strings.HasPrefix(arg.Prefix, "-") && (i == 0 || !inspect.Among(args[i-1].Text, filters)) {
			return arg, true
		}
	}
	return shell.Word{}, false
}

func gitUsage(subcommand string) usage {
	switch subcommand {
	case "grep":
		return usage{short: "O", long: gitLong, valued: "ef"}
	case "rebase":
		return usage{short: "xis", long: "interactive " + gitLong}
	case "clone", "ls-remote":
		return usage{short: "uc", long: gitLong, valued: "b"}
	case "archive", "format-patch", "bugreport", "diagnose":
		return usage{short: "o", long: gitLong}
	case "branch":
		const long = "delete move copy force set-upstream-to unset-upstream edit-description "
		return usage{short: "dDmMcCfu", long: long + gitLong}
	case "tag":
		return usage{short: "df", long: "delete force " + gitLong, valued: "m"}
	case "hash-object":
		return usage{short: "w", long: gitLong}
	case "fsck":
		return usage{long: "lost-found"}
	case "commit":
		return usage{long: gitLong, valued: "m", flags: "aqsv"}
	case "add", "status":
		return usage{}
	}
	return usage{long: gitLong}
}

// goFlags write or run. Go's flags take one dash or two, and are never shortened or grouped.
const goFlags = "o c w u fix exec toolexec vettool fixtool overlay modfile pkgdir ldflags gcflags asmflags " +
	"gccgoflags compiler outputdir coverprofile cpuprofile memprofile blockprofile mutexprofile trace testlogfile " +
	"fuzzcachedir gocoverdir debug-actiongraph debug-trace debug-runtime-trace update fuzz"

func goOffender(args []shell.Word) (shell.Word, bool) {
	word, found := first(args, func(arg shell.Word) bool {
		name, _, _ := strings.Cut(arg.Prefix, "=")
		bare := strings.TrimPrefix(strings.TrimLeft(name, "-"), "test.")
		return strings.HasPrefix(name, "-") && inspect.Among(bare, goFlags)
	})
	if found {
		return word, true
	}
	return usage{}.unknownOption(args)
}

// dateOffender lets through what shows a date. Both -s and a bare number set the clock.
func dateOffender(args []shell.Word) (shell.Word, bool) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, _, hasValue := strings.Cut(arg.Prefix, "=")
		switch {
		case usage{valued: "dr", flags: "u"}.takesNext(arg) && i+1 < len(args) && !args[i+1].Several:
			i++
		case strings.HasPrefix(name, "+"), strings.HasPrefix(name, "-I"):
		case (arg.Literal || hasValue) && inspect.Among(name, "-u -R --utc --date --reference --iso-8601 --rfc-3339"):
		default:
			return arg, true
		}
	}
	return shell.Word{}, false
}

// tarOffender lets through only a listing. Other options extract, create, or name a program.
func tarOffender(args []shell.Word) (shell.Word, bool) {
	for i, arg := range args {
		name, _, _ := strings.Cut(arg.Text, "=")
		// The first word is options even without a dash.
		isOption := i == 0 || arg.MayBeOption()
		lists := strings.Trim(strings.TrimPrefix(arg.Text, "-"), "tvfzjJa") == "" ||
			inspect.Among(name, "--list --verbose --file --gzip --bzip2 --xz --wildcards --exclude")
		// An archive named host:file is fetched by a remote shell.
		if !arg.Literal || isOption && !lists || strings.Contains(arg.Text, ":") {
			return arg, true
		}
	}
	return shell.Word{}, false
}
