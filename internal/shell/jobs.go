package shell

import (
	"slices"
	"strings"
)

// job is what one command runs: a shell line, or else the words of another command.
type job struct {
	isLine bool
	line   string

	words       []Word
	assignments []Assignment
	// at is where the words start among those of the command that runs them, or 0 if they are not its last words.
	at int
	// isScript is true if the first word is a file of code, whatever its name.
	launched, isScript bool
	// movesAway is true if it runs in a folder that the line does not name.
	movesAway bool
}

// maxRepeats is how often an option such as -exec is followed in one command. After that, what runs is not known.
const maxRepeats = 16

// unknownJob stands for code that the line does not spell out.
func unknownJob(text string) job { return job{words: []Word{unknown(text)}} }

// jobs gives what the command runs besides itself.
func (r *reader) jobs() []job {
	jobs := slices.Concat(r.optionJobs(), r.operandJobs())
	if r.Does.Any(Interprets) && (r.usage.takes == shellScript || r.usage.takes == joinedLine) {
		jobs = append(jobs, r.inputJobs()...)
	}
	// git still has a program for each of its subcommands.
	if name, isGits := strings.CutPrefix(r.Name(), "git-"); isGits {
		if entry, _ := usageOf("git").subcommand(literal(name)); entry != nil {
			jobs = append(jobs, job{words: slices.Concat([]Word{literal("git"), literal(name)}, r.Args())})
		}
	}
	// An expansion among its own words could move the place where the command starts.
	inDoubt := r.open != nil && r.usage.takes.startsCommand() && r.usage.takes != launched && r.usage.takes != script
	if inDoubt || r.Does.Any(Hides) && r.usage.never == "" && !r.Does.Any(Interactive) {
		jobs = append(jobs, unknownJob(""))
	}
	// What is hidden is now a command of its own.
	if r.usage.never == "" {
		r.Does &^= Hides
	}
	return jobs
}

func (r *reader) optionJobs() []job {
	var jobs []job
	for _, option := range r.Options {
		if option.role == lineOption && len(jobs) < maxRepeats {
			jobs = append(jobs, lineJobs(slices.Insert(slices.Clone(r.Words[r.rest:]), 0, option.Value)...)...)
		}
	}
	return jobs
}

func (r *reader) operandJobs() []job {
	rest := r.Words[r.rest:]
	r.Operands = append(r.Operands, r.assigned...)
	switch takes := r.usage.takes; {
	case takes == expression:
		return findJobs(r.Args())
	case takes == wrappedWithInput:
		return []job{r.withInput(rest)}
	case r.launches != nil:
		return []job{*r.launches}
	case len(rest) == 0 || r.hasRole(lineOption):
		return nil
	case takes == wrapped:
		return []job{{words: rest, assignments: r.assignments(), at: r.rest}}
	case takes == launched:
		return r.launchedJobs(rest)
	case takes == joinedLine:
		for i, word := range rest {
			r.Operands = append(r.Operands, Operand{Word: word, At: r.rest + i})
		}
		return lineJobs(rest...)
	case takes == firstLine, takes == shellScript && r.Has("-c"):
		r.Operands = append(r.Operands, Operand{Word: rest[0], At: r.rest})
		return lineJobs(rest[0])
	}
	return r.scriptJobs(rest)
}

func (r *reader) assignments() []Assignment {
	var assignments []Assignment
	for _, operand := range r.assigned {
		name, _, _ := strings.Cut(operand.Prefix, "=")
		assignments = append(assignments, Assignment{Name: name, Value: operand.from(len(name) + 1)})
	}
	return assignments
}

// launchedJobs gives a second reading where the first word may be the value of an option.
func (r *reader) launchedJobs(rest []Word) []job {
	jobs := []job{{words: rest, at: r.rest, launched: true}}
	next := 1 + slices.IndexFunc(rest[1:], func(word Word) bool { return !strings.HasPrefix(word.Prefix, "-") })
	if r.inDoubt && next > 0 && rest[next].Literal {
		jobs = append(jobs, job{words: rest[next:], launched: true})
	}
	return jobs
}

// scriptJobs gives the file that an interpreter runs.
func (r *reader) scriptJobs(rest []Word) []job {
	file := rest[0]
	isShell := r.usage.takes == shellScript || r.styled(inShell)
	switch {
	case r.Does.Any(Interprets):
		return nil
	case isShell && (!file.Literal || readsInput(file)):
		return []job{unknownJob(file.Text)}
	case isShell:
		r.Operands = append(r.Operands, Operand{Word: file, Role: ShellScript, At: r.rest})
	}
	return []job{{words: rest, at: r.rest, launched: true, isScript: true}}
}

// readsInput reports whether a script's name may stand for text that comes from the line itself.
func readsInput(file Word) bool {
	return strings.Contains(file.Text, "dev/") || strings.Contains(file.Text, "proc/")
}

// lineJobs joins words into a line, as eval and ssh do. What is expanded into a line can be any code.
func lineJobs(words ...Word) []job {
	texts, known := Texts(words)
	line := strings.Join(texts, " ")
	if known {
		return []job{{isLine: true, line: line}}
	}
	return []job{{isLine: true, line: line}, unknownJob(line)}
}

// inputJobs reads a command's here-documents as lines.
func (r *reader) inputJobs() []job {
	var jobs []job
	for _, redirect := range r.Redirects {
		// The commands inside take the here-document over, and must not read it as their script again.
		if redirect.Kind == Feeds && !IsShell(r.Via) {
			jobs = append(jobs, lineJobs(redirect.Target)...)
		}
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

// withInput adds what xargs reads from its input: in place of a placeholder, or else at the end.
func (r *reader) withInput(words []Word) job {
	at := r.rest
	if len(words) == 0 {
		words, at = []Word{literal("echo")}, 0
	}
	placeholders := 0
	for _, option := range r.Options {
		if !option.Is("-I") && !option.Is("-i") && !option.Is("-J") {
			continue
		}
		placeholders++
		switch {
		case option.Value.Text != "" && !option.Value.Literal || placeholders > maxRepeats:
			return job{words: slices.Insert(slices.Clone(words), 0, unknown(option.Value.Text))}
		case option.Value.Text == "":
			words = withPlaceholder(words, "{}", "")
		default:
			words = withPlaceholder(words, option.Value.Text, "")
		}
	}
	// An option such as -n after -I turns the placeholder off again. BSD's -J appends if no word is the placeholder.
	if placeholders == 0 || len(r.Options) != placeholders || r.Has("-J") {
		words = append(slices.Clip(words), unknown(""))
	}
	return job{words: words, at: at}
}
