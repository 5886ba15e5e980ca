// Package effects finds what a command's arguments do beyond the job that its name stands for:
// write a file, run another program, or change what later commands mean.
package effects

import (
	"fmt"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/shell"
)

// readers have no option or operand that writes or runs, in their GNU and BSD forms.
const readers = "ls cat tac head tail wc echo pwd cd true false : basename dirname realpath readlink stat du df cut " +
	"tr nl rev paste join comm cmp column fold fmt expand unexpand od hexdump strings seq sleep which type whoami id " +
	"uname ps free uptime printenv nproc md5sum sha1sum sha256sum shasum cksum jq zcat expr"

// guardedReaders only read, as long as Of finds nothing.
const guardedReaders = "grep egrep fgrep rg find sort uniq diff tree file date test [ printf"

// OnlyReads reports whether a program is no interpreter, and changes nothing in a command in which Of finds nothing.
func OnlyReads(program string) bool {
	return inspect.Among(program, readers) || inspect.Among(program, guardedReaders)
}

// Of says why a command may do more than its first words say, or gives "".
// What a wrapper runs is a command of its own, and is not looked at here.
func Of(command shell.Command) string {
	name, args := command.Name(), command.Args()
	switch {
	case name == "" && command.Via != "":
		return fmt.Sprintf("what %s runs is not spelled out", command.Via)
	case name == "":
		return fmt.Sprintf("the command name %s is not literal", command.Words[0].Text)
	case inspect.Among(name, "[[ (( ${ let"):
		return fmt.Sprintf("`%s` can run code that the line does not show", command.Source)
	case inspect.Among(name, "export declare typeset local readonly nameref unset function coproc alias hash enable "+
		"shopt setopt mapfile readarray getopts"):
		return fmt.Sprintf("`%s` can change what other commands do", command.Source)
	case inspect.Among(name, "script flock chroot"):
		return fmt.Sprintf("%s writes a file, or changes which program a name means", name)
	}
	word, found := offender(family(name), args)
	switch {
	case !found:
		return ""
	case word.Text == "":
		return fmt.Sprintf("what %s reads could make %s write or run something", command.Via, name)
	case !word.Literal:
		return fmt.Sprintf("%s could become something that makes %s write or run", word.Text, name)
	}
	return fmt.Sprintf("%s with %s may write or run something", name, word.Text)
}

// RunsFile reports whether a command has a shell read the file that its first argument names.
func RunsFile(command shell.Command) bool {
	args := command.Args()
	readsScript := shell.IsShell(command.Name()) || inspect.Among(command.Name(), "source .")
	return readsScript && len(args) > 0 && isScriptFile(args[0])
}

// isScriptFile is false for an option, and for a name such as /dev/stdin, whose text can come from the line itself.
func isScriptFile(word shell.Word) bool {
	return word.Literal && strings.IndexAny(word.Text, "-+") != 0 &&
		!strings.Contains(word.Text, "dev/") && !strings.Contains(word.Text, "proc/")
}

// IsPipe reports whether a word is one <(command), which becomes a name such as /dev/fd/63.
func IsPipe(word shell.Word) bool {
	return !word.Literal && !word.Several && word.Prefix == "" && strings.HasPrefix(word.Text, "<(")
}

// family gives one name to a program's versions and ports.
func family(name string) string {
	name = strings.ToLower(name)
	switch unnumbered := strings.TrimRight(name, "0123456789."); {
	case inspect.Among(unnumbered, "python perl ruby php lua pip"):
		return unnumbered
	case inspect.Among(name, "gfind gsed gsort guniq gtar gawk mawk nawk ggrep egrep fgrep gxargs gmake gdate genv gtime"):
		return name[1:]
	case name == "bsdtar":
		return "tar"
	}
	return name
}

// offender finds the argument that writes or runs, or that might.
func offender(program string, args []shell.Word) (shell.Word, bool) {
	switch {
	case inspect.Among(program, readers):
		return shell.Word{}, false
	case shell.IsShell(program):
		return shellOffender(program, args)
	}
	switch program {
	case "find":
		return findOffender(args)
	case "git":
		return gitOffender(args)
	case "go":
		return goOffender(args)
	case "sed":
		return sedOffender(args)
	case "awk":
		return awkOffender(args)
	case "tar":
		return tarOffender(args)
	case "uniq":
		return secondOperand(args, "fsw")
	case "xxd":
		return secondOperand(args, "cglos")
	case "grep":
		// Only ugrep has these, and only as a shell's alias, so what xargs adds cannot reach them.
		return first(args, func(arg shell.Word) bool {
			name, _, _ := strings.Cut(arg.Text, "=")
			return inspect.Among(name, "--filter --pager --view --save-config --config")
		})
	case "printf":
		return printfOffender(args)
	case "date":
		return dateOffender(args)
	case "test", "[":
		return testOffender(args)
	case "read":
		return readOffender(args)
	case "wait":
		// Its -p sets a variable.
		return usage{short: "p"}.offender(args)
	case "cargo":
		// A setting can name the program that runs the tests.
		if word, found := first(args, usage{long: "config"}.offends); found {
			return word, true
		}
	case "set":
		return first(args, func(arg shell.Word) bool { return !isShellOption(arg, "euxo") })
	case "source", ".":
		return first(args[:min(len(args), 1)], func(arg shell.Word) bool { return !isScriptFile(arg) })
	}
	if usage, known := usageOf(program); known {
		return usage.offender(args)
	}
	return unknownOffender(args)
}

func first(args []shell.Word, offends func(shell.Word) bool) (shell.Word, bool) {
	if at := slices.IndexFunc(args, offends); at >= 0 {
		return args[at], true
	}
	return shell.Word{}, false
}
