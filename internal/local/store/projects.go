package store

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/safetext"
)

const (
	// MaxProjects bounds what agents can add by naming new ones. A hook names one for each folder.
	MaxProjects = 10_000
	// MaxNameLength bounds the names of people, agents, projects and tools, in characters.
	MaxNameLength = 128
)

// CleanName trims a name, and refuses one that could pass for another on a screen.
func CleanName(what, name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" || utf8.RuneCountInString(name) > MaxNameLength || safetext.LineWithSecrets(name) != name {
		return "", BadInput("The name of %s must be one line of 1 to %d characters, none of them hidden",
			what, MaxNameLength)
	}
	return name, nil
}

// Projects reads every project. The first is the default.
func (tx *Tx) Projects() []client.Project {
	return documents[client.Project](tx, `SELECT doc FROM projects ORDER BY rowid`)
}

// Project reads one project by its id. "default" stands for the first.
func (tx *Tx) Project(id string) (*client.Project, error) {
	const query = `SELECT doc FROM projects WHERE ?1 = 'default' OR doc ->> 'id' = ?1 ORDER BY rowid LIMIT 1`
	return found(document[client.Project](tx, query, id), "project", id)
}

// findProject reads a project by its name, slug or id. "" is the default, and a new name gives nil.
func (tx *Tx) findProject(name string) (*client.Project, error) {
	if strings.TrimSpace(name) == "" {
		return tx.Project("default")
	}
	name, err := CleanName("a project", name)
	if err != nil {
		return nil, err
	}
	slug := client.ProjectSlug(name)
	known := document[client.Project](tx, `SELECT doc FROM projects WHERE slug = ?`, slug)
	isID := len(slug) == len(uuid.Nil.String()) && uuid.Validate(slug) == nil
	if known != nil || !isID {
		return known, nil
	}
	project, err := tx.Project(slug)
	if err != nil {
		return nil, BadInput("No project has the id %s: give its name instead", slug)
	}
	return project, nil
}

// EnsureProject finds a project by its name, slug or id, and adds it if it is new. "" is the default.
func (tx *Tx) EnsureProject(name string) (*client.Project, error) {
	known, err := tx.findProject(name)
	if known != nil || err != nil {
		return known, err
	}
	name = strings.TrimSpace(name)
	slug := client.ProjectSlug(name)
	count, _ := one[int](tx, `SELECT count(*) FROM projects`)
	if count >= MaxProjects {
		return nil, BadInput("The store holds its limit of %d projects: name one of them", MaxProjects)
	}
	now := tx.Now.Format(time.RFC3339)
	project := &client.Project{
		ID: uuid.NewString(), TenantID: tx.Tenant.ID, OrgID: tx.Tenant.OrgID,
		Name: name, Slug: slug, IsDefault: count == 0, CreatedAt: now, UpdatedAt: now,
	}
	tx.exec(`INSERT INTO projects VALUES (?, ?)`, slug, tx.doc(project))
	return project, nil
}
