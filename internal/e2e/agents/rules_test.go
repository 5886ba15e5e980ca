package agents_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"signoff/client"
)

const (
	rulesPath    = ".config/signoff/rules.toml"
	exampleRules = `[[rule]]
tool = "Bash"
command = ["git status", "go test"]
then = "allow"

[[rule]]
tool = "shop.refund"
when = "args.cents > 100000"
then = "ask"
tier = "senior"

[[rule]]
command = "git push"
then = "deny"
reason = "Open a pull request."
`
)

func shellArguments(line string) string {
	arguments, _ := json.Marshal(map[string]string{"command": line})
	return string(arguments)
}

func callLine(tool, arguments string) string {
	return fmt.Sprintf(`{"tool":%q,"arguments":%s}`+"\n", tool, arguments)
}

func (m *machine) checkRules(calls string, flags ...string) *process {
	command := m.command(append([]string{"rules", "check"}, flags...)...)
	command.Stdin = strings.NewReader(calls)
	return m.launch(command)
}

// decided has an agent ask about a call, and a person decide it.
func (r reviewer) decided(m *machine, verdict client.Verdict, tool, arguments string) (approvalID string) {
	asking := m.start("ask", "--tool", tool, "--arguments", arguments)
	approvalID = asking.waitsOn()
	r.decide(approvalID, verdict, "")
	<-asking.ended
	return approvalID
}

func TestRulesCheckAnswersEachLine(t *testing.T) {
	m := newMachine(t)
	calls := callLine("Bash", shellArguments("git status && go test ./...")) + "\n" +
		callLine("Bash", shellArguments("git status > \x1b[2J\tout")) +
		callLine("Bash", shellArguments("go test && git push")) +
		callLine("shop.refund", `{"cents":100001}`) + `{"tool":"Read"}`
	none := m.checkRules(calls).exits(0)
	assert.Equal(t, strings.Repeat("ask\tno rule matches\n", 5), none.stdout.String())
	none.says("There is no .*rules.toml, so everything is asked")

	const want = "allow\tthe rule at rules.toml:1\n" +
		"ask\tit redirects to the file <U+001B>[2J\n" +
		"deny\tthe rule at rules.toml:12: Open a pull request.\n" +
		"ask\tthe rule at rules.toml:6 (senior tier)\n" +
		"ask\tno rule matches\n"
	asOnWindows := func(text string) string {
		encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
		encoded, err := encoder.String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	m.writeFile(rulesPath, exampleRules)
	assert.Equal(t, want, m.checkRules(calls).exits(0).stdout.String())
	m.writeFile(rulesPath, asOnWindows(exampleRules))
	assert.Equal(t, want, m.checkRules(asOnWindows(calls)).exits(0).stdout.String())
	assert.NoFileExists(t, m.storePath())
}

func TestRulesCheckRefusesWhatItCannotRead(t *testing.T) {
	m := newMachine(t)
	m.writeFile("draft.toml", exampleRules)
	mixed := m.checkRules("git status\n"+callLine("Bash", shellArguments("git status")), "--rules", "draft.toml").exits(1)
	assert.Equal(t, "ask\tline 1 is not JSON\nallow\tthe rule at draft.toml:1\n", mixed.stdout.String())

	m.checkRules("", "--rules", "nowhere.toml").exits(1).says("no rules file at nowhere.toml")
	m.writeFile(rulesPath, exampleRules+"teir = 'senior'\n")
	broken := m.checkRules(callLine("Bash", shellArguments("git status"))).exits(1)
	broken.says(`rules.toml:16: unknown key "teir"`)
	assert.Empty(t, broken.stdout.String())
}

func TestRulesReplayListsWhatAPersonRefused(t *testing.T) {
	m := newMachine(t)
	m.start("rules", "replay").exits(1).says("there is no store")
	ada := m.owner()
	ada.decided(m, client.Approve, "Bash", shellArguments("git status"))
	ada.decided(m, client.Approve, "Bash", shellArguments("git push"))
	ada.decided(m, client.Reject, "Bash", shellArguments("make"))
	m.writeFile("draft.toml", exampleRules)
	const clean = "The rules would have saved 2 of 3 prompts: 1 allowed and 1 denied.\n" +
		"They would have denied 1 call that a person approved.\n" +
		"They would have allowed nothing that a person rejected.\n"
	assert.Equal(t, clean, m.run("rules", "replay", "--rules", "draft.toml", "--since", "30d"))

	rejected := ada.decided(m, client.Reject, "Bash", shellArguments("go test ./slow"))
	m.writeFile(rulesPath, exampleRules)
	m.run("ask", "--tool", "Bash", "--arguments", shellArguments("git status"))
	report := m.start("rules", "replay").exits(1).stdout.String()
	assert.Contains(t, report, "saved 3 of 4 prompts", "a rule's own decision was no prompt")
	assert.Regexp(t, rejected+`\t\S+\trejected\tthe rule at rules.toml:1\tBash .*go test ./slow`, report)
	assert.Contains(t, m.run("rules", "replay", "--until", "1d"), "No person decided a call in that time")
}

func TestRulesSuggestPrintsAFileThatWorksAndWritesNothing(t *testing.T) {
	m := newMachine(t)
	ada := m.owner()
	for i := range 5 {
		ada.decided(m, client.Approve, "Bash", shellArguments(fmt.Sprintf("go test ./p%d | grep ok", i)))
	}
	ada.decided(m, client.Reject, "Bash", shellArguments("grep -r password /"))

	suggested := m.run("rules", "suggest")
	const want = "\n# Approved 5 times, and never rejected.\n" +
		"[[rule]]\ntool = [\"Bash\", \"run_shell_command\"]\ncommand = [\"go test\"]\nthen = \"allow\"\n"
	assert.Equal(t, want, suggested)
	assert.NoFileExists(t, filepath.Join(m.home, rulesPath))

	m.writeFile(rulesPath, suggested)
	m.run("ask", "--tool", "Bash", "--arguments", shellArguments("go test ./other"))
	m.start("rules", "suggest").exits(0).says("Nothing to suggest")
}

func TestAMistakeInAConditionBreaksTheFileForEveryTool(t *testing.T) {
	m := newMachine(t)
	ask := func(line string) *process {
		return m.start("ask", "--tool", "Bash", "--arguments", shellArguments(line))
	}
	m.writeFile(rulesPath, exampleRules)
	ask("git status").exits(0)

	m.writeFile(rulesPath, strings.Replace(exampleRules, "args.cents", "cents", 1))
	for range 2 {
		ask("git status").waitsOn()
		ask("git push").exits(4)
	}
}

func TestTheManualsRulesAreValid(t *testing.T) {
	m := newMachine(t)
	manual, err := os.ReadFile("../../../docs/rules.md")
	require.NoError(t, err)
	examples := strings.Split(string(manual), "```toml\n")[1:]
	require.NotEmpty(t, examples)
	for _, example := range examples {
		file, _, _ := strings.Cut(example, "```")
		m.writeFile(rulesPath, file)
		m.checkRules("").exits(0)
	}
}
