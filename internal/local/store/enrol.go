package store

import (
	"cmp"
	"net/mail"
	"slices"
	"strings"

	"signoff/client"
)

// Enrolment describes a person to make a token for. Zero fields leave someone who is known as they are.
type Enrolment struct {
	Name, Email string
	// Role is standard by default for someone new.
	Role        client.Role
	TenantAdmin bool
}

// Enrol finds a person by email, or else by name, and adds them if they are new.
func (tx *Tx) Enrol(e Enrolment) (Caller, error) {
	known, err := tx.findPerson(&e)
	if err != nil {
		return Caller{}, err
	}
	if known.Person == nil {
		known.Person = &client.Person{DisplayName: e.Name}
		e.Role = cmp.Or(e.Role, client.Standard)
	}
	known.Person.PrimaryEmail = cmp.Or(known.Person.PrimaryEmail, e.Email)
	person := tx.SavePerson(*known.Person, known.TenantAdmin || e.TenantAdmin)
	if e.TenantAdmin && !known.TenantAdmin {
		tx.record(Event{Kind: EventRoster, Outcome: "made-tenant-admin", About: person.DisplayName})
	}
	if e.Role != "" && e.Role != known.Reviewer.Role {
		registration := client.Registration{UserID: person.UserID, Role: e.Role, DisplayName: person.DisplayName}
		if _, err := tx.Register("", registration); err != nil {
			return Caller{}, err
		}
	}
	return tx.Caller(person.UserID)
}

// findPerson also tidies the name and the email. It gives a zero Caller for someone new.
func (tx *Tx) findPerson(e *Enrolment) (known Caller, err error) {
	e.Name, err = CleanName("a person", strings.Join(strings.Fields(e.Name), " "))
	if err != nil {
		return known, err
	}
	if e.Email != "" {
		address, err := mail.ParseAddress(e.Email)
		if err != nil {
			return known, BadInput("%q is not an email address", e.Email)
		}
		e.Email = strings.ToLower(address.Address)
	}
	people := tx.People()
	for _, person := range people {
		if e.Email != "" && person.PrimaryEmail == e.Email {
			return tx.Caller(person.UserID)
		}
	}
	// Another email makes another person, whatever the name.
	namesakes := slices.DeleteFunc(people, func(p client.Person) bool {
		return !strings.EqualFold(p.DisplayName, e.Name) || e.Email != "" && p.PrimaryEmail != ""
	})
	switch len(namesakes) {
	case 0:
		return known, nil
	case 1:
		return tx.Caller(namesakes[0].UserID)
	}
	return known, BadInput("%d people are called %s: give the email of the one you mean", len(namesakes), e.Name)
}
