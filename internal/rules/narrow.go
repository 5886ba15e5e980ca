package rules

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/rules/effects"
	"signoff/internal/shell"
)

// The programs and subcommands that decide how short a prefix may be.
const (
	// checkers do one job on a project, whatever files they are given.
	checkers = "pytest unittest jest vitest mocha rspec phpunit tsc eslint prettier mypy pyright flake8 pylint " +
		"shellcheck staticcheck gofmt rubocop"
	// runners run what the next words name.
	runners = "python pypy node deno bun ruby perl php lua java rscript osascript pwsh npx bunx pnpx uvx pipx tsx " +
		"ts-node source . eval exec run run-script dlx x tool -m env xargs parallel timeout time nice nohup watch " +
		"command builtin busybox stdbuf setsid sudo doas su ssh"
	// withSubcommands say what they do in their second word, and groups in the word after that.
	withSubcommands = "git go cargo npm pnpm yarn pip uv poetry bundle make just mvn gradle gradlew dotnet swift mix " +
		"docker podman kubectl helm terraform gh brew systemctl ruff golangci-lint"
	groups = "stash remote worktree submodule reflog config notes mod work compose container image volume network " +
		"system pr issue repo release workflow auth state pip cache rollout"
	// neverByPrefix would act on whatever is added to the words that a person saw.
	neverByPrefix = "rm rmdir unlink mv cp ln dd tee chmod chown chgrp kill pkill killall truncate install rsync scp " +
		"curl wget nc ssh psql mysql sqlite3 redis-cli mongosh api apply add get i checkout restore delete"
	// exactSubcommands do quite different things with other words: `git branch` lists, and `git branch x` creates.
	exactSubcommands = "push branch tag checkout restore reset clean rm install add get i api apply delete publish"
)

func isRunner(word string) bool {
	name := strings.ToLower(path.Base(word))
	unversioned := strings.TrimRight(name, "0123456789.")
	return inspect.Among(name, runners) || inspect.Among(unversioned, runners) || shell.IsShell(name)
}

// literalWords gives the words before the first that is not literal.
func (c command) literalWords() prefix {
	var words prefix
	for _, word := range c.words {
		if !word.Literal {
			break
		}
		words = append(words, word.Text)
	}
	return words
}

// narrowPrefix is the shortest start of a command that still says what it does, or nil if none does.
// It is never a bare interpreter or wrapper.
func (c command) narrowPrefix() prefix {
	words := c.literalWords()
	if length := tellingLength(words); length > 0 {
		return words[:length]
	}
	// All the words do, unless more of them would be what runs.
	isOpenEnded := func(word string) bool { return isRunner(word) || inspect.Among(word, neverByPrefix) }
	switch {
	case len(words) < len(c.words), len(words) < 2, slices.ContainsFunc(words, isOpenEnded):
		return nil
	case inspect.Among(words[len(words)-1], groups+" "+exactSubcommands):
		return nil
	case inspect.Among(words[0], withSubcommands) && !isName(words[1]):
		return nil
	}
	return words
}

// tellingLength counts the words that name a known kind of job, or gives 0.
func tellingLength(words []string) int {
	if len(words) == 0 {
		return 0
	}
	program := words[0]
	switch {
	case isRunner(program):
		return afterRunner(words, 1)
	case effects.OnlyReads(program), inspect.Among(program, checkers):
		return 1
	case inspect.Among(path.Base(program), withSubcommands):
		return subcommandLength(words)
	case strings.Contains(program, "/") && (!path.IsAbs(program) || path.Ext(program) != ""):
		// A project's own script may have subcommands too.
		if len(words) > 1 && isName(words[1]) {
			return 2
		}
		return 1
	}
	return 0
}

func subcommandLength(words []string) int {
	for i := 1; i < len(words) && isName(words[i]); i++ {
		switch {
		case isRunner(words[i]):
			return afterRunner(words, i+1)
		case words[0] == "git" && words[i] == "add":
			return i + 1
		case inspect.Among(words[i], exactSubcommands) && (words[0] != "kubectl" || words[i] != "get"):
			return 0
		case !inspect.Among(words[i], groups):
			return i + 1
		}
	}
	return 0
}

// afterRunner counts the words up to and with what a runner runs, which starts at the given word.
func afterRunner(words []string, start int) int {
	if words[0] == "timeout" && start == 1 {
		start++
	}
	// xargs -0 is common, and takes no value.
	if start < len(words) && words[0] == "xargs" && words[start] == "-0" {
		start++
	}
	if start >= len(words) {
		return 0
	}
	if length := tellingLength(words[start:]); length > 0 {
		return start + length
	}
	target := words[start]
	isScript := path.Ext(target) != "" && !strings.HasPrefix(target, "-") && !isRunner(target)
	isTask := inspect.Among(words[0], "npm pnpm yarn bun") && inspect.Among(words[start-1], "run run-script") &&
		isName(target)
	if isScript && !inspect.Among(words[0], "ssh docker podman kubectl") || isTask {
		return start + 1
	}
	return 0
}

// isName reports whether a word reads as a subcommand or a task.
func isName(word string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return word != "" && strings.Contains(letters, word[:1]) && strings.Trim(word, letters+"0123456789:_-") == ""
}
