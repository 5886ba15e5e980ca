package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"signoff/internal/rules"
)

// thousandRules has every kind of rule. All are for the two tools that are judged, so none is passed over by name.
func thousandRules() string {
	var file strings.Builder
	for i := range 250 {
		file.WriteString(commandRule(rules.Allow, fmt.Sprint("tool", i, " check"), fmt.Sprint("make task", i)))
		file.WriteString(commandRule(rules.Deny, fmt.Sprint("git danger", i)))
		fmt.Fprintf(&file, "[[rule]]\ntool = 'shop.*'\nwhen = 'args.cents > %d'\nthen = 'ask'\n", 100000+i)
		if i < 249 {
			fmt.Fprintf(&file, "[[rule]]\ntool = 'shop.refund'\nwhen = 'args.order == \"o%d\"'\nthen = 'allow'\n", i)
		}
	}
	return file.String() + commandRule(rules.Allow, "git status", "go test", "tail")
}

func BenchmarkParseThousandRules(b *testing.B) {
	file := thousandRules()
	b.ReportAllocs()
	for b.Loop() {
		parse(b, file)
	}
}

func BenchmarkJudgeWithThousandRules(b *testing.B) {
	set := parse(b, thousandRules())
	for name, call := range map[string]rules.Call{
		"shell":     bash("git status --short && go test ./... 2>&1 | tail -20"),
		"condition": call("shop.refund", `{"order":"o248","cents":1250}`),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if ruling := set.Judge(call); ruling.Verdict != rules.Allow {
					b.Fatal(ruling.Why())
				}
			}
		})
	}
}
