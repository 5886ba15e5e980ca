package local

import (
	"signoff/client"
	"signoff/internal/local/store"
)

func whoami(tx *store.Tx, c *call) (client.Whoami, error) {
	me := client.Whoami{
		TenantID: tx.Tenant.ID, Scopes: []string{}, Actor: c.caller.Actor(), User: c.caller.Person,
		ReviewerRole: c.caller.Reviewer.Role, TenantAdmin: &c.caller.TenantAdmin,
		Features: client.Features{
			client.FeatureChanges, client.FeatureEdit, client.FeatureStanding, client.FeatureTake, client.FeatureReviews,
			client.FeatureSessions,
		},
	}
	if me.User != nil {
		me.UserID = me.User.UserID
	}
	if c.caller.TenantAdmin {
		me.Scopes = append(me.Scopes, "tenant-admin")
	}
	return me, nil
}

type permissions struct {
	TenantID string `json:"tenantId"`
	Tenant   struct {
		Admin  bool `json:"admin"`
		Member bool `json:"member"`
	} `json:"tenant"`
	Reviewer          reviewerAccess                 `json:"reviewer,omitzero"`
	Projects          []projectAccess                `json:"projects"`
	Capabilities      map[string]map[string][]string `json:"capabilities"`
	TokenCapabilities none                           `json:"tokenCapabilities"`
	Orgs              none                           `json:"orgs"`
	Teams             none                           `json:"teams"`
}

// none is a list that the contract requires and that is always empty here.
type none [0]string

type reviewerAccess struct {
	ID        string        `json:"id"`
	Role      client.Role   `json:"role"`
	Decides   []client.Role `json:"decides"`
	CanDecide bool          `json:"canDecide"`
}

type projectAccess struct {
	ProjectID string `json:"projectId"`
	Name      string `json:"name"`
	Role      string `json:"role"`
	Via       none   `json:"via"`
}

// getPermissions says that everyone is a viewer of every project: projects here group approvals, and guard nothing.
func getPermissions(tx *store.Tx, c *call) (permissions, error) {
	granted := permissions{TenantID: tx.Tenant.ID, Capabilities: capabilities()}
	granted.Tenant.Admin = c.caller.TenantAdmin
	granted.Tenant.Member = true
	if reviewer := c.caller.Reviewer; reviewer.ID != "" {
		granted.Reviewer = reviewerAccess{
			ID: reviewer.ID, Role: reviewer.Role, Decides: client.Roles[:reviewer.Role.Rank()], CanDecide: true,
		}
	}
	for _, project := range tx.Projects() {
		access := projectAccess{ProjectID: project.ID, Name: project.Name, Role: "viewer"}
		granted.Projects = append(granted.Projects, access)
	}
	return granted, nil
}

// capabilities names every role and type, as the contract requires. No role can do more than read here.
func capabilities() map[string]map[string][]string {
	actions := map[string][]string{}
	for _, kind := range []string{"project", "agent", "tool", "conversation", "run"} {
		actions[kind] = []string{"read"}
	}
	for _, kind := range []string{"flow", "guardrail", "eval_suite", "trigger", "secret", "env", "mcp_endpoint"} {
		actions[kind] = []string{}
	}
	return map[string]map[string][]string{"owner": actions, "admin": actions, "editor": actions, "viewer": actions}
}
