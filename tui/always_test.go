package tui

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

var right = tea.KeyPressMsg{Code: tea.KeyRight}

// inShop asks about a call in a session of an agent that works in a repository.
func (a asker) inShop(session, tool, arguments string) *client.Request {
	a.t.Helper()
	call := &client.HeldCall{Tool: tool, Arguments: json.RawMessage(arguments)}
	call.Place = client.Place{Folder: "/srv/shop", Root: "/srv/shop", Repo: "/srv/shop"}
	request := client.NewRequest{Call: call, Session: session, LeaseMs: time.Hour.Milliseconds()}
	opened, err := a.api.Ask(a.t.Context(), request)
	require.NoError(a.t, err)
	a.wait(time.Second)
	return opened
}

func (a asker) runInShop(session, line string) *client.Request {
	return a.inShop(session, "Bash", `{"command":"`+line+`"}`)
}

func (s *testInbox) rulesText() string {
	text, _ := os.ReadFile(s.RulesPath())
	return string(text)
}

func TestOneKeyAddsARuleThatTabFourRemoves(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		const mine = "# Mine\n[[rule]]\ncommand = 'tail'\nthen = 'allow'\n"
		s.WriteRules(mine)
		first := agent.runInShop("one", "go test ./a | tail")
		s.sees("Asked because no rule allows `go test ./a`", "A always")
		s.types("A").sees("adding this to rules.toml", `command = ["go test"] # with any arguments`, `repo = "/srv/shop"`)
		assert.Equal(t, mine, s.rulesText())
		s.press(enter)
		assert.Equal(t, client.Approved, agent.answer(first).Status)
		assert.Equal(t, client.Approved, agent.runInShop("two", "go test ./b").Status)

		s.press(esc).types("4").sees(`command = ["go test"]`, "always", "rules.toml:6")
		s.types("d").sees("Remove the rule at rules.toml:6").press(enter).wait(time.Second).sees("None is in force")
		assert.Equal(t, mine, s.rulesText())
		assert.Equal(t, client.Pending, agent.runInShop("two", "go test ./b").Status)
	})
}

func TestASentenceOrAHeldKeyThatStartsWithTheCapitalDecidesNothing(t *testing.T) {
	for _, typed := range []string{"Add the tests first", "A test is missing", "AAAAAAAA"} {
		withOwnRuntime(t, func(s *testInbox, agent asker) {
			first := agent.runInShop("one", "go test ./a")
			s.types(typed).wait(time.Second).press(enter).wait(time.Second).press(enter).wait(time.Minute)
			s.sees("meant for another window")
			assert.Equal(t, client.Pending, agent.answer(first).Status)
			assert.Empty(t, s.rulesText())

			s.press(esc).types("A").wait(time.Second).types(" fine").press(enter)
			assert.Equal(t, client.Approved, agent.answer(first).Status)
		})
	}
}

func TestTheArrowsChangeScopeTimeAndSoTheTargets(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		agent.runInShop("one", "npm install a")
		agent.runInShop("two", "npm install b")
		s.types("A").sees(`exactly = ["npm install a"]`).seesNo("Approve these")
		s.press(right).sees(`command = ["npm install"]`, "Approve these 2")
		s.press(down).sees("for this session").seesNo("Approve these").seesNo("rules.toml")
		s.press(left, left).sees("exactly these arguments")
		s.types("ac").press(left).types("b").sees("abc", "exactly these arguments")
	})
}

func TestEditsAreCoveredForTheSession(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		first := agent.inShop("one", "Edit", `{"file_path":"/srv/shop/a.go","old_string":"a","new_string":"b"}`)
		s.types("A").sees("for this session", "edits of files").wait(time.Second).press(enter)
		assert.Equal(t, client.Approved, agent.answer(first).Status)
		const write = `{"file_path":"/srv/shop/web/b.go","content":"b"}`
		assert.Equal(t, client.Approved, agent.inShop("one", "Write", write).Status)
		assert.Equal(t, client.Pending, agent.inShop("two", "Write", write).Status)
		assert.Empty(t, s.rulesText())
	})
}

func TestTakingAnApprovalBackTakesItsRuleBack(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		s.app.takeBackFor = 5 * time.Second
		first := agent.runInShop("one", "go test ./a")
		agent.runInShop("one", "go test ./b")
		s.types("A").wait(time.Second).press(enter).wait(time.Second).types("z").sees("Taken back").wait(time.Minute)
		assert.Equal(t, client.Pending, agent.answer(first).Status)
		assert.Empty(t, s.rulesText())
	})
}

func TestAlwaysSaysWhyItCannot(t *testing.T) {
	withInbox(t, 1, func(s *testInbox, _ []client.Approval) {
		s.seesNo("A always").types("A").sees("Kindgi has no standing approvals").seesNo("Rationale")
	})
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		agent.runInShop("one", "git push --force")
		s.types("A").sees("No standing approval can cover this call").seesNo("rules.toml")
	})
}

func TestApprovingAPlanOffersTheNextModes(t *testing.T) {
	withOwnRuntime(t, func(s *testInbox, agent asker) {
		plan := client.NewRequest{
			Call:  &client.HeldCall{Tool: "ExitPlanMode", Arguments: []byte(`{"plan":"Do it"}`)},
			Asker: client.Asker{SetsMode: true},
		}
		asked := agent.ask(plan)
		s.types("a").sees("the mode that it had before").press(down).sees("asks before each edit").press(enter)
		assert.Equal(t, client.AskBeforeEdits, agent.answer(asked).Mode)

		asked = agent.ask(plan)
		s.press(esc).types("A").sees("edits files without asking").press(enter)
		assert.Equal(t, client.AcceptEdits, agent.answer(asked).Mode)
	})
}

func TestTheStepNamesASetThatWouldAllowTheCall(t *testing.T) {
	for line, set := range map[string]string{"git log | head": "read", "go test ./a": "work", "npm install x": ""} {
		withOwnRuntime(t, func(s *testInbox, agent asker) {
			agent.runInShop("one", line)
			s.sees("A always").types("A").sees("adding this to rules.toml")
			if set == "" {
				s.seesNo("The rule set")
			} else {
				s.sees("The rule set " + set + " would allow")
			}
		})
	}
}
