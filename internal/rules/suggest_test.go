package rules_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/lists"
	"signoff/internal/rules"
)

// often makes enough calls for a suggestion. In each, N stands for its number.
func often(example rules.Call) []rules.Call {
	var calls []rules.Call
	for n := range rules.ManyTimes {
		calls = append(calls, call(example.Tool, strings.ReplaceAll(string(example.Arguments), "N", strconv.Itoa(n+1))))
	}
	return calls
}

func suggested(set *rules.Set, approved []rules.Call, refused ...rules.Call) string {
	var file strings.Builder
	for _, suggestion := range set.Suggest(slices.Values(approved), slices.Values(refused)) {
		file.WriteString(suggestion.Rule)
	}
	return file.String()
}

func TestASuggestionAllowsWhatWasApprovedAndNotItsNeighbours(t *testing.T) {
	for _, example := range []struct{ tool, approved, others string }{
		{"Bash", `{"command":"git log -N"}`, `{"command":"git push"}`},
		{"Bash", `{"command":"python -m pytest tN.py"}`, `{"command":"python x.py"} {"command":"python -m pip"}`},
		{"Bash", `{"command":"rm 'a b.log'"}`, `{"command":"rm 'a b.log' c"} {"command":"rm c"}`},
		{"Bash", `{"command":"make"}`, `{"command":"make deploy"}`},
		{"refund", `{"order":"B-N","cents":N00,"currency":"EUR"}`, `{"order":"B-1","cents":501,"currency":"EUR"} ` +
			`{"order":"B-1","cents":100,"currency":"USD"} {"order":"B-1","cents":100,"currency":"EUR","force":true}`},
		{"save_page", `{"file_path":"/app/docs/N/a.md","content":"N"}`, `{"file_path":"/app/docs/../a.go","content":""}`},
		{"list", `{}`, `{"all":true}`},
	} {
		approved := often(call(example.tool, example.approved))
		file := suggested(nil, approved)
		set := parse(t, file)
		for _, call := range approved {
			require.Equal(t, rules.Allow, set.Judge(call).Verdict, "%s\n%s", call.Arguments, file)
		}
		for other := range strings.SplitSeq(strings.ReplaceAll(example.others, "} {", "}\n{"), "\n") {
			assert.Equal(t, rules.Ask, set.Judge(call(example.tool, other)).Verdict, "%s\n%s", other, file)
		}
		assert.Empty(t, suggested(set, approved), "it is allowed already")
		assert.Empty(t, suggested(nil, approved[1:]), "too few")
		assert.Empty(t, suggested(nil, approved, approved[0]), "refused once")
	}
}

func TestNothingWideIsSuggested(t *testing.T) {
	for _, approved := range []rules.Call{
		bash("python"), bash("python3 sN.py"), bash("python -c 'print(N)'"), bash("bash sN.sh"), bash("npx toolN"),
		bash("node"), bash("env"), bash("uv run python"), bash("npx -y toolN"), bash("sudo ls"), bash("rm fileN"),
		bash("git push --force"), bash("ls > out"), bash("curl https://example.com/N"),
		call("run_python", `{"source":"print(N)"}`), call("db", `{"sql":"select N"}`),
		call("Write", `{"file_path":"/N/a","content":"x"}`), call("fetch", `{"url":"https://N.example.com"}`),
		call("mail", `{"to":"N@example.com","body":"Hello"}`), call("order", `{"lines":[{"cents":N}]}`),
	} {
		assert.Empty(t, suggested(nil, often(approved)), string(approved.Arguments))
	}
	assert.Empty(t, suggested(parse(t, commandRule(rules.Ask, "ls")), often(bash("ls"))))
}

func TestASuggestionQuotesWhatTheAgentWrote(t *testing.T) {
	const tool = "a*\"\nthen = 'deny'"
	arguments := fmt.Sprintf(`{"k\" or true or \"":%q}`, "'\\\n\" or true or \"")
	set := parse(t, suggested(nil, often(call(tool, arguments))))
	assert.Equal(t, 1, set.Len())
	assert.Equal(t, rules.Allow, set.Judge(call(tool, arguments)).Verdict)
	assert.Equal(t, rules.Ask, set.Judge(call(tool, `{}`)).Verdict)
	assert.Equal(t, rules.Ask, set.Judge(call(strings.Replace(tool, "*", "b", 1), arguments)).Verdict)
}

func TestTheScopesOfTheApproveStepAndTheSetsAreSuggested(t *testing.T) {
	inRepository := func(examples ...rules.Call) (calls []rules.Call) {
		for _, example := range examples {
			for _, call := range often(example) {
				calls = append(calls, at(inShop, call))
			}
		}
		return calls
	}
	setsOf := func(approved, refused []rules.Call) (names []string) {
		for _, suggestion := range parse(t, "").Suggest(slices.Values(approved), slices.Values(refused)) {
			if suggestion.Set != "" {
				names = append(names, suggestion.Set)
			}
		}
		return names
	}
	reads, edits := inRepository(bash("git log -N")), inRepository(call("Edit", `{"file_path":"aN.go"}`))
	assert.Equal(t, []string{"read"}, setsOf(reads, nil))
	assert.Equal(t, []string{"read", "work"}, setsOf(slices.Concat(reads, edits), nil))
	assert.Equal(t, []string{"read"}, setsOf(slices.Concat(reads, edits), edits[:1]))

	file := suggested(nil, slices.Concat(edits, inRepository(call("WebFetch", `{"url":"https://go.dev/N"}`))))
	assert.Contains(t, file, "edits = true")
	assert.Contains(t, file, `site = "go.dev"`)
	assert.Empty(t, suggested(nil, edits, edits[0]))
}

func TestNothingIsSuggestedForFilesThatTheApproveStepKeepsToOneCall(t *testing.T) {
	for _, example := range []rules.Call{
		call("Read", `{"file_path":"/home/ada/code/shop/appN/.env"}`),
		call("read_file", `{"file_path":"/home/ada/code/shop/.env"}`),
		call("Grep", `{"pattern":"KEY_N","glob":".env"}`),
		call("Write", `{"file_path":"/home/ada/other/N.go","content":"a"}`),
		call("Edit", `{"file_path":"/home/ada/code/shop/.git/hooks/N"}`),
		call("apply_patch", `{"command":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}`),
	} {
		approved := lists.Map(often(example), func(call rules.Call) rules.Call { return at(inShop, call) })
		assert.Empty(t, suggested(nil, approved), string(example.Arguments))
	}
}
