package shell

import (
	"slices"
	"strings"
)

// job is what one command runs: a script for a shell, or else the words of another command.
type job struct {
	isScript    bool
	script      string
	words       []Word
	assignments []string
}

// maxRepeats is how often an option such as -exec is followed in one command. After that, what runs is not known.
const maxRepeats = 16

// unknownJob stands for code that the line does not spell out.
func unknownJob(text string) job { return job{words: []Word{unknown(text)}} }

// runBy gives what a command would run besides itself.
func runBy(command Command) []job {
	args := command.Args()
	switch name := command.Name(); name {
	case "find", "gfind":
		return findJobs(args)
	case "eval":
		return scriptJobs(args...)
	case "trap":
		if len(args) > 0 && args[0].Text == "--" {
			args = args[1:]
		}
		return scriptJobs(args[:min(len(args), 1)]...)
	case "su", "runuser", "script":
		return optionScript(args)
	case "docker", "podman", "kubectl", "oc":
		return containerJobs(args)
	default:
		if IsShell(name) {
			return shellJobs(command)
		}
		if grammar, ok := wrapperGrammar(name); ok {
			return wrappedJobs(command, grammar)
		}
	}
	return nil
}

// IsShell reports whether a program reads shell scripts.
func IsShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "ash", "csh", "tcsh", "fish"}, name)
}

// scriptJobs joins words into a script, as eval and ssh do. What is expanded into a script can be any code.
func scriptJobs(words ...Word) []job {
	texts := make([]string, len(words))
	known := true
	for i, word := range words {
		texts[i] = word.Text
		known = known && word.Literal
	}
	script := strings.Join(texts, " ")
	if known {
		return []job{{isScript: true, script: script}}
	}
	return []job{{isScript: true, script: script}, unknownJob(script)}
}

// shellJobs finds a shell's script after -c, or on its input. A script in a file is not known.
func shellJobs(command Command) []job {
	options := readOptions(command.Args(), grammar{valued: "oO", longValued: "rcfile init-file", plus: true})
	switch {
	case options.has('c') && len(options.rest) > 0:
		return options.doubt(scriptJobs(options.rest[0]))
	case len(options.rest) > 0 && !options.has('s'):
		return []job{unknownJob(options.rest[0].Text)}
	}
	return append(inputJobs(command), unknownJob(""))
}

// inputJobs reads a command's here-documents as scripts.
func inputJobs(command Command) []job {
	var jobs []job
	for _, redirect := range command.Redirects {
		// The commands inside take the here-document over, and must not read it as their script again.
		if redirect.Kind == Feeds && !IsShell(command.Via) {
			jobs = append(jobs, scriptJobs(redirect.Target)...)
		}
	}
	return jobs
}

// optionScript finds the script after a -c that may stand anywhere.
func optionScript(args []Word) []job {
	for i, arg := range args {
		isShort := strings.HasPrefix(arg.Text, "-") && strings.HasSuffix(arg.Text, "c") && arg.Text[1] != '-'
		if (isShort || arg.Text == "--command") && i+1 < len(args) {
			return scriptJobs(args[i+1])
		}
	}
	return []job{unknownJob("")}
}

func findJobs(args []Word) []job {
	var jobs []job
	for i := 0; i < len(args); i++ {
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i].Text) {
			continue
		}
		if len(jobs) == maxRepeats {
			return append(jobs, unknownJob(""))
		}
		start := i + 1
		for i = start; i < len(args); i++ {
			if args[i].Text == ";" || args[i].Text == "+" && args[i-1].Text == "{}" {
				break
			}
		}
		// What find puts in starts with the folder that it searches, and so never with a dash.
		// BSD's -execdir puts in the bare name.
		prefix := "{}"
		if strings.HasSuffix(args[start-1].Text, "dir") {
			prefix = ""
		}
		words := withPlaceholder(args[start:i], "{}", prefix)
		if i < len(args) && args[i].Text == "+" {
			words[len(words)-1].Several = true
		}
		jobs = append(jobs, job{words: words})
		// "-exec" may itself be the value of a test, as in -name -exec, so the words after it are read again.
		i = start - 1
	}
	return jobs
}

// withPlaceholder marks the words in which a wrapper replaces something.
func withPlaceholder(words []Word, placeholder, prefix string) []Word {
	marked := slices.Clone(words)
	for i, word := range marked {
		if !strings.Contains(word.Text, placeholder) {
			continue
		}
		marked[i].Literal, marked[i].Suffix = false, ""
		if before, _, found := strings.Cut(word.Prefix, placeholder); found {
			marked[i].Prefix = before + prefix
		}
	}
	return marked
}

// containerJobs finds the command of `kubectl exec POD -- COMMAND` and `docker exec NAME COMMAND`.
func containerJobs(args []Word) []job {
	exec := slices.IndexFunc(args, func(arg Word) bool { return arg.Text == "exec" })
	if exec < 0 {
		return nil
	}
	args = args[exec+1:]
	if dashes := slices.IndexFunc(args, func(arg Word) bool { return arg.Text == "--" }); dashes >= 0 {
		return []job{{words: args[dashes+1:]}}
	}
	options := readOptions(args, grammar{valued: "cenuw", longValued: "env env-file user workdir", operands: 1})
	return options.doubt([]job{{words: options.rest}})
}

// wrappedJobs finds the command that follows a wrapper's own options.
func wrappedJobs(command Command, grammar grammar) []job {
	options := readOptions(command.Args(), grammar)
	words := options.rest
	switch command.Name() {
	case "command":
		if options.has('v') || options.has('V') {
			return options.doubt(nil)
		}
	case "env":
		if split, ok := options.value('S', "split-string"); ok {
			return append(scriptJobs(slices.Insert(slices.Clone(words), 0, split)...), unknownJob(split.Text))
		}
	case "xargs":
		words = xargsWords(options)
	case "flock":
		if len(words) > 1 && (words[0].Text == "-c" || words[0].Text == "--command") {
			return options.doubt(scriptJobs(words[1]))
		}
	case "watch":
		return options.doubt(scriptJobs(words...))
	case "ssh":
		// Its options may also follow the host, and some of them run a program here.
		words = readOptions(words, sshOptions).rest
		return slices.Concat(scriptJobs(words...), inputJobs(command), []job{unknownJob("")})
	case "parallel":
		// It has too many options to be sure where they end.
		return append(scriptJobs(words...), unknownJob(""))
	}
	if len(words) == 0 {
		return options.doubt(nil)
	}
	return options.doubt([]job{{words: words, assignments: options.assignments}})
}

// xargsWords adds what xargs reads from its input: in place of a placeholder, or else at the end.
func xargsWords(options options) []Word {
	words := options.rest
	if len(words) == 0 {
		words = []Word{literal("echo")}
	}
	placeholders := 0
	for _, option := range options.found {
		if !option.isLong("replace") && !strings.ContainsRune("IiJ", rune(option.short)) {
			continue
		}
		placeholders++
		switch {
		case !option.value.Literal || placeholders > maxRepeats:
			return slices.Insert(slices.Clone(words), 0, unknown(option.value.Text))
		case option.value.Text == "":
			words = withPlaceholder(words, "{}", "")
		default:
			words = withPlaceholder(words, option.value.Text, "")
		}
	}
	// An option such as -n after -I turns the placeholder off again. BSD's -J appends if no word is the placeholder.
	if placeholders > 0 && len(options.found) == placeholders && !options.has('J') {
		return words
	}
	return append(slices.Clip(words), unknown(""))
}
