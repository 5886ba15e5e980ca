// Package localtest gives tests a real embedded runtime to fill, and a wrapper that injects faults.
package localtest

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/sample"
	"signoff/internal/local/store"
)

// TB is what testing.T, testing.B and rapid.T have in common.
type TB interface {
	require.TestingT
	Helper()
	Cleanup(func())
}

// World is a runtime with the projects Support (the default) and Platform.
type World struct {
	Runtime *local.Runtime
	// URL is the address of Handler on loopback. The server starts on first use.
	URL func() string

	t     TB
	ahead atomic.Int64
	bare  func() http.Handler

	rulesPath      string
	offersFeatures atomic.Bool

	mu       sync.Mutex
	fault    Fault
	requests []Request
}

// New makes a world in memory, which ends with the test.
func New(t TB) *World {
	t.Helper()
	return At(t, "")
}

// At makes a world in a file, which other processes can share.
func At(t TB, path string) *World {
	t.Helper()
	w := &World{t: t}
	now := func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }
	folder, err := os.MkdirTemp("", "localtest")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(folder)) })
	w.rulesPath = filepath.Join(folder, "rules.toml")
	w.Runtime, err = local.Open(path, local.Options{
		Now: now, Throwaway: true, DefaultProject: "Support", Rules: store.RulesFile{Path: w.rulesPath, Own: true},
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, w.Runtime.Close()) })
	w.bare = sync.OnceValue(w.Runtime.Handler)
	w.URL = sync.OnceValue(w.listen)
	w.ProjectID("Platform")
	return w
}

// RulesPath is where the rules file is.
func (w *World) RulesPath() string { return w.rulesPath }

// Update changes the store directly.
func (w *World) Update(change func(*store.Tx) error) {
	w.t.Helper()
	require.NoError(w.t, w.Runtime.Store.Update(context.Background(), change))
}

// result is Update for a change or a read that gives a value.
func result[T any](w *World, run func(*store.Tx) (T, error)) (value T) {
	w.t.Helper()
	w.Update(func(tx *store.Tx) (err error) {
		value, err = run(tx)
		return err
	})
	return value
}

// User is a person with a token, or an agent with one.
type User = sample.User

// Reviewer adds a person to the roster.
func (w *World) Reviewer(name string, role client.Role) User {
	w.t.Helper()
	return w.Person(name, role, false)
}

// Person adds a person, who is off the roster if role is empty. Ada Okafor's email is ada@example.test.
func (w *World) Person(name string, role client.Role, tenantAdmin bool) User {
	w.t.Helper()
	var user User
	w.Update(func(tx *store.Tx) error {
		caller, err := sample.AddPerson(tx, name, role, tenantAdmin)
		if err == nil {
			user = *sample.UserOf(caller)
			_, user.Token = tx.CreateToken(name, user.UserID, 0)
		}
		return err
	})
	return user
}

// Agent makes an agent's token.
func (w *World) Agent(name string) User {
	w.t.Helper()
	agent := User{Name: name}
	w.Update(func(tx *store.Tx) error {
		_, agent.Token = tx.CreateToken(name, "", 0)
		return nil
	})
	return agent
}

// Client calls the runtime in process, past the faults and the request log.
func (w *World) Client(u User) *client.Client {
	return client.New("http://localtest", u.Token, client.InProcess(w.bare()))
}

// Ask describes an approval. The zero value is shop.clerk calling shop.refund with no arguments, due in 24 h.
type Ask = sample.Ask

// Add files an approval, after the earlier ones unless Age says otherwise.
func (w *World) Add(ask Ask) client.Approval {
	w.t.Helper()
	ask.Kind = cmp.Or(ask.Kind, client.KindToolCall)
	ask.Agent = cmp.Or(ask.Agent, "shop.clerk")
	ask.Tool = cmp.Or(ask.Tool, "shop.refund")
	ask.Deadline = cmp.Or(ask.Deadline, ask.Age+store.DefaultDeadline)
	return *result(w, func(tx *store.Tx) (*client.Approval, error) {
		approval, err := sample.File(tx, ask)
		if err == nil {
			approval.Wire = tx.JSON(approval)
		}
		return approval, err
	})
}

// Get reads an approval from the store, whatever its tier.
func (w *World) Get(id string) client.Approval {
	w.t.Helper()
	return *result(w, func(tx *store.Tx) (*client.Approval, error) { return tx.Approval(id) })
}

// Events reads the whole audit trail.
func (w *World) Events() []store.Event {
	w.t.Helper()
	return result(w, func(tx *store.Tx) ([]store.Event, error) {
		return slices.Collect(tx.Events(store.EventFilter{})), nil
	})
}

// ProjectID finds a project by name, and adds it if it is new.
func (w *World) ProjectID(name string) string {
	w.t.Helper()
	return result(w, func(tx *store.Tx) (*client.Project, error) { return tx.EnsureProject(name) }).ID
}

// CancelRun cancels a run, which withdraws what it waits on.
func (w *World) CancelRun(runID string) {
	w.t.Helper()
	w.Update(func(tx *store.Tx) error { return tx.EndRun(runID, client.RunCancelled, nil) })
}

// WriteRules replaces the runtime's rules file with one that has settled.
func (w *World) WriteRules(text string) {
	w.t.Helper()
	draft, anHourAgo := w.rulesPath+".new", time.Now().Add(-time.Hour)
	require.NoError(w.t, os.WriteFile(draft, []byte(text), 0o600))
	require.NoError(w.t, os.Chtimes(draft, anHourAgo, anHourAgo))
	require.NoError(w.t, os.Rename(draft, w.rulesPath))
	w.Runtime.Store.Wake()
}

// Advance moves the runtime's clock on.
func (w *World) Advance(d time.Duration) {
	w.ahead.Add(int64(d))
	w.Runtime.Store.Wake()
}
