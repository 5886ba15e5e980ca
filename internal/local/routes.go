package local

import (
	"cmp"
	"net/http"

	"signoff/internal/local/store"
)

// access refuses a caller who may not use a route.
type access func(store.Caller) error

func only(allowed bool, otherwise string) error {
	if allowed {
		return nil
	}
	return store.Denied(otherwise)
}

func anyone(store.Caller) error { return nil }

func agents(c store.Caller) error {
	return only(c.Agent != "", "Asking takes an agent's token, and this one is a person's")
}

func people(c store.Caller) error {
	return only(c.Person != nil, "An agent's token can only ask and follow its own requests")
}

func reviewers(c store.Caller) error {
	const why = "The caller is neither on the reviewer roster nor a tenant admin"
	return cmp.Or(people(c), only(c.ReadsUpTo() != "", why))
}

func tenantAdmins(c store.Caller) error { return only(c.TenantAdmin, "This takes a tenant admin") }

func (r *Runtime) routes(identify identifier) http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, allowed access, answer endpoint) {
		mux.Handle(pattern, &handler{runtime: r, identify: identify, allowed: allowed, answer: answer})
	}
	route("GET /v1/approvals", reviewers, withRules(read(listApprovals)))
	route("GET /v1/approvals/{id}", reviewers, read(getApproval))
	route("POST /v1/approvals/{id}/complete", reviewers, decision(complete))
	route("POST /v1/approvals/{id}/audit-bundle", reviewers, read(auditBundle))
	route("GET /v1/export-signing-keys", people, read(signingKeys))

	route("GET /v1/approvals/reviewers", reviewers, read(listReviewers))
	route("GET /v1/approvals/reviewers/{id}", reviewers, read(getReviewer))
	route("POST /v1/approvals/reviewers", tenantAdmins, write(http.StatusCreated, register))
	route("POST /v1/approvals/reviewers/{id}/unregister", tenantAdmins, write(http.StatusOK, unregister))

	route("GET /v1/identity/whoami", anyone, read(whoami))
	route("GET /v1/identity/me/permissions", people, read(getPermissions))
	route("GET /v1/identity/users", tenantAdmins, read(listPeople))
	route("GET /v1/identity/users/{id}", people, read(getPerson))
	route("GET /v1/projects", people, read(listProjects))
	route("GET /v1/projects/{id}", people, read(getProject))

	route("GET /v1/runs/{id}", reviewers, read(getRun))
	route("GET /v1/runs/{id}/journal", reviewers, read(listJournal))
	route("GET /v1/conversations/{id}", reviewers, read(getConversation))
	route("GET /v1/conversations/{id}/messages", reviewers, read(listMessages))
	route("GET /v1/tools/{tool}", reviewers, read(getTool))
	route("GET /v1/tools/{tool}/versions/{version}", reviewers, read(getTool))
	route("GET /v1/agents/{agent}/promotions", reviewers, read(listPromotions))

	route("POST /signoff/v1/requests", agents, withRules(ask))
	route("POST /signoff/v1/rulings", agents, withRules(write(http.StatusOK, withBody(askRules))))
	route("POST /signoff/v1/messages/lacking", agents, read(withBody(listLacking)))
	route("POST /signoff/v1/screenings", agents, withRules(read(withBody(screen))))
	route("GET /signoff/v1/requests/{id}", agents, follow)
	route("POST /signoff/v1/requests/{id}/take", agents, write(http.StatusOK, take))
	route("POST /signoff/v1/requests/{id}/cancel", agents, write(http.StatusOK, withBody(cancel)))
	route("POST /signoff/v1/sessions", agents, withRules(write(http.StatusOK, withBody(reportSession))))
	route("POST /signoff/v1/calls", agents, write(http.StatusOK, withBody(reportCalls)))

	route("GET /signoff/v1/changes", reviewers, awaitChanges)
	route("GET /signoff/v1/sessions", reviewers, read(listSessions))
	route("POST /signoff/v1/approvals/{id}/approve", reviewers, withRules(decision(withBody(approveWith))))
	route("GET /signoff/v1/approvals/{id}/standing-offers", reviewers, withRules(read(onID((*store.Tx).StandingOffers))))
	route("POST /signoff/v1/approvals/{id}/take", reviewers, write(http.StatusOK, onID((*store.Tx).TakeApproval)))
	route("POST /signoff/v1/approvals/{id}/give-back", reviewers, write(http.StatusOK, onID((*store.Tx).GiveBack)))
	route("GET /signoff/v1/standing", reviewers, withRules(read(listStanding)))
	route("POST /signoff/v1/standing/{id}/revoke", reviewers,
		withRules(write(http.StatusOK, onID((*store.Tx).RevokeStanding))))
	route("GET /signoff/v1/audit", tenantAdmins, read(listEvents))

	route("/", anyone, unknownRoute)
	mux.HandleFunc("GET /health", r.health)
	for _, link := range []string{"/{$}", "/console/", "/console/approvals/{id}"} {
		mux.HandleFunc("GET "+link, r.explainLink)
	}
	return mux
}

func unknownRoute(c *call) (reply, error) {
	return reply{}, store.Refuse(http.StatusNotFound, "route-not-found", nil,
		"This runtime has no route %.10s %.200s", c.Method, c.URL.Path)
}

// health fails once the store's file is replaced, so that a supervisor restarts the server.
func (r *Runtime) health(w http.ResponseWriter, _ *http.Request) {
	answer := reply{status: http.StatusOK, body: []byte(`{"ok":true}`)}
	if err := r.Store.CheckFile(); err != nil {
		answer = reply{status: http.StatusServiceUnavailable, body: []byte(`{"ok":false}`)}
	}
	answer.send(w)
}
