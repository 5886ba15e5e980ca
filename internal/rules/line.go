package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
	"signoff/internal/secret"
	"signoff/internal/shell"
)

// longestQuote bounds the agent's text in a reason.
const longestQuote = 80

// shellLine is all that a call would have a shell run.
type shellLine struct {
	site   site
	reader inspect.LineReader
	// commands each need a rule. What they launch does not, but a deny or ask rule looks at it.
	commands, launched []command
	// obstacle says why no rule can allow the line, or is "".
	obstacle string
	// beyond says what the line does that the first words of its commands do not stand for, or is "".
	// Only what names the whole line can then allow it.
	beyond string
	// beyondResults is true if that is more than a formatter or a build writing its results.
	beyondResults bool
	// bare holds the assignments and redirects that have no command.
	bare []shell.Command
	// partial is true if the line may have commands that could not be made out.
	partial       bool
	writesScratch bool
	// holders is the call's arguments that hold the line. otherArguments names those that may change what it does.
	holders        []inspect.Part
	otherArguments []string
	// disguised holds the commands that inspect takes for something else, such as SQL, and so has not checked.
	disguised []string
}

// command is a program with its arguments.
type command struct{ shell.Command }

func (c command) String() string {
	texts, _ := shell.Texts(c.Words)
	// Half a secret would no longer be known for one.
	return safetext.Clip(secret.Mask(joinGiven(" ", texts...)), longestQuote)
}

func (c command) elevates() bool { return c.Does.Any(shell.Elevates) }

func readShell(call Call, arguments jsonvalue.Value) *shellLine {
	line := &shellLine{site: siteOf(call, inspect.WorkingFolder(arguments))}
	if arguments.Type != jsonvalue.Object {
		line.inside(call.Tool, arguments)
	} else {
		line.holders, line.otherArguments = line.members(call.Tool, arguments)
	}
	if len(line.commands) > 0 && arguments.HasItem(setsVariables) {
		line.stop("it sets variables for the command")
	}
	if line.mayRunWhatItWrites() {
		line.limit("it writes a scratch file, and may run one")
	}
	return line
}

// all gives the line's commands, and what they launch.
func (l *shellLine) all() []command { return slices.Concat(l.commands, l.launched) }

func (l *shellLine) stop(obstacle string) { l.obstacle = cmp.Or(l.obstacle, obstacle) }

func (l *shellLine) limit(beyond string) {
	l.beyond = cmp.Or(l.beyond, beyond)
	l.beyondResults = l.beyondResults || beyond != ""
}

// members adds the commands in an object. It gives the members that hold them, and the keys of the others that matter.
func (l *shellLine) members(tool string, object jsonvalue.Value) (holders []inspect.Part, others []string) {
	parts, complete := inspect.Parts(object, "")
	if !complete {
		l.partial = true
		l.stop("it has too many arguments for all to be read")
	}
	for _, part := range parts {
		if l.read(tool, part) {
			holders = append(holders, part)
		} else if !isIncidental(part.Value) {
			others = append(others, part.Value.Key)
		}
	}
	return holders, others
}

// read adds the commands of an argument, and reports whether it holds nothing else.
func (l *shellLine) read(tool string, part inspect.Part) bool {
	switch {
	case part.Kind == inspect.Shell:
		l.add(l.reader.ScriptOf(part))
		if part.Value.Type == jsonvalue.Array && !hasKey(part.Value, "command", "cmd", "argv") {
			l.stop(fmt.Sprintf("%q may be a list of words or of lines", part.Value.Key))
		}
	case isDisguised(tool, part):
		l.add(shell.Parse(part.Value.Text))
		l.disguised = append(l.disguised, part.Value.Text)
	default:
		return l.inside(tool, part.Value)
	}
	return true
}

func (l *shellLine) inside(tool string, value jsonvalue.Value) (onlyCommands bool) {
	if value.Type == jsonvalue.Object {
		_, others := l.members(tool, value)
		return len(others) == 0
	}
	onlyCommands = value.Container()
	for item := range value.Items() {
		isCommand := l.read(tool, inspect.ItemPart(item, value.Key, ""))
		onlyCommands = onlyCommands && isCommand
	}
	return onlyCommands
}

// isDisguised reports whether a "command" that reads as a patch, as SQL or as one word may still go to a shell.
// An agent can start a line with anything, so only the tool's name is believed.
func isDisguised(tool string, part inspect.Part) bool {
	if part.Value.Type != jsonvalue.String || part.Value.Text == "" || !hasKey(part.Value, "command", "cmd") {
		return false
	}
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(tool), word) })
	}
	isPatch := part.Kind == inspect.Patch && mentions("patch")
	isSQL := part.Kind == inspect.SQL && mentions("sql", "query", "database", "postgres")
	return !isPatch && !isSQL
}

// hasKey compares keys as inspect does: timeoutMs is timeout_ms.
func hasKey(value jsonvalue.Value, keys ...string) bool {
	return slices.Contains(keys, inspect.PlainKey(value.Key))
}

func isUnset(value jsonvalue.Value) bool {
	if value.Container() {
		return value.Empty()
	}
	return value.Text == "" || value.Type == jsonvalue.Literal && value.Text != "true"
}

// isIncidental reports whether an argument beside a shell line leaves it meaning what it says.
// Its folder and its sandbox are judged by themselves.
func isIncidental(value jsonvalue.Value) bool {
	return isUnset(value) || value.Type == jsonvalue.Number || inspect.DescribesRun(value) ||
		hasKey(value, "reason", "login", "runinbackground", "isbackground", "background")
}

func setsVariables(argument jsonvalue.Value) bool {
	return hasKey(argument, "env", "envs", "envvars", "environment") && !argument.Empty()
}

func (l *shellLine) add(script shell.Script) {
	if script.Err != nil {
		l.partial = true
		l.stop("the line cannot be read: " + script.Err.Error())
	}
	before := len(l.commands)
	for _, found := range script.Commands {
		l.readSurroundings(&found)
		if beyond := safetext.Clip(found.Beyond, 2*longestQuote); found.Does.Any(shell.Hides) {
			l.stop(beyond)
		} else if found.WritesResults {
			l.beyond = cmp.Or(l.beyond, beyond)
		} else {
			l.limit(beyond)
		}
		switch {
		case len(found.Words) == 0:
			l.bare = append(l.bare, found)
		case found.Launched:
			l.launched = append(l.launched, command{found})
		default:
			l.commands = append(l.commands, command{found})
		}
	}
	if len(l.commands) == before {
		l.stop("the line holds no command")
	}
}

// readSurroundings notes what a command's variables and redirects do that its words do not show.
func (l *shellLine) readSurroundings(command *shell.Command) {
	note := func(beyond string, isForSets bool) {
		if isForSets {
			l.beyond, command.WritesResults = cmp.Or(l.beyond, beyond), command.Beyond == "" || command.WritesResults
		} else {
			l.limit(beyond)
		}
	}
	for _, assignment := range command.Assignments {
		if !assignment.Harmless() {
			note("it sets the variable "+safetext.Clip(assignment.Name, longestQuote),
				assignment.NamesFolders() && len(command.Words) > 0)
		}
	}
	for _, redirect := range command.Redirects {
		target := redirect.Target
		switch {
		case redirect.Kind == shell.Reads && mayConnect(target):
			l.limit(fmt.Sprintf("reading from %s may open a connection", safetext.Clip(target.Text, longestQuote)))
		case redirect.Kind != shell.Writes, target.Literal && target.Text == "/dev/null":
		case len(redirect.Paths) > 0 && all(redirect.Paths, l.site.isScratchFile):
			l.writesScratch = true
		default:
			note("it redirects to the file "+safetext.Clip(target.Text, longestQuote),
				len(command.Words) > 0 && len(redirect.Paths) > 0 && all(redirect.Paths, l.site.isInRepository))
		}
	}
}

// mayConnect reports whether Bash could take a redirect's file for an address.
func mayConnect(file shell.Word) bool {
	return !file.IsPipe() && slices.ContainsFunc([]string{"/dev/tcp/", "/dev/udp/"}, func(start string) bool {
		return strings.HasPrefix(file.Prefix, start) || !file.Literal && strings.HasPrefix(start, file.Prefix)
	})
}

// mayRunWhatItWrites reports whether the line writes a scratch file, and has a command that could take one for code.
func (l *shellLine) mayRunWhatItWrites() bool {
	return l.writesScratch && slices.ContainsFunc(l.all(), func(c command) bool {
		if !c.Does.Any(shell.Runs | shell.Task | shell.Unknown | shell.SQL) {
			return false
		}
		isInput := func(file shell.File) bool {
			return file.Use != shell.Written && (l.site.isInScratch(file.Path) || file.Use == shell.Run && !file.Known)
		}
		return slices.ContainsFunc(c.Files, isInput) || slices.ContainsFunc(c.Folders, l.site.mayBeInScratch) ||
			c.Does.Any(shell.Interprets|shell.RunsOutput)
	})
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
