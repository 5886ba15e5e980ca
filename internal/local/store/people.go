package store

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/uuid"

	"signoff/client"
)

// Caller is who a request comes from: a person or an agent, never both.
type Caller struct {
	Person      *client.Person
	TenantAdmin bool
	// Reviewer is the person's row on the roster, and zero unless it is active.
	Reviewer client.Reviewer
	Agent    string
}

// Actor names the caller as approvals do.
func (c Caller) Actor() string {
	if c.Person == nil {
		return "service_account:" + c.Agent
	}
	return "user:" + c.Person.UserID
}

// ReadsUpTo is the highest tier that the caller may read, or "" for none.
func (c Caller) ReadsUpTo() client.Role {
	if c.TenantAdmin {
		return client.Admin
	}
	return c.Reviewer.Role
}

// Caller reads what a person may do now.
func (tx *Tx) Caller(userID string) (Caller, error) {
	person, err := tx.Person(userID)
	if err != nil {
		return Caller{}, err
	}
	caller := Caller{Person: person}
	caller.TenantAdmin, _ = one[bool](tx, `SELECT tenant_admin FROM people WHERE id = ?`, userID)
	if reviewer := tx.rosterRow(userID); reviewer != nil && reviewer.Active() {
		caller.Reviewer = *reviewer
	}
	return caller, nil
}

// SavePerson adds someone to the directory, or updates them if they have a user id that is there.
func (tx *Tx) SavePerson(person client.Person, tenantAdmin bool) client.Person {
	person.UserID = cmp.Or(person.UserID, uuid.NewString())
	person.TenantID = tx.Tenant.ID
	person.CreatedAt = cmp.Or(person.CreatedAt, tx.Now)
	tx.exec(`
		INSERT INTO people VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET tenant_admin = excluded.tenant_admin, doc = excluded.doc`,
		person.UserID, tenantAdmin, tx.doc(person))
	return person
}

// Person reads one entry of the directory.
func (tx *Tx) Person(userID string) (*client.Person, error) {
	return found(document[client.Person](tx, `SELECT doc FROM people WHERE id = ?`, userID), "user", userID)
}

// People reads the directory, oldest first.
func (tx *Tx) People() []client.Person {
	return documents[client.Person](tx, `SELECT doc FROM people ORDER BY rowid`)
}

// Reviewers reads the roster, oldest first, with those who were removed.
func (tx *Tx) Reviewers() []client.Reviewer {
	return documents[client.Reviewer](tx, `SELECT doc FROM reviewers ORDER BY rowid`)
}

// Reviewer reads one row of the roster.
func (tx *Tx) Reviewer(id string) (*client.Reviewer, error) {
	return found(document[client.Reviewer](tx, `SELECT doc FROM reviewers WHERE id = ?`, id), "reviewer", id)
}

func (tx *Tx) rosterRow(userID string) *client.Reviewer {
	return document[client.Reviewer](tx, `SELECT doc FROM reviewers WHERE user_id = ?`, userID)
}

// Register puts a person on the roster. One who is or was on it keeps their row, with the new role.
func (tx *Tx) Register(actor string, registration client.Registration) (*client.Reviewer, error) {
	if registration.Role.Rank() == 0 {
		return nil, BadInput("role must be standard, senior or admin")
	}
	if _, err := tx.Person(registration.UserID); err != nil {
		return nil, BadInput("userId must be the id of a person in the directory")
	}
	reviewer := cmp.Or(tx.rosterRow(registration.UserID),
		&client.Reviewer{ID: uuid.NewString(), TenantID: tx.Tenant.ID, UserID: registration.UserID, CreatedAt: tx.Now})
	reviewer.Role = registration.Role
	reviewer.DisplayName = cmp.Or(registration.DisplayName, reviewer.DisplayName)
	reviewer.DeactivatedAt = time.Time{}
	tx.saveReviewer(actor, "registered", reviewer)
	return reviewer, nil
}

// Unregister takes a reviewer off the roster. Their row stays, for their past decisions.
func (tx *Tx) Unregister(actor, reviewerID string) error {
	reviewer, err := tx.Reviewer(reviewerID)
	if err == nil && reviewer.Active() {
		reviewer.DeactivatedAt = tx.Now
		tx.saveReviewer(actor, "removed", reviewer)
	}
	return err
}

func (tx *Tx) saveReviewer(actor, outcome string, reviewer *client.Reviewer) {
	tx.exec(`INSERT INTO reviewers VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc`,
		reviewer.ID, reviewer.UserID, tx.doc(reviewer))
	tx.announced = true
	event := Event{
		Kind: EventRoster, Outcome: outcome, Actor: actor,
		About: cmp.Or(reviewer.DisplayName, reviewer.UserID), Role: reviewer.Role,
	}
	person, err := tx.Person(strings.TrimPrefix(actor, "user:"))
	if err == nil {
		event.ActorName = person.DisplayName
	}
	tx.record(event)
	tx.giveBackBeyond(reviewer, event)
	tx.followMaker(reviewer)
}
