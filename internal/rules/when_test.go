package rules_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/internal/rules"
)

type outcome string

const (
	holds    outcome = "holds"
	fails    outcome = "fails"
	unjudged outcome = "cannot be judged"
)

// judgeCall tries a condition both ways. One that cannot be judged neither allows nor lifts a denial.
func judgeCall(t *testing.T, when string, call rules.Call) outcome {
	t.Helper()
	rule := func(then rules.Verdict) string {
		return fmt.Sprintf("[[rule]]\nwhen = '%s'\nthen = '%s'\n", when, then)
	}
	allows := parse(t, rule(rules.Allow)).Judge(call).Verdict == rules.Allow
	denies := parse(t, allowEverything+rule(rules.Deny)).Judge(call).Verdict == rules.Deny
	switch {
	case allows:
		assert.True(t, denies, when)
		return holds
	case denies:
		return unjudged
	}
	return fails
}

func TestConditions(t *testing.T) {
	for _, example := range []struct {
		when, arguments string
		want            outcome
	}{
		{`args.n <= 100`, `{"n":100}`, holds},
		{`args.n <= 100`, `{"n":1.0e2}`, holds},
		{`args.n <= 100`, `{"n":100.01}`, fails},
		{`args.n <= 100`, `{}`, unjudged},
		{`args.n <= 100`, `[]`, unjudged},
		{`args.n <= 100`, `{"n":"5"}`, unjudged},
		{`args.n <= 100`, `{"n":null}`, unjudged},
		{`args.n <= 100`, `{"n":500,"n":5}`, unjudged},
		{`args.n > 100`, `{"n":500,"n":5}`, unjudged},
		{`args.n <= 100`, `{"n":5,"N":500}`, unjudged},
		{`args.n <= 100`, `{"n":100.000000000000000001}`, unjudged},
		{`args.n <= 100`, `{"n":-9007199254740993}`, unjudged},
		{`args.n <= 100`, `{"n":1e-999999999}`, unjudged},
		{`args.n <= 100`, `{"n":1e400}`, unjudged},
		{`args.n != 5`, `{"n":"5"}`, unjudged},
		{`not (args.n > 100)`, `{}`, unjudged},
		{`args.force != true`, `{}`, unjudged},
		{`args?.force != true`, `{}`, unjudged},
		{`args.force`, `{"force":"yes"}`, unjudged},
		{`!(args.force ?? false)`, `{}`, holds},
		{`!(args.force ?? false)`, `{"Force":true}`, unjudged},
		{`"n" in args and args.n > 1`, `{}`, fails},
		{`tool == "pay" || args.n > 1`, `{}`, holds},
		{`args.n == nil`, `{"n":null}`, holds},
		{`args.a + args.b == 0.3`, `{"a":0.1,"b":0.2}`, holds},
		{`args.a * args.a > 0`, `{"a":4294967296}`, unjudged},
		{`1 / args.a > 0`, `{"a":0}`, unjudged},
		{`-5 < args.a < 5 and args.a % 2 == 1 and abs(args.a) in 1..3`, `{"a":3}`, holds},
		{`args.to not in ["a", "b"]`, `{"to":"c"}`, holds},
		{`args.to not in ["a", "b"]`, `{"to":["a"]}`, unjudged},
		{`args.to == ["a"]`, `{"to":["a"]}`, holds},
		{`all(args.to, lower(#) endsWith "@a.com")`, `{"to":["X@A.com","y@a.com"]}`, holds},
		{`any(args.to, # == "a")`, `{"to":["a",1]}`, unjudged},
		{`sum(args.lines, .n) == 3 and args.lines[-1]["n"] == 2`, `{"lines":[{"n":1},{"n":2}]}`, holds},
		{`len(filter(args.a, # > 1)) == count(args.a, # > 1) ? one(args.a, # == 1) : false`, `{"a":[1,2]}`, holds},
		{`args.id matches "^a\\d+$" and split(args.id, "a")[1] == "12"`, `{"id":"a12"}`, holds},
		{`none(keys(args), # == "cc")`, `{"to":1}`, holds},

		{`args.file_path startsWith "/app/"`, `{"file_path":"/app/a/../b"}`, holds},
		{`args.file_path startsWith "/app/"`, `{"file_path":"//tmp/../app"}`, holds},
		{`args.file_path startsWith "/app/"`, `{"file_path":"/app/../etc/x"}`, fails},
		{`args.file_path startsWith "/app/"`, `{"file_path":"/apple"}`, fails},
		{`args.file_path startsWith "/app/"`, `{"file_path":"../app/x"}`, unjudged},
		{`args.file_path startsWith "/app/"`, `{"file_path":"~/x"}`, unjudged},
		{`args.path startsWith "src/"`, `{"path":"~/../src/x"}`, unjudged},
		{`args.path startsWith "./src/"`, `{"path":"src/a"}`, holds},
		{`args.path startsWith "./"`, `{"path":"a/../../b"}`, unjudged},
		{`args.path startsWith "../lib/"`, `{"path":"../lib/a"}`, holds},
		{`args.path == "./a/"`, `{"path":"b/../a"}`, holds},
		{`args.path matches "^src/"`, `{"path":"src/../x"}`, fails},
		{`args.path contains "/.git/"`, `{"path":"./.git/x"}`, holds},
		{`args.path contains ".."`, `{"path":"/a/../b"}`, holds},
		{`all(args.paths, # startsWith "/app/")`, `{"paths":["/app/a","/app/../b"]}`, fails},
		{`args.target startsWith "/app/"`, `{"target":"/app/../etc"}`, unjudged},
		{`args.target == "/etc"`, `{"target":"/etc/"}`, unjudged},
		{`args.url startsWith "https://a.com"`, `{"url":"https://a.com/docs/"}`, holds},
		{`args.url startsWith "https://a.com/docs/"`, `{"url":"https://a.com/docs/../admin"}`, unjudged},
		{`args.command == "./test.sh"`, `{"command":"./a;x/../test.sh"}`, unjudged},
		{`args.command == "./test.sh"`, `{"command":"./test.sh"}`, holds},
	} {
		got := judgeCall(t, example.when, call("pay", example.arguments))
		assert.Equal(t, example.want, got, "%s on %s", example.when, example.arguments)
	}
}

func TestAConditionThatCannotBeJudgedKeepsItsTierAndSaysWhy(t *testing.T) {
	set := parse(t, allowEverything+"[[rule]]\nwhen = 'args.cents > 100'\nthen = 'ask'\ntier = 'senior'")
	assert.Equal(t,
		"the rule at rules.toml:4 (senior tier): its condition cannot be judged: args.cents is a text, not a number",
		set.Judge(call("pay", `{"cents":"500"}`)).Why())
}
