package cmdutil

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/lists"
	"signoff/internal/local"
	"signoff/internal/local/store"
	"signoff/internal/login"
	"signoff/internal/wording"
	"signoff/internal/xdg"
)

// Connection is a deployment, with what the command line knows of its login.
type Connection struct {
	*deployment.Deployment
	// Err is why the login could not be set up. Such a deployment has a name and nothing else.
	Err error
	// Fits reports whether a reference can be to an approval on this runtime.
	Fits func(login.Reference) bool
	// Embedded is true where a read costs no request.
	Embedded bool
	// Store is nil unless this process has opened its file.
	Store *store.Store
	Close func()
}

// Connections is the runtimes that a command works on.
type Connections []*Connection

// Close closes each of them.
func (all Connections) Close() {
	for _, c := range all {
		c.Close()
	}
}

// ConnectAll opens the logins that the flags, or the links and names among the references, pick. It makes no request.
// One that cannot be set up is among them with its Err, but at least one has none.
func (f *LoginFlags) ConnectAll(references ...login.Reference) (Connections, error) {
	logins, err := f.Find(references)
	if err != nil {
		return nil, err
	}
	stateDir, err := xdg.StateDir()
	if err != nil {
		return nil, err
	}
	all := lists.Map(logins, func(found login.Login) *Connection { return open(found, stateDir) })
	failures := lists.Map(all, func(c *Connection) error { return c.Err })
	if !slices.Contains(failures, nil) {
		return nil, errors.Join(failures...)
	}
	return all, nil
}

// Connect is ConnectAll for a command that works on one runtime.
func (f *LoginFlags) Connect() (*Connection, error) {
	all, err := f.ConnectAll()
	if err != nil {
		return nil, err
	}
	if len(all) == 1 {
		return all[0], nil
	}
	all.Close()
	names := wording.Join(all, ", ", func(c *Connection) string { return c.Name })
	return nil, Misuse("this works on one runtime, and there are several: pick one with --profile (%s)", names)
}

func open(found login.Login, stateDir string) *Connection {
	c := &Connection{Err: found.Err, Fits: found.Fits, Embedded: found.Store != "", Close: func() {}}
	settings := deployment.Config{Name: found.Name, Title: found.Name, Colour: found.Colour, StateDir: stateDir}
	switch {
	case c.Err != nil:
	case c.Embedded:
		c.Err = c.openStore(found.Store, &settings)
	default:
		settings.API = client.New(found.URL.String(), found.Token, nil)
		settings.Key = found.URL.String()
		settings.Link = found.Link
		settings.Origin = fmt.Sprintf("The token for %s comes from %s.", found.URL, found.Origin)
		settings.Title = found.URL.Host + found.URL.Path
		if found.IsProfile {
			settings.Title = found.Name + " · " + settings.Title
		}
	}
	c.Deployment = deployment.New(settings)
	return c
}

func (c *Connection) openStore(path string, settings *deployment.Config) error {
	runtime, err := local.Open(path, local.Options{Rules: OwnRules()})
	if err != nil {
		return err
	}
	handler, err := runtime.OwnerHandler()
	if err != nil {
		return errors.Join(err, runtime.Close())
	}
	c.Store = runtime.Store
	c.Close = func() { _ = runtime.Close() } // every change was committed when it was made
	settings.API = InProcessClient(handler)
	settings.Key = "local"
	settings.Link = func(id string) string { return InboxCommandFor(path) + " " + id }
	settings.Origin = "The embedded runtime keeps its data in " + path + "."
	return nil
}

// InboxCommandFor is the command that opens the Inbox on a store: this shell's, or else the default one.
func InboxCommandFor(store string) string {
	if own, _ := xdg.Store(); own != store {
		return "XDG_DATA_HOME= " + LocalInboxCommand
	}
	return LocalInboxCommand
}

// InProcessClient calls a runtime in this process, with no network.
func InProcessClient(handler http.Handler) *client.Client {
	return client.New("http://local.invalid", "", client.InProcess(handler))
}

// Failure words what went wrong on one of several runtimes.
func (c *Connection) Failure(err error) string { return c.Name + ": " + client.Explain(err) }

// Label is an id as the commands print it: NAME/ID where there are several runtimes.
func (c *Connection) Label(id string, several bool) string {
	if !several {
		return id
	}
	return c.Name + "/" + id
}
