// Package local is the embedded runtime: Kindgi's approvals API, and signoff's own routes for asking,
// as an http.Handler over a SQLite file.
package local

import (
	"context"
	"net/http"
	"os"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/local/store"
)

// Options tune a runtime, and are all its store's.
type Options = store.Options

// Runtime is an open store and the API over it. It is safe for concurrent use.
type Runtime struct {
	Store *store.Store
	// Drain makes long polls answer at once, so that a server can stop.
	Drain func()

	draining  chan struct{}
	publicURL string
	absent    absences
}

// Open opens the store at path, and creates it if it is not there.
func Open(path string, options Options) (*Runtime, error) {
	s, err := store.Open(path, options)
	if err != nil {
		return nil, err
	}
	r := &Runtime{Store: s, draining: make(chan struct{})}
	r.absent.since = map[string]time.Time{}
	r.Drain = sync.OnceFunc(func() { close(r.draining) })
	return r, nil
}

// Close waits for changes in progress, and closes the store.
func (r *Runtime) Close() error {
	r.Drain()
	return r.Store.Close()
}

// Handler serves callers who bring a bearer token.
func (r *Runtime) Handler() http.Handler {
	r.Store.Serve()
	return r.routes(func(tx *store.Tx, request *http.Request) (store.Caller, error) {
		scheme, secret, _ := strings.Cut(request.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			secret = ""
		}
		return tx.Authenticate(strings.TrimSpace(secret))
	})
}

// PersonHandler takes every request to be one person's. It is for use in process only.
func (r *Runtime) PersonHandler(userID string) http.Handler {
	return r.routes(func(tx *store.Tx, _ *http.Request) (store.Caller, error) { return tx.Caller(userID) })
}

// AgentHandler takes every request to be one agent's. It is for use in process only.
func (r *Runtime) AgentHandler(name string) http.Handler {
	return r.routes(func(*store.Tx, *http.Request) (store.Caller, error) { return store.Caller{Agent: name}, nil })
}

// OwnerHandler takes every request to be the OS user's. It is for use in process only. Whoever can
// write the file can do anything anyway, so each call makes them an admin reviewer and tenant admin again.
func (r *Runtime) OwnerHandler() (http.Handler, error) {
	ctx := context.Background()
	var userID string
	enrolled := false
	// A read comes first, so that the Inbox opens on a store that is locked or full.
	err := r.Store.Peek(ctx, func(tx *store.Tx) error {
		userID = uuid.NewSHA1(uuid.NameSpaceOID, []byte(tx.Tenant.ID+"/uid/"+strconv.Itoa(os.Getuid()))).String()
		enrolled = isAdmin(tx, userID)
		return nil
	})
	if err == nil && !enrolled {
		err = r.Store.Update(ctx, func(tx *store.Tx) error { return enrolOwner(tx, userID) })
	}
	if err != nil {
		return nil, err
	}
	return r.PersonHandler(userID), nil
}

func isAdmin(tx *store.Tx, userID string) bool {
	person, err := tx.Caller(userID)
	return err == nil && person.TenantAdmin && person.Reviewer.Role == client.Admin
}

func enrolOwner(tx *store.Tx, userID string) error {
	if isAdmin(tx, userID) {
		return nil // another process was quicker
	}
	owner, err := tx.Caller(userID)
	if err != nil {
		owner.Person = &client.Person{UserID: userID, DisplayName: ownerName()}
	}
	tx.SavePerson(*owner.Person, true)
	registration := client.Registration{UserID: userID, Role: client.Admin, DisplayName: owner.Person.DisplayName}
	_, err = tx.Register(owner.Actor(), registration)
	return err
}

func ownerName() string {
	account, err := user.Current()
	if err == nil && account.Username != "" {
		return account.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}
