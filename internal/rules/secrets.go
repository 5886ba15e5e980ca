package rules

import (
	"os"
	"path"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/secret"
	"signoff/internal/shell"
)

// This file has the ways in which a command can show credentials that its rule was not meant for.

// opensSecrets reports whether the command reads a file of credentials that the prefix does not name.
// Whoever allows `tail` to shorten a test's output does not mean `tail ~/.ssh/id_rsa`.
func (c command) opensSecrets(p prefix, at site) bool {
	return c.searchesSecrets(p, at) || c.showsSecretVariable() || slices.ContainsFunc(c.Files, func(file shell.File) bool {
		if file.Use != shell.Read || slices.Contains(p, file.Text) {
			return false
		}
		resolved, _ := at.resolve(file.Path)
		picksHidden := !file.Known && strings.HasPrefix(path.Base(file.Text), ".") && mayPickSecrets(file.Text)
		picksFound := isOpenedPattern(file) && (at.foundSecrets() || strings.Contains(file.Text, "["))
		return namesSecrets(file.Text) || namesSecrets(resolved) || picksHidden || picksFound
	})
}

// showsSecretVariable reports whether the command would print a variable such as $API_TOKEN, or post it on GitHub.
func (c command) showsSecretVariable() bool {
	shows := c.OnlyReads() && !c.Does.Any(shell.Network) || c.Name() == "gh"
	return c.FiltersVariables() || shows && slices.ContainsFunc(c.Words, func(word shell.Word) (found bool) {
		os.Expand(word.Text, func(name string) string {
			found = found || name == strings.ToUpper(name) && secret.Named(name)
			return ""
		})
		return found && !word.Literal
	})
}

// searchesSecrets reports whether the command searches through a folder that the prefix does not name, and which
// holds the home folder, or credentials that the hook found.
func (c command) searchesSecrets(p prefix, at site) bool {
	reach := c.Reach()
	isSearch := reach.Kind == shell.VisibleFiles || reach.Kind == shell.AllFiles || reach.Kind == shell.LinkedFiles
	return isSearch && slices.ContainsFunc(reach.Paths, func(start shell.Path) bool {
		folder, known := at.resolve(start)
		holdsHome := known && at.place.Home != "" && client.Within(at.place.Home, folder)
		return !slices.Contains(p, start.Text) && (holdsHome || at.foundSecrets())
	})
}

// foundSecrets reports whether the hook found credentials in what the call would reach.
func (s site) foundSecrets() bool { return strings.HasPrefix(s.place.Caveat, client.CouldShow) }

// isOpenedPattern reports whether a file that is read is a pattern which the shell may turn into one of credentials.
func isOpenedPattern(file shell.File) bool {
	return file.Use == shell.Read && !file.Known && strings.ContainsAny(file.Text, patternSigns) &&
		mayPickSecrets(file.Text)
}

// mayShowSecrets is the test before a rule is offered. It also knows the commands whose very job that may be, which
// a rule that a person writes can still name.
func (c command) mayShowSecrets(at site) bool {
	printsAllVariables := c.Name() == "printenv" && len(c.Operands) == 0
	printsRemotes := c.Reach().Kind == shell.GitSettings && at.foundSecrets()
	// No table could list all of them, but they say so, as `gh auth token` and `kubectl get secrets` do.
	saysSo := slices.ContainsFunc(c.Operands, func(operand shell.Operand) bool {
		kind, _, _ := strings.Cut(operand.Text, "/")
		return secret.SurelyNamed(kind)
	})
	mayPrint := c.Chore() == shell.NoChore && !c.Does.Any(shell.Changes|shell.Runs|shell.Task)
	return printsAllVariables || printsRemotes || saysSo && mayPrint || c.Has("--show-token") || c.opensSecrets(nil, at)
}
