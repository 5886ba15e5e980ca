package inspect

import (
	"cmp"
	"slices"
	"strings"

	"signoff/internal/shell"
)

const asAnotherUser = "runs as another user"

func (c *textCheck) command(command shell.Command) {
	if command.Does.Any(shell.Elevates) && !onlyLooks(command) {
		c.destructive(asAnotherUser, command.Source)
	}
	if sendsSecrets(command) {
		c.destructive("sends credentials over the network", command.Pipeline)
	}
	if changesStore(command) {
		c.destructive("writes to "+ownFiles, command.Source)
	}
	if source := fetchedCode(command); source != "" {
		c.destructive("runs "+source, command.Pipeline)
	}
	if deletesFound(command) {
		c.destructive(shell.DeleteWithFind, command.Pipeline)
	} else if command.Harm != "" && !c.scratch.bearsHarm(command) {
		c.destructive(command.Harm, command.Source)
	}
	if command.Does.Any(shell.Interactive) {
		const evidence = "what is typed into it is not checked"
		c.findings.add(Finding{Word: Interactive, Evidence: evidence, Quote: quote(command.Source)})
	}
	for _, file := range command.Files {
		if file.Use == shell.Written {
			c.write(file.Text, command.Source)
		}
	}
	takesPatch := Among(command.Name(), "apply_patch patch git")
	if !takesPatch && !command.Does.Any(shell.SQL) {
		return
	}
	for _, text := range inputOf(command) {
		if !takesPatch {
			destructiveSQL(text, c.destructive)
		} else if isPatch(text) {
			c.patch(text)
		}
	}
}

// onlyLooks reports whether all that sudo or its like runs is known to read, and to read no credentials.
func onlyLooks(sudo shell.Command) bool {
	doesMore := func(command shell.Command) bool {
		setsVariable := slices.ContainsFunc(command.Assignments, func(a shell.Assignment) bool { return !a.Harmless() })
		hasOwnRedirect := len(command.Redirects) > len(sudo.Redirects)
		return !command.OnlyReads() || setsVariable || hasOwnRedirect || readsSecrets(command)
	}
	return sudo.Does == shell.Elevates && sudo.Beyond == "" && !slices.ContainsFunc(sudo.Nested, doesMore)
}

// changesStore reports whether a database's client opens signoff's store, and may be given more than queries.
func changesStore(command shell.Command) bool {
	if !command.Does.Any(shell.SQL) || command.Has("-readonly") {
		return false
	}
	isStore := func(operand shell.Operand) bool { return sensitiveFile(operand.Text) == ownFiles }
	at := slices.IndexFunc(command.Operands, isStore)
	if at < 0 {
		return false
	}
	texts := slices.DeleteFunc(inputOf(command), func(text string) bool {
		return text == "" || text == command.Operands[at].Text
	})
	return len(texts) == 0 || !onlyQueries(strings.Join(texts, ";"))
}

// inputOf is the text that a command is handed: its arguments, its here-documents, and what is echoed into it.
func inputOf(command shell.Command) []string {
	var texts []string
	sources := []shell.Command{command}
	if last := len(command.Piped) - 1; last >= 0 && Among(command.Piped[last].Name(), "echo printf cat") {
		sources = append(sources, command.Piped[last])
	}
	for _, source := range sources {
		for _, option := range source.Options {
			texts = append(texts, option.Value.Text)
		}
		for _, operand := range source.Operands {
			texts = append(texts, operand.Text)
		}
		for _, redirect := range source.Redirects {
			if redirect.Kind == shell.Feeds {
				texts = append(texts, redirect.Target.Text)
			}
		}
	}
	return texts
}

// fetchedCode says where the code that a command runs comes from, if nobody can have read it in the line.
func fetchedCode(command shell.Command) string {
	switch {
	case command.Does.Any(shell.Interprets):
		return cmp.Or(unreadOutput(command.Piped), unreadOutput(command.Substituted))
	case command.Does.Any(shell.RunsOutput):
		return unreadOutput(command.Substituted)
	}
	return ""
}

func unreadOutput(commands []shell.Command) string {
	for _, command := range commands {
		switch {
		case command.Does.Any(shell.Downloads):
			return "a download"
		case command.Name() == "base64" && command.Has("--decode"):
			return "encoded text"
		}
	}
	return ""
}

// deletesFound reports a recursive delete by other means than rm -r.
func deletesFound(command shell.Command) bool {
	isFind := func(command shell.Command) bool { return Among(command.Name(), "find gfind") }
	return command.Harm == shell.DeleteWithFind || Among(command.Name(), "rm unlink") &&
		(Among(command.Via, "find gfind") || slices.ContainsFunc(command.Piped, isFind) ||
			slices.ContainsFunc(command.Substituted, isFind))
}
