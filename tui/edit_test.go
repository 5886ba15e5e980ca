package tui

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/local/localtest"
)

var erase = tea.KeyPressMsg{Code: tea.KeyBackspace}

// approvesAfter edits a call with some keys, approves it, and gives the arguments that its agent got.
func approvesAfter(t *testing.T, arguments string, edit func(s *testInbox)) (ran string) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		request := agent.call("shop.do", arguments)
		edit(s.types("a").press(ctrl('o')))
		s.press(esc).wait(time.Second).press(enter).wait(5 * time.Second)
		answer := agent.answer(request)
		assert.Equal(t, client.Approved, answer.Status, s.screen())
		ran = string(answer.Arguments)
	})
	return ran
}

func TestOneDigitIsChangedInTwoKeysAndAllElseKeepsItsBytes(t *testing.T) {
	t.Parallel()
	const around = `{"z":"caf\u00e9 \/ <b>","id":12345678901234567890.10,"cents":50%s,"a":[1e3,{"x":null}],"e":{}}`
	ran := approvesAfter(t, strings.Replace(around, "%s", "0", 1), func(s *testInbox) {
		s.press(tab, tab, tab, tab, tab).sees("As the agent asked").press(erase).types("9")
	})
	//nolint:testifylint // the bytes count, not only the values
	assert.Equal(t, strings.Replace(around, "%s", "9", 1), ran)
}

func TestABodyIsEditedAsItsLinesAndKeepsItsTabsAndLineEnds(t *testing.T) {
	t.Parallel()
	ran := approvesAfter(t, `{"to":"7","body":"Dear Mia,\r\n\tsorry.\r\nBen","cc":"x"}`, func(s *testInbox) {
		s.types("1").press(down).sees("▌ Dear Mia,␍", "▌ ␉sorry.␍", "▌ Ben")
		s.press(down, down, ctrl('e')).types(" \"B\"\nShop").press(down).types("\ny")
		s.press(esc).sees(`to "7" → "71"`, "+ Shop").press(ctrl('o'))
	})
	//nolint:testifylint // the bytes count, not only the values
	assert.Equal(t, `{"to":"71","body":"Dear Mia,\r\n\tsorry.\r\nBen \"B\"\nShop","cc":"xy"}`, ran)
}

func TestAValueKeepsItsType(t *testing.T) {
	t.Parallel()
	ran := approvesAfter(t, `{"cents":5,"live":true,"note":null}`, func(s *testInbox) {
		s.types(`,"admin":true`).sees("cents must be a number").press(tab).sees("1 of 3")
		s.press(esc).sees("so it is as it was", "As the agent asked")
		s.press(tab, ctrl('u')).types("0").sees("live must be true or false").press(erase).types("false")
		s.press(tab).sees("note can be changed only in the JSON").types("x")
		s.press(ctrl('o')).sees(`"live": false,`).press(ctrl('o')).sees("changed false")
	})
	assert.Equal(t, `{"cents":5,"live":false,"note":null}`, ran)
}

func TestUndoingEveryChangeApprovesTheCallAsItWasAsked(t *testing.T) {
	t.Parallel()
	assert.Empty(t, approvesAfter(t, `{"cents":5}`, func(s *testInbox) {
		s.types("0").sees("Changed.").press(ctrl('r')).sees("As the agent asked")
	}))
}

func TestAFactIsRewordedOnlyWhereTheRuntimeTakesIt(t *testing.T) {
	t.Parallel()
	const knows = `{"components":{"schemas":{"Complete":{"properties":{"factText":{}}}}}}`
	for name, runtime := range map[string]struct {
		description, outcome string
		confirms             bool
	}{
		"takes it":               {knows, "✓ approved", true},
		"says so but ignores it": {knows, "may be kept in the agent's words", false},
		"is older":               {description: `{"paths":{}}`},
	} {
		t.Run(name, func(t *testing.T) {
			withInbox(t, 0, func(s *testInbox, _ []client.Approval) {
				s.Add(localtest.Ask{Kind: client.KindFact, Description: "Pay in a week"})
				var sent string
				s.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
					switch {
					case r.URL.Path == "/v1/openapi.json":
						_, _ = io.WriteString(w, runtime.description)
						return
					case strings.HasSuffix(r.URL.Path, "/complete"):
						body, _ := io.ReadAll(r.Body)
						sent, r.Body = string(body), io.NopCloser(strings.NewReader(string(body)))
						if runtime.confirms {
							w = withFactText{w}
						}
					}
					next.ServeHTTP(w, r)
				})
				s.types("R").wait(time.Second).types("a").press(ctrl('o')).wait(time.Second)
				if runtime.outcome == "" {
					s.sees("keeps a fact only in the agent's words").seesNo("Reword")
					return
				}
				s.press(ctrl('u')).sees("A fact needs some text").types("Pay in a month").press(esc)
				s.sees("What will be kept", "kept in your words").wait(time.Second).press(enter).wait(5 * time.Second)
				s.sees(runtime.outcome)
				assert.JSONEq(t, `{"decision":"approve","factText":"Pay in a month"}`, sent)
			})
		})
	}
}

// withFactText answers as a runtime that has kept a reviewer's wording.
type withFactText struct{ http.ResponseWriter }

func (w withFactText) Write(body []byte) (int, error) {
	const approves = `"decision":"approve"`
	answer := strings.ReplaceAll(string(body), approves, approves+`,"factText":"Pay in a month"`)
	return io.WriteString(w.ResponseWriter, answer)
}

func TestALongValueWithOddCharactersChangesOnlyWhereItIsTypedIn(t *testing.T) {
	t.Parallel()
	body := strings.Repeat("山田\u00a0様 e\u0301 👩\u200d👧  \n\n", 200)
	ran := approvesAfter(t, `{"body":"`+strings.ReplaceAll(body, "\n", `\n`)+`"}`, func(s *testInbox) {
		s.types("x")
	})
	assert.Equal(t, "x"+body, jsonvalue.Parse(ran).Get("body").Text)
}
