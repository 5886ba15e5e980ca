package client

import (
	"context"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// directoryPages bounds the roster, the people and the projects at 10,000 each.
const directoryPages = 100

// Whoami is the caller, as the runtime sees them.
type Whoami struct {
	TenantID string   `json:"tenantId"`
	Scopes   []string `json:"scopes"`
	UserID   string   `json:"userId,omitempty"`
	User     *Person  `json:"user,omitempty"`
	// Actor is user:<id> or service_account:<id>. Runtimes before 0.1.6 leave it out.
	Actor        string `json:"actor,omitempty"`
	ReviewerRole Role   `json:"reviewerRole,omitempty"`
	// TenantAdmin is absent when the authorization store is down; Scopes then tells.
	TenantAdmin *bool `json:"tenantAdmin,omitempty"`
	ReadOnly    bool  `json:"readOnly,omitempty"`
	// Features comes from signoff's own runtime only.
	Features Features `json:"signoffFeatures,omitempty"`
	// KeyRole is "admin" or "member". It is the key's role, not the reviewer's.
	KeyRole string `json:"role,omitempty"`
	// ProjectID is set for a key that is limited to one project.
	ProjectID string `json:"projectId,omitempty"`
}

// Permissions is the part of the caller's permissions that concerns reviewing.
type Permissions struct {
	Reviewer struct {
		ID string `json:"id"`
	} `json:"reviewer"`
}

// Person is someone in the tenant's directory.
type Person struct {
	UserID       string    `json:"userId"`
	TenantID     string    `json:"tenantId"`
	DisplayName  string    `json:"displayName,omitempty"`
	PrimaryEmail string    `json:"primaryEmail,omitempty"`
	CreatedAt    time.Time `json:"createdAt"`
}

// Reviewer is a row of the roster.
type Reviewer struct {
	ID            string    `json:"id"`
	TenantID      string    `json:"tenantId"`
	UserID        string    `json:"userId"`
	Role          Role      `json:"role"`
	DisplayName   string    `json:"displayName,omitempty"`
	CreatedAt     time.Time `json:"createdAt"`
	DeactivatedAt time.Time `json:"deactivatedAt,omitzero"`
}

// Active reports whether the reviewer is still on the roster.
func (r Reviewer) Active() bool { return r.DeactivatedAt.IsZero() }

// Registration puts a person on the roster.
type Registration struct {
	UserID      string `json:"userId"`
	Role        Role   `json:"role"`
	DisplayName string `json:"displayName,omitempty"`
}

// Project is a group of agents and their runs.
type Project struct {
	ID        string `json:"id"`
	TenantID  string `json:"tenantId"`
	OrgID     string `json:"orgId,omitempty"`
	Name      string `json:"name"`
	Slug      string `json:"slug"`
	IsDefault bool   `json:"isDefault"`
	// The contract types these two as plain strings.
	CreatedAt string `json:"createdAt"`
	UpdatedAt string `json:"updatedAt"`
}

// Called reports whether name is the project's name or its slug, in any letter case.
func (p Project) Called(name string) bool {
	return strings.EqualFold(p.Name, name) || strings.EqualFold(p.Slug, name)
}

// Whoami reads the caller's identity.
func (c *Client) Whoami(ctx context.Context) (*Whoami, error) {
	return get[Whoami](ctx, c, "/v1/identity/whoami", nil)
}

// Permissions fails with 501 on a runtime without an authorization store.
func (c *Client) Permissions(ctx context.Context) (*Permissions, error) {
	return get[Permissions](ctx, c, "/v1/identity/me/permissions", nil)
}

// People reads the directory, which only a tenant admin may. The API's own search knows no emails.
func (c *Client) People(ctx context.Context) (Listing[Person], error) {
	return newPager(c, "/v1/identity/users", nil, func(p Person) string { return p.UserID }).collect(ctx, directoryPages)
}

// Person reads one person, which only they or a tenant admin may.
func (c *Client) Person(ctx context.Context, userID string) (*Person, error) {
	return get[Person](ctx, c, "/v1/identity/users/"+url.PathEscape(userID), nil)
}

// Projects reads the projects that the caller may see.
func (c *Client) Projects(ctx context.Context) (Listing[Project], error) {
	return newPager(c, "/v1/projects", nil, func(p Project) string { return p.ID }).collect(ctx, directoryPages)
}

// Reviewers reads the roster, removed reviewers included.
func (c *Client) Reviewers(ctx context.Context) (Listing[Reviewer], error) {
	pager := newPager(c, "/v1/approvals/reviewers", nil, func(r Reviewer) string { return r.ID })
	return pager.collect(ctx, directoryPages)
}

// Register adds a reviewer, or overwrites the role and name of one who is there.
func (c *Client) Register(ctx context.Context, registration Registration) (*Reviewer, error) {
	return post[Reviewer](ctx, c, "/v1/approvals/reviewers", registration)
}

// Unregister takes a reviewer off the roster. Their past decisions stay.
func (c *Client) Unregister(ctx context.Context, reviewerID string) error {
	_, err := post[struct{}](ctx, c, "/v1/approvals/reviewers/"+url.PathEscape(reviewerID)+"/unregister", struct{}{})
	return err
}

// ProjectSlug drops what a runtime ignores in a project's name: "Web Shop" is web-shop.
func ProjectSlug(name string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || r == '-' || r == '_' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isGap), "-")
}
