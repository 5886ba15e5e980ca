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
		judged := newJudgedCall(call)
		for _, h := range s.habitsOf(judged) {
			h.repo, h.outsideSandbox = call.Place.Repo, judged.OutsideSandbox
			if habits[h] == nil {
				habits[h] = &evidence{example: call}
			}
			habits[h].approvals++
			if h.prefix == "" {
				habits[h].arguments.add(judged.arguments)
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

func (s *Set) habitsOf(call *judgedCall) []habit {
	offers, _ := s.offers(call)
	if len(offers) == 0 || s.strictest(call).Verdict == Allow {
		return nil
	}
	line := call.shell()
	if len(line.commands) == 0 {
		return []habit{{tool: call.Tool}}
	}
	var habits []habit
	candidates, _ := s.candidates(call, nil)
	for _, text := range offers[len(offers)-1].Commands {
		start, _ := parsePrefix(text) // an offer's commands have been judged, and so parse
		isAllowed := slices.ContainsFunc(candidates, func(r *rule) bool {
			reaches := r.outsideSandbox || !call.OutsideSandbox
			return reaches && len(r.commands) > 0 && r.covers(command{shell.ParseArgv(start).Commands[0]}, line)
		})
		if !isAllowed {
			habits = append(habits, habit{tool: call.Tool, prefix: text})
		}
	}
	// A command with no safe prefix can still be allowed word for word.
	written, only := call.arguments.Get("command"), line.commands[0]
	words, areLiteral := shell.Texts(only.Words)
	if len(offers) == 1 && len(line.commands) == 1 && written.Type == jsonvalue.String && line.beyond == "" &&
		areLiteral && !only.isOpenEnded(line.site) {
		habits = append(habits, habit{tool: call.Tool, prefix: shell.Join(words), line: written.Text})
	}
	return habits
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
