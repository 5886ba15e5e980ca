package rules_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/rules"
)

func parse(t testing.TB, file string) *rules.Set {
	t.Helper()
	set, err := rules.Parse("rules.toml", []byte(file))
	require.NoError(t, err)
	return set
}

func call(tool, arguments string) rules.Call {
	return rules.Call{Tool: tool, Arguments: json.RawMessage(arguments)}
}

func bash(line string) rules.Call {
	arguments, _ := json.Marshal(map[string]string{"command": line})
	return call("Bash", string(arguments))
}

// commandRule is a rule for Bash with the given commands.
func commandRule(then rules.Verdict, commands ...string) string {
	list, _ := json.Marshal(commands)
	return fmt.Sprintf("[[rule]]\ntool = 'Bash'\ncommand = %s\nthen = '%s'\n", list, then)
}

const allowEverything = "[[rule]]\ntool = '*'\nthen = 'allow'\n"

// expectLines judges each line of a text. ⏎ stands for a line break inside one.
func expectLines(t *testing.T, set *rules.Set, want rules.Verdict, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		line = strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n")
		ruling := set.Judge(bash(line))
		assert.Equal(t, want, ruling.Verdict, "%s\n%s", line, ruling.Why())
	}
}

func TestWithNoRulesEverythingIsAsked(t *testing.T) {
	var none *rules.Set
	assert.Equal(t, rules.Ruling{Verdict: rules.Ask, Reason: "no rule matches"}, none.Judge(bash("ls")))
	assert.Equal(t, rules.Ask, parse(t, "# nothing yet\n").Judge(bash("ls")).Verdict)
}

func TestDenyBeatsAskAndAskBeatsAllow(t *testing.T) {
	set := parse(t, allowEverything+`
[[rule]]
tool = "shop.*"
when = "args.cents > 100"
then = "ask"

[[rule]]
tool = "shop.refund"
when = "args.cents > 1000"
then = "ask"
tier = "senior"

[[rule]]
when = "(args.cents ?? 0) > 5000"
then = "deny"
reason = "Too much."
`)
	refund := func(cents int) rules.Ruling {
		return set.Judge(call("shop.refund", fmt.Sprintf(`{"cents":%d}`, cents)))
	}
	assert.Equal(t, rules.Ruling{Verdict: rules.Allow, Rule: "the rule at rules.toml:1"}, refund(100))
	assert.Equal(t, rules.Ruling{Verdict: rules.Ask, Rule: "the rule at rules.toml:5"}, refund(101))
	assert.Equal(t, rules.Ruling{Verdict: rules.Ask, Rule: "the rule at rules.toml:10", Tier: client.Senior}, refund(1001))
	denial := rules.Ruling{Verdict: rules.Deny, Rule: "the rule at rules.toml:16", Reason: "Too much."}
	assert.Equal(t, denial, refund(5001))
}

func TestPatternsAreExactToAllowAndLenientToDeny(t *testing.T) {
	set := parse(t, `
[[rule]]
tool = ["Read", "Gl?b"]
agent = "ci-*"
server = "files"
project = "web_shop"
then = "allow"
[[rule]]
tool = "drop*"
then = "deny"`)
	good := rules.Call{Tool: "Glob", Agent: "ci-7", Server: "files", Project: "Web Shop"}
	assert.Equal(t, rules.Allow, set.Judge(good).Verdict)
	for _, change := range []func(*rules.Call){
		func(c *rules.Call) { c.Tool = "read" },
		func(c *rules.Call) { c.Agent = "" },
		func(c *rules.Call) { c.Server = "files2" },
		func(c *rules.Call) { c.Project = "shop" },
	} {
		other := good
		change(&other)
		assert.Equal(t, rules.Ask, set.Judge(other).Verdict, other)
	}
	assert.Equal(t, rules.Deny, set.Judge(call(" DROP_table", "{}")).Verdict)
}

func TestWhatNoRuleAllows(t *testing.T) {
	set := parse(t, allowEverything)
	for why, call := range map[string]rules.Call{
		"question":           {},
		"--always-ask":       {Tool: "Read", AlwaysAsk: true},
		"not JSON":           call("Read", `{"a":`),
		`repeats the key "a`: call("Read", `{"list":[{"a":1,"\u0061":2}]}`),
		"destructive":        bash("git push --force"),
		"(writes to cred":    call("Write", `{"file_path":"a/../.env","content":"x"}`),
		"hidden text":        call("send", `{"to":["a\u202eb"]}`),
		"look-alike":         call("pay", `{"site":"pаypal.com"}`),
		"finding look":       call("reаd_file", `{}`),
		"deeply nested":      call("Read", strings.Repeat("[", 40)+strings.Repeat("]", 40)),
		"redirects":          call("run", `{"steps":[{"cmd":"ls > out"}]}`),
		"sets variables":     call("Bash", `{"command":"ls","env":{"LD_PRELOAD":"x"}}`),
		"recursive delete":   bash("@@ -1\nrm -rf x"),
	} {
		ruling := set.Judge(call)
		assert.Equal(t, rules.Ask, ruling.Verdict, why)
		assert.Contains(t, ruling.Reason, why)
	}
	patch := call("apply_patch", `{"command":"*** Begin Patch\n*** Add File: a\n+if (a > b) {\n*** End Patch"}`)
	assert.Equal(t, rules.Allow, set.Judge(patch).Verdict)
}

func TestARuleMayNameAFindingForItsOwnCommands(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "rm -rf build")+"findings = ['destructive']\n"+
		commandRule(rules.Allow, "git push"))
	expectLines(t, set, rules.Allow, "rm -rf build\ngit push")
	expectLines(t, set, rules.Ask, "rm -rf build; git push --force\nrm -rf build \u200b\nrm -rf src")
}

func standingFor(command string) rules.Standing {
	scope := client.StandingScope{Tool: "Bash", Cover: client.Cover{Commands: []string{command}}}
	return rules.Standing{ID: "s1", Name: "Ada's", StandingScope: scope}
}

func TestABrokenSetKeepsItsDenialsAndAllowsNothing(t *testing.T) {
	broken := rules.Broken(parse(t, commandRule(rules.Allow, "ls")+commandRule(rules.Deny, "rm")))
	expectLines(t, broken, rules.Deny, "rm x")
	expectLines(t, broken, rules.Ask, "ls")
	var none *rules.Set
	standing := standingFor("ls")
	assert.Equal(t, rules.Ask, rules.Broken(none).Judge(bash("ls"), standing).Verdict)
}

func TestAMistakeIsRefusedWithItsLineAndCause(t *testing.T) {
	const start = "# mine\r\n[[rule]]\r\ntool = 'Bash'\r\n"
	for file, want := range map[string]string{
		start:                                                 "2: this rule has no then",
		start + "[[rule]]\nthen = 'ask'":                      "2: this rule has no then",
		start + "then = 'alow'":                               `4: then cannot be "alow": write "allow", "ask" or "deny"`,
		start + "then = allow":                                "Put text in quotes",
		start + "then = “allow”":                              "straight quotes",
		start + "then = 'ask'\nwhen = \"a\n":                  "5: this is not TOML",
		start + "then = 'ask'\n\nwhen =":                      "6: this is not TOML",
		start + "commands = ['ls']":                           `4: unknown key "commands"`,
		start + "when.x = 1":                                  `4: unknown key "when.x"`,
		start + "tool = 'Read'":                               `4: this rule already has "tool"`,
		"[[rule]]\ntool = 'Edit|Write'":                       "is several names",
		"[[rule]]\ntool = ['a', 'b, c']":                      "is several names",
		"[[rule]]\ntool = 'Bash(git push:*)'":                 "put the rest in command",
		start + "command = []":                                "4: command is empty",
		start + "command = [\n'ls',\n' ',\n]":                 "6: command is empty",
		start + "command = ['ls', 1]":                         "4: command must be a text",
		start + "command = 'git *'":                           "holds a pattern",
		start + "command = 'git push –force'":                 "holds a long dash",
		start + "command = 'ls | wc'":                         "is not the start of one command",
		start + "command = 'A=1 ls'":                          "starts with a variable",
		start + "agent = 'a\u200b'":                           "4: agent holds a hidden character",
		start + "then = 'ask'\nwhen = 'args.a >'":             "5: when has a mistake",
		start + "then = 'ask'\nwhen = 'cents > 1'":            "write args.cents",
		start + "then = 'ask'\nwhen = 'args.a + 1'":           "not true or false",
		start + "then = 'ask'\nwhen = 'now() > 1'":            "no function now",
		start + "then = 'ask'\nwhen = 'args.a matches \"(\"'": "missing closing )",
		start + "then = 'ask'\nwhen = 'args.a > 1e300'":       "past exact range",
		start + "then = 'ask'\ntier = 'boss'":                 `5: tier cannot be "boss"`,
		start + "then = 'allow'\ntier = 'senior'":             "2: this rule has a tier",
		start + "then = 'allow'\nfindings = 'x'":              `5: findings cannot be "x"`,
		"[rule]\nthen = 'ask'":                                "1: the only heading is [[rule]]",
		"\n[[rules]]":                                         "2: the only heading is [[rule]]",
		"tool = 'Bash'":                                       `1: "tool" comes before the first [[rule]]`,
		"[[rule]]\nthen = 'allow'":                            "1: this rule would allow every call",
	} {
		_, err := rules.Parse("rules.toml", []byte(file))
		if assert.ErrorContains(t, err, want, file) {
			assert.Regexp(t, `^rules\.toml:\d+: `, err.Error())
		}
	}
}

func TestAStandingApprovalIsJudgedAsARuleIs(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "ls")+commandRule(rules.Ask, "go test ./slow"))
	tests := standingFor("go test")
	want := rules.Ruling{Verdict: rules.Allow, Rule: "the rule at rules.toml:1 and Ada's", Standing: []string{"s1"}}
	assert.Equal(t, want, set.Judge(bash("ls && go test ./..."), tests))
	assert.Empty(t, set.Judge(bash("ls"), tests).Standing)
	for _, line := range []string{"go test; rm x", "go test > out", "go test -exec x", "go test ./slow", "go vet"} {
		assert.Equal(t, rules.Ask, set.Judge(bash(line), tests).Verdict, line)
	}

	exact := rules.Standing{Identity: call("pay*", `{"a":1,"b":2}`).Identity()}
	exact.Tool = "pay*"
	assert.Equal(t, rules.Allow, set.Judge(call("pay*", `{"b":2, "a":1}`), exact).Verdict)
	assert.Equal(t, rules.Ask, set.Judge(call("pay*", `{"a":1,"b":3}`), exact).Verdict)
	assert.Equal(t, rules.Ask, set.Judge(call("payout", `{"a":1,"b":2}`), exact).Verdict)
}

func FuzzParseAndJudge(f *testing.F) {
	f.Add(allowEverything+"when = 'all(args.a, # in 1..3) or args.path startsWith \"./a\"'", `{"a":[1],"path":"b"}`)
	f.Add(commandRule(rules.Allow, "sed", "find", "awk", "git")+commandRule(rules.Deny, "rm -rf /"),
		`{"command":"sed 's/[[:a:]]/b/' | find . -exec awk -F: 1 {} + ; git -C a log"}`)
	f.Fuzz(func(t *testing.T, file, arguments string) {
		set, err := rules.Parse("rules.toml", []byte(file))
		if err != nil {
			require.Regexp(t, `^rules\.toml:\d+: `, err.Error())
			return
		}
		require.NotEqual(t, rules.Allow, rules.Broken(set).Judge(call("Bash", arguments)).Verdict)
		set.Offers(call("Bash", arguments))
	})
}
