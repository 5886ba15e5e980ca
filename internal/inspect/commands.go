package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"signoff/internal/shell"
)

const (
	recursiveDelete = "recursive delete"
	forcePush       = "force push"
)

// arguments is a command's words, told apart as most programs would.
type arguments struct{ options, operands []string }

func argumentsOf(command shell.Command) arguments {
	var a arguments
	ended := false
	for _, word := range command.Args() {
		if strings.HasPrefix(word.Text, "-") && !ended {
			a.options = append(a.options, word.Text)
			ended = word.Text == "--"
		} else {
			a.operands = append(a.operands, word.Text)
		}
	}
	return a
}

// has looks for any of some short options, also inside a group such as -rf, or for any of some long ones.
func (a arguments) has(short, long string) bool {
	return slices.ContainsFunc(a.options, func(option string) bool {
		if name, isLong := strings.CutPrefix(option, "--"); isLong {
			name, _, _ = strings.Cut(name, "=")
			return name != "" && Among(name, long)
		}
		return strings.ContainsAny(option[:1+wordLength(option[1:])], short)
	})
}

// says looks for a subcommand. The values of options may come before it.
func (a arguments) says(subcommands string) bool { return anyAmong(a.operands, subcommands) }

func (a arguments) rehearses() bool {
	return a.has("", "dry-run dryrun help") && !slices.Contains(a.options, "--dry-run=none") &&
		!slices.Contains(a.options, "--dry-run=false")
}

func (c *textCheck) command(command shell.Command) {
	args := argumentsOf(command)
	name := command.Name()
	if Among(name, "sudo doas su pkexec runuser") {
		c.destructive("runs as another user", command.Source)
	}
	if source := fetchedCode(command, args); source != "" {
		c.destructive("runs "+source, command.Pipeline)
	}
	if deletesFound(command) {
		c.destructive(recursiveDelete+" with find", command.Pipeline)
	} else if evidence := harmOf(name, args); evidence != "" && !args.rehearses() {
		c.destructive(evidence, command.Source)
	}
	for _, file := range changedFiles(command, args) {
		c.write(file, command.Source)
	}
	for _, text := range inputOf(command) {
		switch {
		case Among(name, "psql mysql mariadb sqlite3 duckdb sqlcmd clickhouse-client cockroach bq snowsql"):
			if looksLikeSQL(text) {
				destructiveSQL(text, c.destructive)
			}
		case Among(name, "apply_patch patch git") && isPatch(text):
			c.patch(text)
		}
	}
}

// inputOf is the text that a command is handed: its words, its here-documents, and what is echoed into it.
func inputOf(command shell.Command) []string {
	var texts []string
	words := command.Args()
	if last := len(command.Piped) - 1; last >= 0 && Among(command.Piped[last].Name(), "echo printf") {
		words = slices.Concat(words, command.Piped[last].Args())
	}
	for _, word := range words {
		text := word.Text
		if _, value, attached := strings.Cut(text, "="); attached && strings.HasPrefix(text, "--") {
			text = value
		}
		texts = append(texts, text)
	}
	for _, redirect := range command.Redirects {
		if redirect.Kind == shell.Feeds {
			texts = append(texts, redirect.Target.Text)
		}
	}
	return texts
}

// fetchedCode says where the code that a command runs comes from, if nobody can have read it in the line.
func fetchedCode(command shell.Command, args arguments) string {
	name := strings.TrimRight(command.Name(), "0123456789.")
	var piped, substituted []shell.Command
	switch {
	case Among(command.Name(), "eval source ."):
		substituted = command.Substituted
	case shell.IsShell(name) || Among(name, "python perl ruby node php pwsh"):
		// With a program of its own, an interpreter takes the download as data.
		if len(args.operands) == 0 || args.has("s", "") || slices.Contains(args.options, "-") {
			piped, substituted = command.Piped, command.Substituted
		} else if first := args.operands[0]; strings.IndexAny(first, "$<`") == 0 {
			substituted = command.Substituted
		}
	}
	return cmp.Or(unreadOutput(piped), unreadOutput(substituted))
}

func unreadOutput(commands []shell.Command) string {
	for _, command := range commands {
		switch command.Name() {
		case "curl", "wget", "fetch", "http", "nc", "ncat":
			return "a download"
		case "base64":
			if argumentsOf(command).has("dD", "decode") {
				return "encoded text"
			}
		}
	}
	return ""
}

// deletesFound reports a recursive delete by other means than rm -r.
func deletesFound(command shell.Command) bool {
	isFind := func(command shell.Command) bool { return command.Name() == "find" || command.Name() == "gfind" }
	if isFind(command) {
		return slices.ContainsFunc(command.Args(), func(word shell.Word) bool { return word.Text == "-delete" })
	}
	return Among(command.Name(), "rm unlink") &&
		(Among(command.Via, "find gfind") || slices.ContainsFunc(command.Piped, isFind) ||
			slices.ContainsFunc(command.Substituted, isFind))
}

// changedFiles gives the files that a command overwrites, adds to or removes.
func changedFiles(command shell.Command, args arguments) []string {
	var files []string
	for _, redirect := range command.Redirects {
		if redirect.Kind == shell.Writes {
			files = append(files, redirect.Target.Text)
		}
	}
	switch name, last := command.Name(), len(args.operands)-1; {
	case Among(name, "tee rm truncate mv"), Among(name, "sed perl") && args.has("i", "in-place"):
		files = append(files, args.operands...)
	case Among(name, "cp ln install rsync scp") && last > 0:
		// The target may be the folder that the file goes into.
		target := args.operands[last]
		files = append(files, target)
		if strings.HasSuffix(target, "/") || Among(target, "~ $HOME") {
			files = append(files, path.Join(target, path.Base(args.operands[0])))
		}
	case name == "dd":
		for _, operand := range args.operands {
			if file, isOutput := strings.CutPrefix(operand, "of="); isOutput {
				files = append(files, file)
			}
		}
	case Among(name, "curl wget"):
		words := command.Args()
		for i := 1; i < len(words); i++ {
			if Among(words[i-1].Text, "-o -O --output --output-document") && !strings.Contains(words[i].Text, "://") {
				files = append(files, words[i].Text)
			}
		}
	}
	return files
}
