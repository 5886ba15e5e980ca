package local

import (
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/local/store"
)

func listReviewers(tx *store.Tx, c *call) (client.Page[client.Reviewer], error) {
	role := client.Role(c.URL.Query().Get("role"))
	if role != "" && role.Rank() == 0 {
		return client.Page[client.Reviewer]{}, store.BadInput("role must be standard, senior or admin")
	}
	return paginate(c, slices.DeleteFunc(tx.Reviewers(), func(r client.Reviewer) bool {
		return role != "" && r.Role != role
	}))
}

func getReviewer(tx *store.Tx, c *call) (*client.Reviewer, error) { return tx.Reviewer(c.id()) }

func register(tx *store.Tx, c *call) (*client.Reviewer, error) {
	body, err := decode[struct {
		UserID      string      `json:"userId"`
		Role        client.Role `json:"role"`
		DisplayName *string     `json:"displayName"`
	}](c)
	registration := client.Registration{UserID: strings.ToLower(body.UserID), Role: body.Role}
	if err == nil && body.DisplayName != nil {
		registration.DisplayName, err = store.CleanName("a reviewer", *body.DisplayName)
	}
	if err != nil {
		return nil, err
	}
	return tx.Register(c.caller.Actor(), registration)
}

type unregistered struct {
	ReviewerID   string `json:"reviewerId"`
	Unregistered bool   `json:"unregistered"`
}

func unregister(tx *store.Tx, c *call) (unregistered, error) {
	return unregistered{ReviewerID: c.id(), Unregistered: true}, tx.Unregister(c.caller.Actor(), c.id())
}

// listPeople matches query against the start of a name, as Kindgi does.
func listPeople(tx *store.Tx, c *call) (client.Page[client.Person], error) {
	prefix := strings.ToLower(strings.TrimSpace(c.URL.Query().Get("query")))
	return paginate(c, slices.DeleteFunc(tx.People(), func(p client.Person) bool {
		return !strings.HasPrefix(strings.ToLower(p.DisplayName), prefix)
	}))
}

func getPerson(tx *store.Tx, c *call) (*client.Person, error) {
	if err := tenantAdmins(c.caller); err != nil && c.id() != c.caller.Person.UserID {
		return nil, err
	}
	return tx.Person(c.id())
}

func listProjects(tx *store.Tx, c *call) (client.Page[client.Project], error) {
	query := c.URL.Query()
	part, orgID := strings.ToLower(query.Get("nameContains")), query.Get("orgId")
	return paginate(c, slices.DeleteFunc(tx.Projects(), func(p client.Project) bool {
		return !strings.Contains(strings.ToLower(p.Name), part) || orgID != "" && !strings.EqualFold(orgID, p.OrgID)
	}))
}

func getProject(tx *store.Tx, c *call) (*client.Project, error) { return tx.Project(c.id()) }
