package inspect

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// ReadsCredentials reports whether a call reads a file of credentials, so that its result may show what that holds.
func ReadsCredentials(tool string, arguments jsonvalue.Value) bool {
	return LineReader{}.checkText("", tool, ItemPart(arguments, "", "")).readsCredentials
}

// noteRead looks at an argument of a tool that is no shell. The result of an edit shows the lines round it too.
func (c *textCheck) noteRead(key string, value jsonvalue.Value) {
	const fileKeys = pathKeys + " paths filepaths files filenames glob include includepattern uri"
	if value.Type == jsonvalue.String && Among(PlainKey(key), fileKeys) && holdsSecrets(value.Text) {
		c.readsCredentials = true
	}
}

func readsSecrets(command shell.Command) bool {
	return slices.ContainsFunc(command.Files, func(file shell.File) bool {
		// git names a file of a commit as HEAD:.env.
		name := file.Text[strings.LastIndexByte(file.Text, ':')+1:]
		return (file.Use == shell.Read || file.Use == shell.Named) && holdsSecrets(name)
	})
}

// sendsSecrets reports whether a command sends a file of credentials, or all the variables, to another machine.
// A key that it only logs in with is not among the files that it reads.
func sendsSecrets(command shell.Command) bool {
	printsSecrets := func(source shell.Command) bool {
		return readsSecrets(source) || len(source.Words) == 1 && Among(source.Name(), "env printenv set")
	}
	return command.Does.Any(shell.Sends) && (readsSecrets(command) ||
		slices.ContainsFunc(command.Piped, printsSecrets) || slices.ContainsFunc(command.Substituted, printsSecrets))
}

// holdsSecrets reports whether a path, or a pattern such as .env*, names a file or a folder of passwords and keys.
func holdsSecrets(written string) bool {
	file, isPath := newFileName(strings.TrimRight(written, "*"))
	isPublic := Among(path.Ext(file.base), ".pub .crt") || file.isNamed("known_hosts authorized_keys") ||
		file.isUnder("/.ssh/config/", "/.aws/config/")
	isKey := Among(path.Ext(file.base), ".key .p12 .pfx .jks .keystore .tfstate") && file.base[0] != '.' ||
		path.Ext(file.base) == ".pem" && !strings.Contains(file.base, "cert") && !strings.Contains(file.base, "pub")
	return isPath && !isPublic && (isKey || file.isCredentials() || file.isNamed(".envrc") ||
		file.isUnder("/.codex/auth.json/", "/.claude/.credentials.json/", "/.gemini/oauth_creds.json/",
			"/.config/signoff/config.json/", "/.config/signoff/hooks/", "/.local/state/signoff/hooks/",
			"/.gemini/policies/signoff.toml/", "/.local/state/signoff/gemini/",
			"/.cargo/credentials", "/.azure/", "/run/secrets/") ||
		file.isUnder("/proc/") && file.base == "environ")
}
