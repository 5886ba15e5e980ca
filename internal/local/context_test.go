package local_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func TestACallComesWithItsConversationAndTool(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	call := world.Add(
		localtest.Ask{
			Tool:            "files/read",
			Said:            []string{"Hello", "Hi"},
			ToolDescription: "Reads a file.",
			Effects:         []string{"reads"},
		},
	)
	subject := gjson.ParseBytes(call.SubjectRef)
	conversation := "/v1/conversations/" + subject.Get("conversationId").Str

	ada.get(conversation).has("agentId", "shop.clerk", "turnCount", "1", "scope", "{}")
	ada.get(conversation+"/messages").
		has("data.#.role", `["user","agent"]`, "data.1.content", "Hi", "data.1.sequence", "1")
	ada.get("/v1/tools/files%2Fread/versions/"+subject.Get("toolVersion").Str).
		has("description", "Reads a file.", "mutating", "false")
	ada.get("/v1/tools/files%2Fread").has("effects.0.kind", "reads")

	ada.get("/v1/tools/other").refused(404, "tool-not-found")
	ada.get("/v1/conversations/"+uuid.NewString()+"/messages").refused(404, "conversation-not-found")
	ada.get("/v1/runs/"+uuid.NewString()+"/journal").refused(404, "run-not-found")
	ada.get("/v1/runs/7").refused(400, "bad-input")
}

func TestAGatesMessageIsInTheJournalOnly(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	gate := world.Add(localtest.Ask{Kind: client.KindSessionGate, Said: []string{"Hello", "Hi", "The one that waits"}})
	journal := "/v1/runs/" + gate.Provenance.RunID + "/journal"

	ada.get("/v1/conversations/"+gjson.GetBytes(gate.SubjectRef, "conversationId").Str+"/messages").has("data.#", "2")
	ada.get(journal+"?limit=1").
		has("data.#.kind", `["run.started"]`, "data.0.payload.input", "The one that waits", "hasMore", "true")
	ada.decide(gate.ID, "approve").has()
	ada.get(journal+"?since=1").
		has("data.#.kind", `["wait.resumed","run.completed"]`, "data.0.payload.value.approvalId", gate.ID)
}

func TestAPromotionFollowsItsApproval(t *testing.T) {
	t.Parallel()
	world, mei := reviewing(t, client.Admin)
	id := world.Add(localtest.Ask{Kind: client.KindPromotion, Role: client.Senior}).ID
	const promotions = "/v1/agents/shop.clerk/promotions"

	mei.get(promotions).has("data.0.approvalId", id, "data.0.status", "pending-approval")
	next := mei.decide(id, "escalate").Get("nextApproval.id").Str
	mei.decide(next, "approve").has("waitpointResolved", "false")
	mei.get(promotions).has("data.0.approvalId", next, "data.0.status", "promoted")
}

func TestAnAuditBundleIsSignedWithThePublishedKey(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	id := world.Add(localtest.Ask{Arguments: `{"z":1.10,"a":2}`, Said: []string{"Hello"}}).ID
	path := "/v1/approvals/" + id + "/audit-bundle"
	ada.post(path, "").refused(409, "approval-not-decided")
	next := ada.decide(id, "escalate").Get("nextApproval.id").Str
	as(t, world, world.Reviewer("Mei", client.Admin)).decide(next, "reject").has()
	ada.post(path, `{"signingKeyId":"other"}`).refused(404, "signing-key-not-found")

	published := ada.get("/v1/export-signing-keys").Get("data.0.publicKeyPem").Str
	envelope := ada.post(path, `{"includeMessages":true}`).has("publicKey", published, "algorithm", "ed25519")
	block, _ := pem.Decode([]byte(published))
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	require.NoError(t, err)
	unpack := func(field string) []byte {
		data, err := base64.StdEncoding.DecodeString(envelope.Get(field).Str)
		require.NoError(t, err)
		return data
	}
	assert.True(t, ed25519.Verify(key.(ed25519.PublicKey), unpack("bundle"), unpack("signature")))

	body := answer{Result: gjson.ParseBytes(unpack("bundle")), t: t}
	body.has(
		"approval.subjectRef.arguments", `{"a":2,"z":1.10}`, "messages.0.content", "Hello",
		"exportedAt", envelope.Get("exportedAt").Str, "events.#.outcome", `["escalated"]`,
	)
	assert.Contains(t, body.Get("subjectRefText").Str, `{"z":1.10,"a":2}`)
}
