package rules

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/secret"
	"signoff/internal/shell"
)

// ManyTimes is how often something must have been approved before a rule for it is suggested.
const ManyTimes = 5

// Suggestion is a rule that allows.
type Suggestion struct {
	// Rule is a whole [[rule]], ready for a file.
	Rule      string
	Approvals int
	// Open names the arguments that the rule lets have any value.
	Open []string
}

// habit is something that was approved again and again: a tool, a prefix, or one whole line.
// What was approved in one repository says nothing of another, nor what stayed in a sandbox of what leaves it.
type habit struct {
	tool, prefix, line string
	repo               string
	outsideSandbox     bool
}

type evidence struct {
	approvals int
	example   Call
	// arguments is kept for a tool that has no command.
	arguments argumentRanges
}

// Suggest gives narrow rules for what was approved many times and never refused, most approved first.
// It leaves out what the set already decides, what no rule could allow, and a rule that would hold a secret.
func (s *Set) Suggest(approved, refused iter.Seq[Call]) []Suggestion {
	if s == nil {
		s = &Set{}
	}
	habits := map[habit]*evidence{}
	for call := range approved {
		for _, h := range s.habitsOf(call) {
			h.repo = call.Place.Repo
			h.outsideSandbox = newJudgedCall(call).OutsideSandbox
			if habits[h] == nil {
				habits[h] = &evidence{example: call}
			}
			habits[h].approvals++
			if h.prefix == "" {
				habits[h].arguments.add(newJudgedCall(call).arguments)
			}
		}
	}
	maps.DeleteFunc(habits, func(_ habit, e *evidence) bool { return e.approvals < ManyTimes })
	for call := range refused {
		judged := newJudgedCall(call)
		maps.DeleteFunc(habits, func(h habit, _ *evidence) bool { return h.showsIn(judged) })
	}

	var suggestions []Suggestion
	for h, e := range habits {
		if suggestion, ok := h.suggestion(e); ok {
			suggestions = append(suggestions, suggestion)
		}
	}
	slices.SortFunc(suggestions, func(a, b Suggestion) int {
		return cmp.Or(b.Approvals-a.Approvals, cmp.Compare(a.Rule, b.Rule))
	})
	return suggestions
}

func (s *Set) habitsOf(call Call) []habit {
	offers, _ := s.Offers(call)
	if len(offers) == 0 || s.Judge(call).Verdict == Allow {
		return nil
	}
	judged := newJudgedCall(call)
	commands := judged.shell().commands
	if len(commands) == 0 {
		return []habit{{tool: call.Tool}}
	}
	var habits []habit
	candidates, _ := s.candidates(judged, nil)
	for _, text := range offers[len(offers)-1].Commands {
		start, _ := parsePrefix(text) // an offer's commands have been judged, and so parse
		isAllowed := slices.ContainsFunc(candidates, func(r *rule) bool {
			reaches := r.outsideSandbox || !judged.OutsideSandbox
			return reaches && len(r.commands) > 0 && r.covers(literalCommand(start), judged.shell())
		})
		if !isAllowed {
			habits = append(habits, habit{tool: call.Tool, prefix: text})
		}
	}
	// A command with no safe prefix can still be allowed word for word.
	line, words := judged.arguments.Get("command"), commands[0].literalWords()
	if len(offers) == 1 && len(commands) == 1 && line.Type == jsonvalue.String && judged.shell().beyond == "" &&
		len(words) == len(commands[0].Words) && !commands[0].isOpenEnded(judged.shell().site) {
		habits = append(habits, habit{tool: call.Tool, prefix: words.String(), line: line.Text})
	}
	return habits
}

func literalCommand(words prefix) command {
	return command{shell.ParseArgv(words).Commands[0]}
}

// showsIn reports whether a refusal of the call speaks against the habit.
func (h habit) showsIn(call *judgedCall) bool {
	if h.prefix == "" {
		return h.tool == call.Tool
	}
	start, _ := parsePrefix(h.prefix) // it was written from words
	likeness, _ := closest([]prefix{start}, call.shell())
	return likeness == alike
}

func (h habit) suggestion(e *evidence) (Suggestion, bool) {
	if secret.Find(h.prefix) != nil || secret.Find(h.line) != nil {
		return Suggestion{}, false
	}
	suggestion := Suggestion{Approvals: e.approvals}
	var when string
	switch {
	case h.line != "":
		when = "args.command == " + strconv.Quote(h.line)
	case h.prefix == "":
		var narrow bool
		when, suggestion.Open, narrow = e.arguments.condition(h.tool)
		if !narrow {
			return Suggestion{}, false
		}
	}

	asPattern := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`).Replace
	suggestion.Rule = fmt.Sprintf("[[rule]]\ntool = %s\n", tomlText(asPattern(h.tool)))
	if h.repo != "" {
		suggestion.Rule += fmt.Sprintf("repo = %s\n", tomlText(asPattern(h.repo)))
	}
	if h.prefix != "" {
		suggestion.Rule += fmt.Sprintf("command = [%s]\n", tomlText(h.prefix))
	}
	if when != "" {
		suggestion.Rule += fmt.Sprintf("when = %s\n", tomlText(when))
	}
	if h.outsideSandbox {
		suggestion.Rule += "outside_sandbox = true\n"
	}
	suggestion.Rule += "then = \"allow\"\n"

	// One rule with a mistake would break the whole file. A prefix may need others to allow its example.
	set, err := Parse("", []byte(suggestion.Rule))
	return suggestion, err == nil && (when == "" || set.Judge(e.example).Verdict == Allow)
}

// tomlText quotes a text in the way that needs the fewest escapes.
func tomlText(text string) string {
	if strings.ContainsAny(text, `"\`) && !strings.ContainsAny(text, "'\r\n") {
		return "'" + text + "'"
	}
	quoted, _ := jsonvalue.Encode(text) // a string always encodes, and JSON's escapes are TOML's too
	return string(quoted)
}
