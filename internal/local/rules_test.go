package local_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/store"
)

const (
	rulings   = "/signoff/v1/rulings"
	someRules = `[[rule]]
tool = "Bash"
command = ["git status"]
then = "allow"

[[rule]]
tool = "refund"
when = "args.cents > 1000"
then = "ask"
tier = "senior"

[[rule]]
tool = "refund"
when = "args.cents > 100000"
then = "deny"
reason = "Finance does those."

[[rule]]
tool = "*"
project = "Platform"
server = "prod"
then = "deny"
`
)

// shell is a request to run a command in the run s1. more adds fields, each with a comma before it.
func shell(command, more string) string {
	return `{"call":{"tool":"Bash","arguments":{"command":"` + command + `"}},"session":"s1"` + more + `}`
}

func refund(cents, more string) string {
	return `{"call":{"tool":"refund","arguments":{"cents":` + cents + `}},"session":"s1"` + more + `}`
}

func TestWhatARuleDecidesIsKeptUnderNoPersonsName(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	bot.post(requests, shell("git status", "")).has("status", "pending")
	world.WriteRules(someRules)
	const name = "the rule at rules.toml:1"
	allowed := bot.post(requests, shell("git status", `,"asker":{"takes":true}`)).
		has("status", "approved", "rule.name", name, "deciderName", "", "delivery", "taken")
	bot.post(requests, refund("200000", "")).has("status", "rejected", "answer", "Finance does those.")

	ada.get("/v1/approvals?status=approved").has("data.#", "1", "data.0.signoff.decidedBy.name", name,
		"data.0.decision.deciderName", "", "data.0.decision.decidedBy", "rule:"+name)
	ada.get("/v1/approvals?decidedBy=me").has("data.#", "0")
	ada.get("/v1/runs/"+allowed.Get("id").Str).has("status", "completed")
	events := world.Events()
	decided := events[len(events)-3]
	assert.Equal(t, []string{"approved", name, ""}, []string{decided.Outcome, decided.Rule, decided.ActorName})

	ada.get(changesAfter).has("rules", `{"allowed":1,"denied":1}`)
	reported := bot.hold(shell("git status", `,"asker":{"takes":true,"reports":true}`))
	ada.get("/v1/runs/"+reported.id).has("status", "running")
	bot.report(reported, "error", "Not a repository")
	ada.approval(reported.approval).has("signoff.result.message", "Not a repository")
	ada.get("/v1/runs/"+reported.id).has("status", "failed")
	world.Advance(25 * time.Hour)
	ada.get(changesAfter).has("rules", "")
}

func TestAHeldRequestNamesItsRuleWhichOnlyRaisesItsTier(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	world.WriteRules(someRules)
	ada.approval(bot.hold(refund("5000", "")).approval).
		has("requiredRole", "senior", "signoff.heldBy.name", "the rule at rules.toml:6")
	bot.post(requests, refund("5000", `,"requiredRole":"admin"`)).has("requiredRole", "admin")
	ada.approval(bot.hold(refund("5", "")).approval).has("requiredRole", "standard", "signoff.heldBy", "")
}

func TestNoRuleAllowsAQuestionOrAnAlwaysAskCall(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	world.WriteRules("[[rule]]\ntool = \"*\"\nthen = \"allow\"\n")
	bot.post(requests, `{"call":{"tool":"read","arguments":{}}}`).has("status", "approved")
	bot.post(requests, `{"question":"Q"}`).has("status", "pending")
	ada.approval(bot.hold(`{"call":{"tool":"read","arguments":{},"alwaysAsk":true}}`).approval).
		has("status", "pending", "signoff.alwaysAsk", "true")
}

func TestAnotherSpellingOfAProjectGetsRoundNoRule(t *testing.T) {
	t.Parallel()
	world, bot, _ := asking(t)
	world.WriteRules(someRules)
	for _, project := range []string{"Platform", " PLATFORM ", world.ProjectID("Platform")} {
		body := `{"call":{"tool":"t","arguments":{},"server":"prod"},"project":"` + project + `"}`
		bot.post(requests, body).has("status", "rejected")
	}
}

func TestAskingTheRulesOpensNothingForAPerson(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	world.WriteRules(someRules)
	const id = `,"id":"00000000-0000-4000-8000-000000000001"`
	assert.JSONEq(t, `{}`, bot.post(rulings, shell("git push", id)).has().Raw)
	ada.get("/v1/approvals").has("data.#", "0")
	first := bot.post(rulings, shell("git status", id)).has("request.status", "approved")
	bot.post(rulings, shell("git status", id)).has("request.approvalId", first.Get("request.approvalId").Str)
	ada.get("/v1/approvals").has("data.#", "1")
}

func TestABrokenFileAllowsNothingAndKeepsItsDenials(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	rulesFile := store.RulesFile{Path: filepath.Join(t.TempDir(), "rules.toml"), Required: true}
	notices := 0
	// Each call opens the store anew, as a hook does.
	ask := func(tool, arguments string) client.Status {
		runtime, err := local.Open(path, local.Options{Rules: rulesFile, OnRequest: func(client.Notice) { notices++ }})
		require.NoError(t, err)
		defer runtime.Close()
		api := client.New("http://local", "", client.InProcess(runtime.AgentHandler("bot")))
		call := &client.HeldCall{Tool: tool, Arguments: []byte(arguments)}
		request, err := api.Ask(t.Context(), client.NewRequest{Call: call})
		require.NoError(t, err)
		return request.Status
	}
	expect := func(status client.Status) {
		t.Helper()
		assert.Equal(t, status, ask("Bash", `{"command":"git status"}`))
		assert.Equal(t, client.Rejected, ask("refund", `{"cents":200000}`))
	}
	require.NoError(t, os.WriteFile(rulesFile.Path, []byte(someRules), 0o600))
	expect(client.Approved)
	assert.Zero(t, notices)
	require.NoError(t, os.WriteFile(rulesFile.Path, []byte(someRules+"oops"), 0o600))
	expect(client.Pending)
	require.NoError(t, os.Remove(rulesFile.Path))
	expect(client.Pending)
	require.NoError(t, os.WriteFile(rulesFile.Path, []byte("\ufeff"+someRules), 0o600))
	expect(client.Approved)
	assert.Equal(t, 2, notices)
}

func TestAWaitingInboxHearsThatTheRulesBrokeAndWereMended(t *testing.T) {
	t.Parallel()
	world, _, ada := asking(t)
	world.WriteRules(someRules)
	revision := ada.get("/v1/approvals").Get("signoffRevision").Str
	world.WriteRules("[[rule]]\ntool = \"a\"\nthen = \"perhaps\"\n")
	broken := ada.get(changesAfter+revision+"&waitMs=25000").has("all", "")
	assert.Contains(t, broken.Get("rules.problem").Str, "rules.toml:3")
	ada.get("/v1/approvals").has("signoffRevision", broken.Get("revision").Str)
	world.WriteRules(someRules)
	ada.get(changesAfter+broken.Get("revision").Str+"&waitMs=25000").has("rules.problem", "", "revision", revision)
}

func (w wire) approveWith(approvalID, body string) answer {
	return w.post("/signoff/v1/approvals/"+approvalID+"/approve", body)
}

func TestAChangedCallRunsAsEditedAndBothAreKept(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	request := bot.hold(refund("500", `,"asker":{"carriesChange":true}`))
	const edited = `{"z":"<\u00e9>","cents":300.0,"id":9007199254740993,"z":2}`
	ada.approveWith(request.approval, `{"rationale":"Only 300.","arguments":`+edited+`}`).
		has("approval.status", "approved", "approval.signoff.arguments", edited)
	bot.get(request.path).has("status", "approved", "arguments", edited, "answer", "Only 300.")
	ada.approval(request.approval).has("subjectRef.arguments", `{"cents":500}`, "signoff.arguments", edited)
	events := world.Events()
	assert.Contains(t, string(events[len(events)-2].SubjectRef), `{"cents":500}`)
	assert.Contains(t, string(events[len(events)-1].Arguments), edited)
	encoded := ada.post("/v1/approvals/"+request.approval+"/audit-bundle", "").Get("bundle").Str
	bundle, err := base64.StdEncoding.DecodeString(encoded)
	require.NoError(t, err)
	assert.Contains(t, gjson.GetBytes(bundle, "argumentsText").Str, edited)

	same := bot.hold(refund("500", ""))
	ada.approveWith(same.approval, `{"arguments": { "cents": 500 }}`).has("approval.signoff.arguments", "")
}

func TestAChangeThatCannotRunRecordsNothing(t *testing.T) {
	t.Parallel()
	world, bot, _ := asking(t)
	ben := as(t, world, world.Reviewer("Ben", client.Standard))
	world.WriteRules(someRules)
	request := bot.hold(refund("500", `,"asker":{"carriesChange":true}`))
	for _, arguments := range []string{`null`, `[]`, `{"cents":}`, `{},"standing":{}`} {
		ben.approveWith(request.approval, `{"arguments":`+arguments+`}`).refused(400, "bad-input")
	}
	for _, cents := range []string{"5000", "200000"} {
		ben.approveWith(request.approval, `{"arguments":{"cents":`+cents+`}}`).refused(403, "permission-denied")
	}
	for _, body := range []string{refund("500", ""), `{"question":"Q","asker":{"carriesChange":true}}`} {
		ben.approveWith(bot.hold(body).approval, `{"arguments":{"cents":1}}`).refused(400, "bad-input")
	}
	ben.get("/v1/approvals").has("data.#.status", `["pending","pending","pending"]`)
}
