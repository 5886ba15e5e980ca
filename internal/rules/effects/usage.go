package effects

import (
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/shell"
)

// usage lists the options of a program that write or run.
type usage struct {
	// short is their letters, and long their names, with spaces between them.
	short, long string
	// valued is harmless letters that are sure to take a value, and flags those that are sure to take none.
	// To leave one out only means more asking.
	valued, flags string
	// operands is signs that make any other word offend, such as the = of make's CC=program.
	operands string
	// wraps is true if the program's options end where a command starts, which is judged by itself.
	wraps bool
}

func usageOf(program string) (usage, bool) {
	switch program {
	case "sort":
		return usage{short: "oT", long: "output compress-program temporary-directory", valued: "ktS", flags: "fhnruV"}, true
	case "rg":
		return usage{short: "z", long: "pre hostname-bin search-zip", valued: "ABCefgmtT", flags: "Filnw"}, true
	case "ag", "ack":
		return usage{long: "pager output ackrc"}, true
	case "fd", "fdfind":
		return usage{short: "xX", long: "exec exec-batch", valued: "deEt"}, true
	case "diff":
		return usage{long: "output"}, true
	case "tree":
		// Its options take their values from the next word, so a group goes on after one.
		return usage{short: "oR"}, true
	case "file":
		return usage{short: "C", long: "compile"}, true
	case "base64", "iconv", "shuf", "sdiff", "info":
		return usage{short: "o", long: "output diff-program"}, true
	case "less", "more", "man", "bat":
		const long = "log-file LOG-FILE lesskey-file lesskey-src pager html config-file"
		return usage{short: "oOkPHC", long: long, operands: "+"}, true
	case "yq":
		return usage{short: "is", long: "inplace in-place split-exp"}, true
	case "gofmt", "goimports", "shfmt", "prettier":
		return usage{short: "w", long: "write plugin"}, true
	case "curl":
		const long = "output output-dir remote-name remote-name-all dump-header cookie-jar config trace trace-ascii " +
			"stderr libcurl etag-save hsts alt-svc write-out upload-file ssl-sessions engine expand-output"
		return usage{short: "oODcKwT", long: long, valued: "AdHXu"}, true
	case "wget":
		return usage{short: "Ooaei", long: "output-document output-file append-output execute use-askpass config"}, true
	case "rsync":
		return usage{short: "eM", long: "rsh rsync-path remote-option log-file write-batch remove-source-files"}, true
	case "scp", "sftp":
		return usage{short: "oFSDb"}, true
	case "zip":
		return usage{short: "Tm", long: "unzip-command move"}, true
	case "docker", "podman":
		return usage{short: "eo", long: commonLong}, true
	case "split":
		return usage{long: "filter"}, true
	case "make":
		return usage{short: "fEte", long: "file makefile eval touch environment-overrides", valued: "C", operands: "="}, true
	case "python", "node", "bun", "deno", "perl", "ruby", "php", "lua", "osascript":
		return interpreterUsage(program), true
	case "npm", "npx", "pnpm", "yarn":
		const long = "call script-shell node-options shell-mode userconfig globalconfig editor browser git " + commonLong
		return usage{short: "c", long: long}, true
	case "mkdir", "touch", "rm", "rmdir", "cp", "mv", "ln", "tee", "chmod":
		// Writing is the job that a rule names with these.
		return usage{}, true
	}
	return wrapperUsage(program)
}

func interpreterUsage(program string) usage {
	switch program {
	case "python":
		return usage{short: "c", long: commonLong, valued: "mWX"}
	case "perl", "ruby":
		return usage{short: "eEiMmr"}
	}
	return usage{short: "eprB", long: "print require import loader experimental-loader preload " + commonLong}
}

func wrapperUsage(program string) (usage, bool) {
	switch program {
	case "xargs":
		return usage{long: "process-slot-var", wraps: true}, true
	case "env", "exec":
		return usage{short: "aPS", long: "argv0 split-string", wraps: true}, true
	case "time", "strace":
		return usage{short: "oE", long: "output env", wraps: true}, true
	case "watch":
		return usage{short: "s", long: "shotsdir", wraps: true}, true
	case "sudo", "doas":
		return usage{short: "eR", long: "edit chroot", wraps: true}, true
	case "builtin", "command", "nice", "ionice", "nohup", "setsid", "stdbuf", "timeout", "caffeinate", "eval":
		return usage{wraps: true}, true
	}
	return usage{}, false
}

// offender reads options wherever they stand, as GNU programs do.
func (u usage) offender(args []shell.Word) (shell.Word, bool) {
	if u.short == "" && u.long == "" {
		return shell.Word{}, false
	}
	if u.wraps {
		return first(ownArguments(args), u.offends)
	}
	if word, found := first(args, u.offends); found {
		return word, true
	}
	return u.unknownOption(args)
}

// ownArguments ends a wrapper's words at the first that can be neither an option nor an option's value.
func ownArguments(args []shell.Word) []shell.Word {
	for i, arg := range args {
		if !arg.MayBeOption() && (i == 0 || !args[i-1].MayBeOption()) {
			return args[:i]
		}
	}
	return args
}

func (u usage) offends(arg shell.Word) bool {
	if !strings.HasPrefix(arg.Prefix, "-") {
		return u.operands != "" && (!arg.Literal || strings.ContainsAny(arg.Text, u.operands))
	}
	if strings.HasPrefix(arg.Prefix, "--") {
		return isLong(arg, u.long)
	}
	letters := arg.Prefix[1:]
	if value := strings.IndexAny(letters, u.valued); value >= 0 {
		letters = letters[:value]
	}
	return strings.ContainsAny(letters, u.short)
}

// isLong reports whether a word is one of some long options, whole or shortened.
func isLong(arg shell.Word, names string) bool {
	name, _, _ := strings.Cut(arg.Prefix, "=")
	return len(name) > len("--") && strings.HasPrefix(name, "--") && strings.Contains(" "+names, " "+name[2:])
}

// unknownOption finds a word that could become any option: `sort *` runs `sort -ofile` if a file has that name.
func (u usage) unknownOption(args []shell.Word) (shell.Word, bool) {
	// An option of unknown kind may take the next word as its value, even "--".
	isOpen := func(at int) bool {
		if at < 0 || args[at].Literal && u.withoutFlags(args[at].Text) == "-" {
			return false
		}
		return args[at].MayBeOption() && !strings.Contains(args[at].Prefix, "=")
	}
	for i, arg := range args {
		if arg.Literal && arg.Text == "--" && !isOpen(i-1) {
			break
		}
		hasName := strings.HasPrefix(arg.Prefix, "--") && strings.Contains(arg.Prefix, "=")
		isValue := !arg.Several && i > 0 && u.takesNext(args[i-1]) && !isOpen(i-2)
		if !arg.Literal && arg.MayBeOption() && !hasName && !isValue && !IsPipe(arg) {
			return arg, true
		}
	}
	return shell.Word{}, false
}

// withoutFlags drops the letters that start a group and take no value: -am gives -m.
func (u usage) withoutFlags(word string) string {
	if letters, isGroup := strings.CutPrefix(word, "-"); isGroup {
		return "-" + strings.TrimLeft(letters, u.flags)
	}
	return word
}

// takesNext reports whether the word after this one is an option's value.
func (u usage) takesNext(arg shell.Word) bool {
	option := u.withoutFlags(arg.Text)
	return arg.Literal && len(option) == len("-x") && option[0] == '-' && strings.Contains(u.valued, option[1:])
}

// commonLong is the names that mean writing or running in most programs that have them.
const commonLong = "output output-file output-dir out outfile out-file out-dir outdir outDir outFile log-file " +
	"junitxml junit-xml basetemp write in-place inplace fix delete exec execute eval command pager editor env env-file"

// toolLong is the names that write or run in a common tool that has no usage here.
const toolLong = "fix-only add-noqa update-snapshots snapshot-update updateSnapshot target-dir kubeconfig"

// unknownOffender guesses from the names of the options, for a program that nothing is known of.
func unknownOffender(args []shell.Word) (shell.Word, bool) {
	for i, arg := range args {
		name, value, attached := strings.Cut(arg.Prefix, "=")
		if !attached && i+1 < len(args) {
			value = args[i+1].Text
		}
		if strings.HasPrefix(name, "-o") && !inspect.Among(name[1:], commonLong) && name != "-o" {
			name, value = "-o", name[len("-o"):]
		}
		format, _, _ := strings.Cut(value, "=")
		choosesFormat := inspect.Among(name, "-o --output") &&
			inspect.Among(format, "json yaml text table tsv wide name jsonpath custom-columns")
		isListed := strings.HasPrefix(name, "-") && inspect.Among(strings.TrimLeft(name, "-"), "o "+commonLong+" "+toolLong)
		if isListed && !choosesFormat {
			return arg, true
		}
	}
	return usage{}.unknownOption(args)
}

// secondOperand finds the output file of a program that is used as `uniq IN OUT`.
func secondOperand(args []shell.Word, valued string) (shell.Word, bool) {
	hasInput, optionsEnded := false, false
	for i, arg := range args {
		isOption := arg.Literal && len(arg.Text) > 1 && arg.Text[0] == '-'
		isNumber := arg.Literal && strings.Trim(arg.Text, "0123456789") == ""
		switch {
		// To BSD, even an option after the input is the output's name.
		case hasInput, arg.Several:
			return arg, true
		case isOption && !optionsEnded:
			optionsEnded = arg.Text == "--"
		case isNumber && i > 0 && usage{valued: valued}.takesNext(args[i-1]):
		default:
			hasInput = true
		}
	}
	return shell.Word{}, false
}
