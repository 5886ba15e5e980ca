package local_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func TestListFilters(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	me := world.Reviewer("Ada", client.Senior)
	ada := as(t, world, me)
	old := world.Add(localtest.Ask{Age: time.Hour, Project: "Platform", Flow: "nightly"})
	mine := world.Add(localtest.Ask{AssignedTo: &me, Role: client.Senior})
	done := world.Add(localtest.Ask{})
	world.Add(localtest.Ask{Role: client.Admin})
	ada.decide(done.ID, "reject").has()
	flowID := ada.runOf(old).Get("parentRunId").Str

	ada.listed("", done, mine, old)
	ada.listed("order=asc&status=&projectId=ignored&scopeKind=tenant", old, mine, done)
	ada.listed("status=pending,assigned,in_review", mine, old)
	ada.listed("status=rejected&status=assigned", done, mine)
	ada.listed("assignedTo=me", mine)
	ada.listed("decidedBy=me", done)
	ada.listed("assignedTo=me&decidedBy=me")
	ada.listed("decidedBy=me&scopeKind=project&scopeId="+world.ProjectID("Support"), done)
	ada.listed("requiredRole=standard", done, old)
	ada.listed("scopeKind=project&scopeId="+strings.ToUpper(world.ProjectID("Platform")), old)
	ada.listed("scopeKind=org&scopeId="+ada.get("/v1/projects/default").Get("orgId").Str, done, mine, old)
	ada.listed("scopeKind=org&scopeId=" + uuid.NewString())
	ada.listed("createdAfter="+url.QueryEscape(mine.CreatedAt.Format(time.RFC3339Nano)), done)
	ada.listed("waitTokenId="+old.WaitTokenID+"&waitTokenId="+done.WaitTokenID, done, old)
	ada.listed("runId="+old.Provenance.RunID, old)
	ada.listed("runId=" + flowID)
	ada.listed("includeDescendants=true&runId="+flowID, old)
	ada.get("/v1/approvals").has("order", "desc", "decidedBy", "")
	ada.get("/v1/approvals?decidedBy=me&order=asc").has("order", "asc", "decidedBy", "me")
}

func TestListRefusesBadValues(t *testing.T) {
	t.Parallel()
	_, ada := reviewing(t, client.Senior)
	for _, query := range []string{
		"status=open", "assignedTo=", "decidedBy=ada", "order=", "requiredRole=boss", "createdAfter=2026-10-12", "cursor=x",
		"waitTokenId=", strings.Repeat("waitTokenId=w&", 51), "runId=7", "includeDescendants=true", "includeDescendants=1",
	} {
		ada.get("/v1/approvals?"+query).refused(400, "bad-input")
	}
	for _, query := range []string{
		"scopeKind=project", "scopeKind=team", "scopeId=" + uuid.NewString(), "scopeKind=org&scopeId=7",
	} {
		ada.get("/v1/approvals?"+query).refused(400, "scope-invalid")
	}
	ada.get("/v1/approvals?requiredRole=admin").refused(403, "permission-denied")
}

func TestPagesHaveTheirLimitsAndOrder(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	var added []client.Approval
	for range 102 {
		added = append(added, world.Add(localtest.Ask{}))
	}
	for limit, size := range map[string]string{"": "25", "0": "25", "junk": "25", "7": "7", "500": "100"} {
		ada.get("/v1/approvals?limit="+limit).has("data.#", size, "hasMore", "true")
	}
	next := ada.get("/v1/approvals?limit=100&order=asc").Get("nextCursor").Str
	ada.listed("order=asc&cursor="+next, added[100:]...)
	ada.get("/v1/approvals?cursor="+next).refused(400, "bad-input")
	ada.listed("cursor="+ada.get("/v1/approvals?limit=100").Get("nextCursor").Str, added[1], added[0])
}

func TestTenantAdminsReadEveryTierButDecideOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	low, high := world.Add(localtest.Ask{}), world.Add(localtest.Ask{Role: client.Admin})

	offRoster := as(t, world, world.Person("Noor", "", true))
	offRoster.listed("", high, low)
	offRoster.listed("assignedTo=me")
	offRoster.decide(low.ID, "approve").refused(403, "permission-denied")

	standard := as(t, world, world.Person("Ben", client.Standard, true))
	standard.listed("", low)
	standard.listed("requiredRole=admin", high)
	standard.approval(high.ID).has("status", "pending")
	standard.decide(high.ID, "approve").refused(404, "approval-not-found")

	bystander := as(t, world, world.Person("Priya", "", false))
	for _, path := range []string{
		"/v1/approvals", "/v1/approvals/" + low.ID, "/v1/approvals/reviewers", "/v1/runs/" + low.Provenance.RunID,
	} {
		bystander.get(path).refused(403, "permission-denied")
	}
}
