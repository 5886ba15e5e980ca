package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"signoff/internal/shell"
)

// Command is signoff's part of a hook's command line.
type Command struct {
	// Flags are the words after `signoff hook HOST`.
	Flags []string
	// Computed is true if the line sets variables or has the shell work out a flag. Flags then does not tell all.
	Computed bool

	line    string
	program shell.Word
	// shared is true if the line also does work that is not signoff's.
	shared bool
}

// readCommand reports whether a hook's command line runs signoff for the host.
func (h *Host) readCommand(line string) (own Command, found bool) {
	own.line = line
	for _, command := range shell.Parse(line).Commands {
		own.Computed = own.Computed || len(command.Assignments) > 0
		switch {
		case h.isOwnCommand(command.Words):
			found = true
			own.program = command.Words[0]
			for _, word := range command.Words[3:] {
				own.Flags = append(own.Flags, word.Text)
				own.Computed = own.Computed || !word.Literal || strings.HasPrefix(word.Text, "~")
			}
		case shell.IsShell(command.Name()):
		case !slices.Contains([]string{"env", "exec", "echo", "exit", "true"}, command.Name()):
			own.shared = true
		}
	}
	return own, found
}

func (h *Host) isOwnCommand(words []shell.Word) bool {
	if len(words) < 3 || words[1].Text != "hook" || words[2].Text != h.Name {
		return false
	}
	program := filepath.Base(words[0].Text)
	return strings.HasPrefix(program, "signoff") || program == filepath.Base(os.Args[0])
}

// savedEnv gives the file that the command reads its variables from, if any, and its other flags.
func (c Command) savedEnv() (path string, others []string) {
	at := slices.Index(c.Flags, "--"+SavedEnvFlag)
	if at < 0 || at == len(c.Flags)-1 {
		return "", c.Flags
	}
	return c.Flags[at+1], slices.Concat(c.Flags[:at], c.Flags[at+2:])
}

// commandLine quotes words for a shell. Each dollar sign ends a pair of quotes, since Gemini CLI replaces $NAME and
// ${NAME} in its settings before the shell sees them.
func commandLine(words ...string) (string, error) {
	quoted := make([]string, len(words))
	for n, word := range words {
		for part := range strings.SplitAfterSeq(word, "$") {
			text, err := syntax.Quote(part, syntax.LangPOSIX)
			if err != nil {
				return "", fmt.Errorf("%q cannot be part of a command: %w", word, err)
			}
			quoted[n] += text
		}
	}
	return strings.Join(quoted, " "), nil
}
