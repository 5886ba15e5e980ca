package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"signoff/internal/wording"
)

// usage is an entry of the table: what is known about some programs, or about some of their subcommands.
// The entries are plain literals, so they cost nothing until a line names their program.
//
// A list has spaces between its items. In a list of options, commas join the names of one option. A last = means that
// it takes a value, and a last ? that it may have one in the same word: "-q,--quiet -m,--message= --color?".
// A last # is a ? whose value may also be a number in the next word, as in make -j 4.
// An option that the table lacks is read as one with no value, and the word after it as one that may be its value.
// So to leave one out means more asking, but to say wrongly that one takes a value can hide an operand.
type usage struct {
	// names is in lower case for a program. A last * also stands for a version or an ending: python3.12, mkfs.ext4.
	// Commas join the names of one subcommand.
	names string
	// does is the job that the name stands for. A subcommand adds to that of its program.
	does Effect
	// bare is what it does if no subcommand follows.
	bare Effect

	// takes is what its operands are, apart from the first few that it skips, such as the pattern of grep.
	takes operandKind
	skips int
	// instead names options that take the place of the skipped operands, or else of the script or command.
	instead string
	// refuses holds patterns for operands that make it write or run, such as the CC=program of make.
	refuses string

	// neutral options change neither what it does nor what it acts on, so a rule need not name them.
	neutral string
	// plain options do no more than its job.
	plain string
	// twoValues names the plain options that take a second value.
	twoValues string
	// These options name its folder, a file that it reads, a file that it sends as @file, and a line that it runs.
	moves, reads, sends, line string
	// launches is an option that names what it runs, as python's -m does.
	launches string
	// These options go beyond its job: they write the file that they name, write its operands, change something
	// else, or run something. With one of safeValues, they do not.
	writes, inPlace, changes, runs string
	safeValues                     string
	// rehearses names the options with which it only shows what it would do.
	rehearses string
	// looks holds terms, as those of a special, with which it changes nothing.
	looks string
	// unlisted is what to make of any other option. A subcommand that does not say takes its program's word.
	unlisted unlistedKind
	style    style

	// cases holds what it does only with certain arguments. The first that names a harm counts.
	cases []special
	// harm is what it destroys whatever its arguments are.
	harm string
	// never says why no prefix allows it, and exact that signoff offers none for it.
	never string
	exact bool
	// language reads arguments that are a little language of their own, and finds one that writes or runs.
	language func(*Command) (offender Word, found bool)

	// chore is what the built-in rule sets take it for. A subcommand says so itself. It is none unless the command has
	// one of the terms in needs, and none of those in except. filters names options that pick the files that it reads.
	chore                  Chore
	needs, except, filters string
	// hasJQ is true if it takes a filter in jq's language, which can read variables and other files.
	hasJQ bool

	// A subcommand also has the options of the entries above it. If there is shared, it has those in place of this one's.
	subcommands []usage
	shared      *usage
}

// operandKind is what a program's operands are.
type operandKind uint8

const (
	// texts are no files, or nothing is known of them.
	texts operandKind = iota
	filesRead
	// filesListed are looked at, but what they hold is not.
	filesListed
	filesWritten
	// filesTouched are created or get other permissions, and keep what they hold.
	filesTouched
	// filesCopied are read, and the last is written.
	filesCopied
	// inputAndOutput is a file to read, and then one to write, which goes beyond the job.
	inputAndOutput
	// filesRun are tests or the like.
	filesRun
	// fields are sent, and may name a file as @file.
	fields
	targets
	tasks
	// oneTask is a task or a subcommand of the project's own, and its arguments.
	oneTask
	newFolder

	// wrapped is a command, and wrappedWithInput one to which its input is added.
	wrapped
	wrappedWithInput
	// joinedLine is joined into a shell line. Of firstLine, only the first is one.
	joinedLine
	firstLine
	// launched is a program that it finds in its own way, and its arguments.
	launched
	// script is a file of code and its arguments. With -c, shellScript is a line instead.
	script
	shellScript
	// expression is find's.
	expression
)

// startsCommand reports whether the operands are another command, so that the program's options end before them.
func (k operandKind) startsCommand() bool { return k >= wrapped && k != expression }

// unlistedKind is what an option that the table lacks may do.
type unlistedKind uint8

const (
	// guessed ones write or run if they have a name that usually does. This is the default.
	guessed unlistedKind = iota + 1
	// harmless ones do neither. A word that the shell could turn into a listed option still may.
	harmless
	// inert ones do neither, and nor does any word that the shell expands.
	inert
	// refused ones all count as writing or running.
	refused
)

// style is how a program departs from GNU's way with arguments.
type style uint16

const (
	// whole options are never grouped or shortened, and one dash means the same as two.
	whole style = 1 << iota
	// optionsFirst ends the options at the first operand.
	optionsFirst
	// plus lets +x stand for -x.
	plus
	// bareFirst reads the first word as options even without a dash.
	bareFirst
	// pairs are options that are written as name=value.
	pairs
	// assigns takes NAME=VALUE before the command.
	assigns
	// afterDashes starts the command after --, if that is there.
	afterDashes
	// elsewhere runs the command on another machine or in a container.
	elsewhere
	// inShell runs the command in the shell itself, so that a cd in it lasts.
	inShell
	// omissible is a subcommand that may be left out, as image may in `docker image push`.
	omissible
)

// special is what a command does with certain arguments.
//
// Each condition is a list of terms. A term is an option, an option with a pattern for its value ("-s=0"), a pattern
// for an operand, MORE for any operand past those that are skipped, TWO for a second operand, or NONE for no operand.
type special struct {
	// The command must have one of with, one of and, and none of without.
	with, and, without string
	// Changes and Runs go beyond the job. Interactive holds only while nothing is fed to the command.
	does Effect
	harm string
	// reach is what it finds by itself. The first that holds counts.
	reach ReachKind
}

// unknownProgram and unknownSubcommand stand for what the table lacks.
var (
	unknownProgram    = usage{does: Unknown}
	unknownSubcommand = usage{does: Unknown, exact: true}
)

var programsByName = sync.OnceValue(func() map[string]*usage {
	const roughCount = 600
	byName := make(map[string]*usage, roughCount)
	for _, family := range families() {
		for i := range family {
			for name := range strings.FieldsSeq(family[i].names) {
				byName[name] = &family[i]
			}
		}
	}
	return byName
})

func families() [][]usage {
	return [][]usage{
		builtinPrograms, wrapperPrograms, readerPrograms, filePrograms, gitPrograms, languagePrograms, buildPrograms,
		networkPrograms, servicePrograms, systemPrograms,
	}
}

// isCommonTool reports whether an entry is for a builtin, a wrapper or a reader, which no project has a copy of.
func isCommonTool(entry *usage) bool {
	isEntry := func(other usage) bool { return other.names == entry.names }
	return slices.ContainsFunc([][]usage{builtinPrograms, wrapperPrograms, readerPrograms}, func(family []usage) bool {
		return slices.ContainsFunc(family, isEntry)
	})
}

// SameProgram reports whether a command's name may stand for the program that a rule names, as /bin/pip3 does for pip.
func SameProgram(given, named string) bool {
	given, named = strings.ToLower(path.Base(given)), strings.ToLower(path.Base(named))
	return given == named || stemOf(given) == named && programsByName()[named+"*"] != nil
}

// stemOf drops a name's version or ending.
func stemOf(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	return strings.TrimRight(stem, "0123456789")
}

// usageOf ignores case, as the disks of macOS do.
func usageOf(program string) *usage {
	name := strings.ToLower(program)
	for _, key := range []string{name, stemOf(name) + "*"} {
		if found := programsByName()[key]; found != nil {
			return found
		}
	}
	return &unknownProgram
}

// IsShell reports whether a program reads shell scripts.
func IsShell(name string) bool { return usageOf(name).takes == shellScript }

// subcommand gives the entry of a subcommand, and all of its names.
func (u *usage) subcommand(word Word) (entry *usage, names string) {
	for i := range u.subcommands {
		for names := range strings.FieldsSeq(u.subcommands[i].names) {
			if word.Literal && hasName(names, word.Text) {
				return &u.subcommands[i], names
			}
		}
	}
	return nil, ""
}

// optionRole is the list of an entry that an option is in.
type optionRole uint8

const (
	plainOption optionRole = iota
	neutralOption
	movesOption
	readsOption
	sendsOption
	lineOption
	launchesOption
	rehearsesOption
	writesOption
	inPlaceOption
	changesOption
	runsOption
)

func (r optionRole) goesBeyond() bool { return r >= writesOption }

// listedOption is one item of a list of options.
type listedOption struct {
	names                                string
	role                                 optionRole
	takesValue, mayAttach, mayTakeNumber bool
	// safeValues is that of its entry.
	safeValues string
}

// optionIndexes holds each entry's options by name, from when they are first needed.
var optionIndexes sync.Map

func (u *usage) optionsByName() map[string]*listedOption {
	if known, found := optionIndexes.Load(u); found {
		return known.(map[string]*listedOption)
	}
	byName := map[string]*listedOption{}
	for role, list := range u.optionLists() {
		for item := range strings.FieldsSeq(list) {
			option := &listedOption{
				names: strings.TrimRight(item, "=?#"), role: optionRole(role), safeValues: u.safeValues,
				takesValue: strings.HasSuffix(item, "="), mayAttach: strings.ContainsAny(item, "?#"),
				mayTakeNumber: strings.HasSuffix(item, "#"),
			}
			for name := range strings.SplitSeq(option.names, ",") {
				byName[name] = option
			}
		}
	}
	optionIndexes.Store(u, byName)
	return byName
}

func (u *usage) optionLists() []string {
	return []string{
		plainOption: u.plain, neutralOption: u.neutral, movesOption: u.moves, readsOption: u.reads, sendsOption: u.sends,
		lineOption: u.line, launchesOption: u.launches, rehearsesOption: u.rehearses, writesOption: u.writes,
		inPlaceOption: u.inPlace, changesOption: u.changes, runsOption: u.runs,
	}
}

func hasName(names, name string) bool { return wording.Lists(names, ',', name) }
