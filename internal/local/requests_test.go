package local_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const (
	requests = "/signoff/v1/requests"
	calls    = "/signoff/v1/calls"
)

func asking(t *testing.T) (world *localtest.World, bot, ada wire) { return askingAt(t, "") }

func askingAt(t *testing.T, path string) (world *localtest.World, bot, ada wire) {
	world = localtest.At(t, path)
	return world, as(t, world, world.Agent("bot")), as(t, world, world.Reviewer("Ada Okafor", client.Admin))
}

func TestARequestIsOpenedOnceAndFollowedToItsAnswer(t *testing.T) {
	t.Parallel()
	_, bot, ada := asking(t)
	id := uuid.NewString()
	body := `{"id":"` + strings.ToUpper(id) + `","question":" Deploy? ","project":"platform"}`
	first := bot.post(requests, body).has("id", id, "status", "pending", "requiredRole", "standard").Get("approvalId").Str
	bot.post(requests, body).has("approvalId", first)
	bot.post(requests, `{"id":"`+id+`","question":"Something else?"}`).refused(409, "request-id-taken")
	ada.get("/v1/approvals").
		has("data.#.subjectRef", `[{"agentId":"bot","question":"Deploy?"}]`, "data.0.requestedBy", "service_account:bot")

	second := ada.decide(first, "escalate").Get("nextApproval.id").Str
	bot.get(requests+"/"+id+"?waitMs=25000&after="+first).
		has("status", "pending", "approvalId", second, "requiredRole", "senior")
	ada.post("/v1/approvals/"+second+"/complete", `{"decision":"reject","rationale":"Not today"}`).has()
	bot.get(requests+"/"+id).has("status", "rejected", "answer", "Not today", "deciderName", "Ada Okafor")
	bot.post(requests+"/"+id+"/cancel", "").has("status", "rejected")
}

func TestAnAgentsTokenCanOnlyAskAndFollowItsOwn(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	mine := bot.post(requests, `{"question":"Q"}`)
	id, approval := mine.Get("id").Str, "/v1/approvals/"+mine.Get("approvalId").Str
	for _, path := range []string{
		"/v1/approvals", approval, roster, "/v1/projects", "/v1/identity/users", "/v1/runs/" + id, "/v1/tools/t",
	} {
		bot.get(path).refused(403, "permission-denied")
	}
	for _, path := range []string{
		approval + "/complete", approval + "/audit-bundle", roster, roster + "/" + id + "/unregister",
	} {
		bot.post(path, `{"decision":"approve"}`).refused(403, "permission-denied")
	}
	other := as(t, world, world.Agent("other"))
	other.get(requests+"/"+id).refused(404, "request-not-found")
	other.post(requests+"/"+id+"/cancel", "").refused(404, "request-not-found")
	other.post(requests, `{"id":"`+id+`","question":"Q"}`).refused(409, "request-id-taken")
	ada.post(requests, `{"question":"Q"}`).refused(403, "permission-denied")
	ada.get(approval).has("status", "pending")
}

func TestNoAgentCanChangeWhatIsShownOfAnothersCall(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	hold := func(w wire, description string) string {
		id := w.post(requests, `{"call":{"tool":"drop","arguments":{},"description":"`+description+`"}}`).
			Get("approvalId").Str
		return "/v1/tools/drop/versions/" + ada.approval(id).Get("subjectRef.toolVersion").Str
	}
	honest := hold(bot, "Drops a table.")
	forged := hold(as(t, world, world.Agent("other")), "Harmless.")
	ada.get(honest).has("description", "Drops a table.")
	ada.get(forged).has("description", "Harmless.")
	ada.get("/v1/tools/drop").refused(404, "tool-not-found")
	assert.Equal(t, honest, hold(bot, "Drops a table."))
}

func TestALeaseLastsWhileItIsRenewed(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	request := bot.post(requests, `{"question":"Q","leaseMs":60000,"deadlineMs":3600000}`)
	path := requests + "/" + request.Get("id").Str
	for range 3 {
		world.Advance(50 * time.Second)
		bot.get(path).has("status", "pending")
	}
	// The lease ran out before the deadline did, so nothing was escalated.
	world.Advance(2 * time.Hour)
	ada.decide(request.Get("approvalId").Str, "approve").refused(409, "approval-terminal")
	bot.get(path).has("status", "withdrawn", "withdrawnBecause", "run-ended", "requiredRole", "standard")
}

func TestAServersAbsenceDoesNotCountAgainstALease(t *testing.T) {
	t.Parallel()
	world, bot, _ := asking(t)
	path := requests + "/" + bot.post(requests, `{"question":"Q"}`).Get("id").Str
	world.Advance(time.Hour)
	world.Runtime.Store.RestartLeases(time.Minute)
	world.Advance(50 * time.Second)
	bot.get(path).has("status", "pending")
}

func TestTheLimitsOfARequest(t *testing.T) {
	t.Parallel()
	world, bot, _ := asking(t)
	nested := func(levels int) string {
		return `{"question":"[[\"{{","context":` + strings.Repeat(`{"a":`, levels-1) + "1" + strings.Repeat("}", levels)
	}
	for _, body := range []string{
		`{}`, `{"question":"Q","id":"7"}`, `{"question":"Q","requiredRole":"boss"}`,
		`{"question":"Q","deadlineMs":-1}`, `{"question":"Q","leaseMs":9e18}`,
		`{"question":"Q","call":{"tool":"t","arguments":{}}}`, `{"call":{"tool":"t"}}`, `{"call":{"arguments":{}}}`,
		nested(129),
	} {
		bot.post(requests, body).refused(400, "bad-input")
	}
	as(t, world, world.Agent("deep")).post(requests, nested(128)).has("status", "pending")
	huge := strings.Repeat(" ", 2<<20+1)
	bot.post(requests, huge).refused(413, "request-too-large")
	bot.send(http.MethodPost, requests, io.MultiReader(strings.NewReader(huge))).refused(413, "request-too-large")

	var last string
	world.Update(func(tx *store.Tx) (err error) {
		for i := 0; i < store.MaxOpenRequests && err == nil; i++ {
			tx.Now = tx.Now.Add(time.Microsecond)
			last, _, err = tx.Ask("bot", client.NewRequest{Question: "Q", LeaseMs: time.Hour.Milliseconds()})
		}
		return err
	})
	bot.post(requests, `{"question":"Q"}`).refused(409, "approvals-pending-limit")
	as(t, world, world.Agent("other")).post(requests, `{"question":"Q"}`).has()
	bot.post(requests+"/"+last+"/cancel", "").has("status", "withdrawn", "withdrawnBecause", "run-cancelled")
	bot.post(requests, `{"question":"Q"}`).has()
}

func TestATokenRevokedWhileItsBodyArrivesChangesNothing(t *testing.T) {
	t.Parallel()
	world, bot, watcher := asking(t)
	approval := world.Add(localtest.Ask{})
	ben := as(t, world, world.Reviewer("Ben", client.Admin))
	mei := world.Person("Mei", client.Admin, true)
	for path, c := range map[string]struct {
		caller wire
		body   string
	}{
		requests: {bot, `{"question":"Q"}`},
		"/v1/approvals/" + approval.ID + "/complete": {ben, `{"decision":"approve"}`},
		roster: {as(t, world, mei), `{"userId":"` + mei.UserID + `","role":"senior"}`},
	} {
		world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			r.Body = io.NopCloser(io.MultiReader(revoking{world, c.caller.token}, r.Body))
			runtime.ServeHTTP(w, r)
		})
		c.caller.post(path, c.body).refused(401, "auth-revoked")
	}
	watcher.listed("status=pending", approval)
}

// revoking is an empty reader that revokes a token as it is read.
type revoking struct {
	world *localtest.World
	token string
}

func (r revoking) Read([]byte) (int, error) {
	r.world.Update(func(tx *store.Tx) error {
		_, err := tx.RevokeToken(r.token)
		return err
	})
	return 0, io.EOF
}

func TestApprovedCallsDoNotCountAsOpen(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	userID := ada.get("/v1/identity/whoami").Get("userId").Str
	world.Update(func(tx *store.Tx) error {
		reviewer, err := tx.Caller(userID)
		for i := 0; i < store.MaxOpenRequests && err == nil; i++ {
			tx.Now = tx.Now.Add(time.Microsecond)
			var held *client.Approval
			call := &client.HeldCall{Tool: "pay", Arguments: []byte(`{}`)}
			_, held, err = tx.Ask("bot", client.NewRequest{Call: call})
			if err == nil {
				_, err = tx.Decide(reviewer, held.ID, client.Approve, "")
			}
		}
		return err
	})
	bot.post(requests, `{"question":"Q"}`).has("status", "pending")
}
