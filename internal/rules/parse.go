package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"signoff/client"
	"signoff/internal/rules/condition"
)

// MaxFileBytes is the size of the largest rules file.
const MaxFileBytes = 4 << 20

const ruleKeys = "tool, agent, server, project, repo, command, exactly, edits, reads, site, when, then, " +
	"tier, reason, findings and outside_sandbox"

// Parse reads a rules file. name is what rulings and errors call it. An error reads "rules.toml:12: cause".
func Parse(name string, text []byte) (*Set, error) {
	set, err := Skim(name, text)
	if err := cmp.Or(err, set.Check()); err != nil {
		return nil, err
	}
	return set, nil
}

// Skim is Parse in half the time, without the search for mistakes in conditions.
// Unless the text has been found good before, Check must follow.
func Skim(name string, text []byte) (*Set, error) {
	r := fileReader{set: &Set{file: name}, text: text, line: 1}
	if err := r.read(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, r.line, err)
	}
	return r.set, nil
}

// Check finds a mistake in the conditions of a set that was skimmed.
func (s *Set) Check() error {
	if s == nil {
		return nil
	}
	for _, r := range slices.Concat(s.strict, s.allowing) {
		if err := r.when.Mistake(); err != nil {
			return fmt.Errorf("%s:%d: when has a mistake: %w", s.file, r.whenLine, err)
		}
	}
	return nil
}

// fileReader uses go-toml's parser and not its decoder, which keeps no line numbers.
type fileReader struct {
	parser unstable.Parser
	set    *Set
	text   []byte
	// line is that of the text at offset.
	line, offset int
	// rule is being read, and keys is what it has so far.
	rule *rule
	keys []string
	// lastUsed is where the last name of use is.
	lastUsed  unstable.Range
	useIsList bool
}

func (r *fileReader) read() error {
	r.parser.Reset(r.text)
	for r.parser.NextExpression() {
		if err := r.expression(r.parser.Expression()); err != nil {
			return err
		}
	}
	if mistake, ok := errors.AsType[*unstable.ParserError](r.parser.Error()); ok {
		// The highlight is a part of the text, so its capacity says where it starts.
		r.moveTo(min(cap(r.text)-cap(mistake.Highlight), len(r.text)))
		return fmt.Errorf("this is not TOML: %s%s", mistake.Message, r.hint())
	}
	if err := r.parser.Error(); err != nil {
		return err
	}
	return r.finishRule()
}

func (r *fileReader) moveTo(offset int) {
	if offset > r.offset {
		r.line += bytes.Count(r.text[r.offset:offset], []byte("\n"))
		r.offset = offset
	}
}

// hint names the usual causes of a line that is not TOML.
func (r *fileReader) hint() string {
	line, _, _ := strings.Cut(string(r.text[bytes.LastIndexByte(r.text[:r.offset], '\n')+1:]), "\n")
	_, value, isPair := strings.Cut(line, "=")
	switch {
	case strings.ContainsAny(line, "“”‘’"):
		return `. Write straight quotes (")`
	case strings.Contains(line, "\u00a0"):
		return ". The line holds a no-break space"
	case isPair && !strings.ContainsAny(value, `"'[`):
		return ". Put text in quotes"
	case strings.Contains(value, `\`) || strings.Count(value, `"`) > 2 && !strings.Contains(value, "["):
		return `. Put text that holds \ or " in single quotes`
	}
	return ""
}

func (r *fileReader) expression(node *unstable.Node) error {
	var key string
	start := -1
	for parts := node.Key(); parts.Next(); {
		if start < 0 {
			key, start = string(parts.Node().Data), int(parts.Node().Raw.Offset)
		} else {
			key += "." + string(parts.Node().Data)
		}
	}
	if node.Kind == unstable.KeyValue {
		r.moveTo(start)
		return r.pair(key, node.Value())
	}
	if err := r.finishRule(); err != nil {
		return err
	}
	r.moveTo(start)
	if node.Kind != unstable.ArrayTable || key != "rule" {
		return errors.New("the only heading is [[rule]], with two brackets")
	}
	r.rule, r.keys = &rule{line: r.line}, r.keys[:0]
	return nil
}

func (r *fileReader) pair(key string, value *unstable.Node) error {
	switch {
	case key == "use":
		return r.use(value)
	case r.rule == nil:
		return fmt.Errorf("%q comes before the first [[rule]]", key)
	case slices.Contains(r.keys, key):
		return fmt.Errorf("this rule already has %q: start another with [[rule]]", key)
	}
	r.keys = append(r.keys, key)

	var err error
	switch key {
	case "tool":
		r.rule.tools, err = toolPatterns(value)
	case "agent":
		r.rule.agents, err = each(value, text)
	case "server":
		r.rule.servers, err = each(value, text)
	case "project":
		r.rule.projects, err = each(value, text)
		for i, project := range r.rule.projects {
			r.rule.projects[i] = client.ProjectSlug(project)
		}
	case "repo":
		r.rule.repos, err = each(value, repoPattern)
	case "outside_sandbox":
		r.rule.outsideSandbox, err = truth(value)
	case "command":
		r.rule.commands, err = each(value, r.command)
	case "exactly":
		r.rule.exactly, err = each(value, r.command)
	case "edits":
		r.rule.edits, err = onlyTrue(value)
	case "reads":
		r.rule.reads, err = folderPath(value)
	case "site":
		r.rule.site, err = siteName(value)
	case "when":
		r.rule.when, r.rule.whenLine = &condition.Condition{}, r.line
		r.rule.when.Source, err = text(value)
	case "then":
		r.rule.then, err = oneOf(value, []Verdict{Allow, Ask, Deny})
	case "tier":
		r.rule.tier, err = oneOf(value, client.Roles)
	case "reason":
		r.rule.reason, err = text(value)
	case "findings":
		r.rule.findings, err = each(value, findingWord)
	default:
		return fmt.Errorf("unknown key %q: a rule has %s", key, ruleKeys)
	}
	if err != nil {
		return fmt.Errorf("%s %w", key, err)
	}
	return nil
}

// finishRule checks the keys of a rule against each other, and adds it to the set.
func (r *fileReader) finishRule() error {
	if r.rule == nil {
		return nil
	}
	if err := r.rule.check(); err != nil {
		r.line = r.rule.line
		return err
	}
	if r.rule.then == Allow {
		r.set.allowing = append(r.set.allowing, r.rule)
	} else {
		r.set.strict = append(r.set.strict, r.rule)
	}
	return nil
}

func (r *rule) check() error {
	narrowed := len(r.tools)+len(r.agents)+len(r.servers)+len(r.projects)+len(r.repos) > 0 || r.when != nil ||
		r.listsCommands() || r.isForOwnTools()
	switch {
	case r.then == "":
		return errors.New(`this rule has no then: add then = "allow", "ask" or "deny"`)
	case r.tier != "" && r.then != Ask:
		return errors.New(`this rule has a tier, which only goes with then = "ask"`)
	case len(r.findings) > 0 && r.then != Allow:
		return errors.New(`this rule has findings, which only go with then = "allow"`)
	case r.outsideSandbox && r.then != Allow:
		return errors.New(`this rule has outside_sandbox, which only goes with then = "allow"`)
	case (len(r.exactly) > 0 || r.isForOwnTools()) && r.then != Allow:
		return errors.New(`exactly, edits, reads and site only go with then = "allow": use command or when`)
	case r.then == Allow && !narrowed:
		return errors.New(`this rule would allow every call: name a tool, or write tool = "*" if you mean that`)
	}
	return nil
}

func (r *fileReader) command(value *unstable.Node) (prefix, error) {
	r.moveTo(int(value.Raw.Offset))
	written, err := text(value)
	if err != nil {
		return nil, err
	}
	command, err := parsePrefix(written)
	if err != nil {
		return nil, fmt.Errorf("%q %w", written, err)
	}
	return command, nil
}

// onlyTrue refuses false, which reads like a ban and would leave a rule that allows every tool.
func onlyTrue(value *unstable.Node) (bool, error) {
	isTrue, err := truth(value)
	if err == nil && !isTrue {
		return false, errors.New(`can only be true: remove the rule, or write one with then = "ask"`)
	}
	return isTrue, err
}

func folderPath(value *unstable.Node) (string, error) {
	folder, err := text(value)
	if err == nil && !strings.HasPrefix(folder, "/") && !strings.HasPrefix(folder, "~/") {
		return "", fmt.Errorf(`%q is not a whole path: write one such as "~/notes"`, folder)
	}
	return folder, err
}

func siteName(value *unstable.Node) (string, error) {
	name, err := text(value)
	if strings.ContainsAny(name, "/*@ ") {
		return "", fmt.Errorf(`%q is more than a site's name: write one such as "go.dev"`, name)
	}
	return name, err
}
