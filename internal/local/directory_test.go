package local_test

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const roster = "/v1/approvals/reviewers"

func TestIdentity(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	me, other := world.Reviewer("Ada Okafor", client.Senior), world.Person("Noor Haddad", "", true)
	ada, noor := as(t, world, me), as(t, world, other)

	ada.get("/v1/identity/whoami").
		has("actor", "user:"+me.UserID, "reviewerRole", "senior", "tenantAdmin", "false",
			"user.primaryEmail", "ada@example.test")
	ada.get("/v1/identity/me/permissions").
		has("reviewer.id", me.ReviewerID, "reviewer.decides", `["standard","senior"]`,
			"projects.#.name", `["Support","Platform"]`)
	noor.get("/v1/identity/whoami").has("reviewerRole", "", "scopes", `["tenant-admin"]`)
	noor.get("/v1/identity/me/permissions").has("reviewer", "", "tenant.admin", "true")

	ada.get("/v1/identity/users").refused(403, "permission-denied")
	ada.get("/v1/identity/users/"+other.UserID).refused(403, "permission-denied")
	ada.get("/v1/identity/users/"+me.UserID).has("displayName", "Ada Okafor")
	noor.get("/v1/identity/users?query=ad").has("data.#.userId", `["`+me.UserID+`"]`)

	first := ada.get("/v1/projects?limit=1").has("data.0.name", "Support", "data.0.isDefault", "true", "hasMore", "true")
	ada.get("/v1/projects?cursor="+first.Get("nextCursor").Str).has("data.#.slug", `["platform"]`, "hasMore", "false")
	ada.get("/v1/projects/"+uuid.NewString()).refused(404, "project-not-found")
	ada.get("/v1/nothing").refused(404, "route-not-found")
}

func TestTheRosterTakesEffectAtOnce(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	newcomer := world.Person("Priya", "", false)
	admin, priya := as(t, world, world.Person("Noor", "", true)), as(t, world, newcomer)
	registration := func(rest string) string { return `{"userId":"` + newcomer.UserID + `",` + rest + `}` }

	id := admin.post(roster, registration(`"role":"standard","displayName":"Priya N"`)).
		has("role", "standard").Get("id").Str
	priya.post(roster, registration(`"role":"admin"`)).refused(403, "permission-denied")
	admin.post(roster, registration(`"role":"senior"`)).has("id", id, "role", "senior", "displayName", "Priya N")
	priya.get(roster+"?role=senior").has("data.#", "1")
	priya.get(roster+"?role=admin").has("data", "[]")
	decided := world.Add(localtest.Ask{Role: client.Senior})
	priya.decide(decided.ID, "approve").has()

	for range 2 {
		admin.post(roster+"/"+id+"/unregister", "").has("reviewerId", id, "unregistered", "true")
	}
	priya.get("/v1/approvals").refused(403, "permission-denied")
	admin.get(roster).has("data.#(deactivatedAt).id", id)
	admin.approval(decided.ID).has("decision.deciderName", "Priya N")
	admin.post(roster, registration(`"role":"standard"`)).has("id", id, "deactivatedAt", "")

	for _, body := range []string{
		`{"role":"senior"}`, registration(`"role":"boss"`), registration(`"role":"senior","displayName":""`),
	} {
		admin.post(roster, body).refused(400, "bad-input")
	}
	admin.post(roster+"/"+uuid.NewString()+"/unregister", "{}").refused(404, "reviewer-not-found")
}

func TestATokenStopsWorkingWhenRevokedOrExpired(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	userID := world.Reviewer("Ada", client.Standard).UserID
	var brief, revoked localtest.User
	world.Update(func(tx *store.Tx) (err error) {
		var token store.Token
		_, brief.Token = tx.CreateToken("Ada", userID, time.Hour)
		token, revoked.Token = tx.CreateToken("Ada", userID, 0)
		_, err = tx.RevokeToken(token.ID)
		return err
	})
	as(t, world, brief).get("/v1/approvals").has()
	world.Advance(time.Hour)
	as(t, world, brief).get("/v1/approvals").refused(401, "auth-expired")
	as(t, world, revoked).get("/v1/approvals").refused(401, "auth-revoked")
	as(t, world, localtest.User{Token: "unknown"}).get("/v1/approvals").refused(401, "auth-missing")
	as(t, world, localtest.User{}).get("/v1/approvals").refused(401, "auth-missing")
	as(t, world, localtest.User{}).get("/health").has("ok", "true")
}
