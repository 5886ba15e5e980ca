package shell

import (
	"path"
	"slices"
)

// Command is one program or builtin with its arguments.
//
// Shell syntax that can run code or change what a name means is a command too: "[[", "((", "${", "let", "export",
// "function" and the like. Where what runs cannot be known, as with `sh -c "$x"`, the first word is not literal.
type Command struct {
	// Words is empty for a bare assignment or redirect.
	Words       []Word
	Assignments []Assignment
	// Redirects includes those of the loops, groups and wrappers around it.
	Redirects []Redirect
	// Via names the command that runs it, such as "xargs", or is empty.
	Via string
	// Launched is true for what an interpreter or a launcher runs, such as the script after python or the program
	// after npx. Its name need not mean what it would to a shell.
	Launched bool
	// Inner is the command that its last words make up, if it is a wrapper or a launcher.
	Inner *Command
	// Nested is all the commands that it runs, and those that they run.
	Nested []Command
	// Piped is the commands whose output it reads, and Substituted those whose output is in its words.
	Piped, Substituted []Command
	// Source is its text. Pipeline is that of the pipeline that it is part of, or else Source again.
	Source, Pipeline string

	Options []Option
	// MayHaveAnyOption is true if the shell could turn one of its words into any option, as it can * or "$x".
	MayHaveAnyOption bool
	// Operands is its own other words, among them its subcommands. Those of Inner are not its own.
	Operands []Operand
	// Folders is each folder in which it may run. There are several after a cd that may have failed.
	Folders []Path
	// Files is those that its words and its redirects name.
	Files []File

	// Does is all that it does with these arguments, apart from its redirects and the commands that it runs.
	Does Effect
	// Harm says what it destroys, or is "".
	Harm string
	// Beyond says how it may do more than its program and subcommand stand for, or is "".
	Beyond string
	// WritesResults is true if all that goes beyond its job is in Files, as a formatter's fixes or a build's output are.
	WritesResults bool

	reach ReachKind
	// usage is the entry of its program, or of its last subcommand.
	usage *usage
	// at is where its words start among those of the command that runs it.
	at int
}

// Name is the program without its folder, or "" if there is none or it is not known.
// A rule that allows should compare Words[0].Text, since ./ls is not ls.
func (c Command) Name() string {
	if len(c.Words) == 0 || !c.Words[0].Literal {
		return ""
	}
	return path.Base(c.Words[0].Text)
}

// Args is the words after the first.
func (c Command) Args() []Word { return c.Words[min(1, len(c.Words)):] }

// Has reports whether the command has an option, under any of its names.
func (c Command) Has(name string) bool {
	return slices.ContainsFunc(c.Options, func(option Option) bool { return option.Is(name) })
}

// Effect is a set of things that a command does. A command with none only reads.
type Effect uint16

// The effects.
const (
	// Changes files, a repository, the machine or a service.
	Changes Effect = 1 << iota
	// Runs code that is not in the line.
	Runs
	// Task is a project's own: its tests, builds, linters and formatters, or what its task runner is told to run.
	Task
	// Network is used.
	Network
	// Downloads prints what it fetches from any address.
	Downloads
	// Sends what it reads to another machine.
	Sends
	// Elevates runs a command as another user.
	Elevates
	// Interactive waits for commands to be typed.
	Interactive
	// Interprets its input as code.
	Interprets
	// RunsOutput runs what a substitution or a variable in its words gives, as `sh -c "$(…)"` does.
	RunsOutput
	// Hides code that runs, so that nothing can be said about that code.
	Hides
	// SQL is what it takes in its words and on its input.
	SQL
	// Unknown is a program or a subcommand that the table lacks.
	Unknown
)

// Any reports whether two sets have an effect in common.
func (e Effect) Any(effects Effect) bool { return e&effects != 0 }

// Option is one option of a command. A group such as -rf is two.
type Option struct {
	// Names is all its names, with commas between them. One that the table lacks has only the name that was written.
	Names string
	// Value is empty and not literal if it has none.
	Value Word
	// At is the index in Words of the word that holds it, and End that of the word after it and its value.
	At, End int
	// Listed is true if the table has it.
	Listed bool
	// Neutral is true if it changes neither what the command does nor what it acts on. Moves is true if it only
	// changes the folder.
	Neutral, Moves bool
	// Doubtful is true if its word was read as a value, but may be an option because of one that the table lacks.
	Doubtful bool

	role optionRole
}

// Is reports whether the option goes by a name.
func (o Option) Is(name string) bool { return hasName(o.Names, name) }

// Operand is a word that is neither an option nor an option's value.
type Operand struct {
	Word
	Role OperandRole
	// At is its index in Words.
	At int
	// MayBeValue is true if it follows an option that the table lacks, and which might take it as its value.
	MayBeValue bool
	// Omissible is true for a subcommand without which the command may mean the same.
	Omissible bool

	// names is all those of a subcommand, with commas between them.
	names string
}

// Is reports whether the operand is a text, or a subcommand that also goes by it.
func (o Operand) Is(text string) bool { return o.Text == text || hasName(o.names, text) }

// OperandRole is the part that an operand plays.
type OperandRole uint8

// The roles of an operand.
const (
	// Other is input, a pattern, or an argument of which nothing is known.
	Other OperandRole = iota
	// Subcommand says which of its jobs the program does.
	Subcommand
	// Target is one of the things that the command acts on.
	Target
	// NamedTask is one of the tasks that a task runner runs.
	NamedTask
	// ShellScript is the file that a shell runs.
	ShellScript
)
