package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/local"
	"signoff/internal/local/store"
	"signoff/internal/login"
	"signoff/internal/xdg"
)

// connection is a deployment, with what the command line knows of its login.
type connection struct {
	*deployment.Deployment
	// err is why the login could not be set up. Such a deployment has a name and nothing else.
	err error
	// fits reports whether a reference can be to an approval on this runtime.
	fits func(login.Reference) bool
	// embedded is true where a read costs no request.
	embedded bool
	// store is nil unless this process has opened its file.
	store *store.Store
	close func()
}

// connections is the runtimes that a command works on.
type connections []*connection

func (all connections) close() {
	for _, c := range all {
		c.close()
	}
}

// connectAll opens the logins that the flags, or the links and names among the references, pick. It makes no request.
// One that cannot be set up is among them with its err, but at least one has none.
func (f *loginFlags) connectAll(references ...login.Reference) (connections, error) {
	logins, err := f.find(references)
	if err != nil {
		return nil, err
	}
	stateDir, err := xdg.StateDir()
	if err != nil {
		return nil, err
	}
	var all connections
	var failures []error
	for _, found := range logins {
		c := open(found, stateDir)
		all = append(all, c)
		if c.err != nil {
			failures = append(failures, c.err)
		}
	}
	if len(failures) == len(all) {
		return nil, errors.Join(failures...)
	}
	return all, nil
}

// connect is connectAll for a command that works on one runtime.
func (f *loginFlags) connect() (*connection, error) {
	all, err := f.connectAll()
	if err != nil {
		return nil, err
	}
	if len(all) == 1 {
		return all[0], nil
	}
	all.close()
	var names []string
	for _, c := range all {
		names = append(names, c.Name)
	}
	return nil, misuse("this works on one runtime, and there are several: pick one with --profile (%s)",
		strings.Join(names, ", "))
}

func open(found login.Login, stateDir string) *connection {
	c := &connection{err: found.Err, fits: found.Fits, embedded: found.Store != "", close: func() {}}
	settings := deployment.Config{Name: found.Name, Title: found.Name, Colour: found.Colour, StateDir: stateDir}
	switch {
	case c.err != nil:
	case c.embedded:
		c.err = c.openStore(found.Store, &settings)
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

func (c *connection) openStore(path string, settings *deployment.Config) error {
	runtime, err := local.Open(path, local.Options{Rules: ownRules()})
	if err != nil {
		return err
	}
	handler, err := runtime.OwnerHandler()
	if err != nil {
		return errors.Join(err, runtime.Close())
	}
	c.store = runtime.Store
	c.close = func() { _ = runtime.Close() } // every change was committed when it was made
	settings.API = inProcessClient(handler)
	settings.Key = "local"
	settings.Link = func(id string) string { return inboxCommandFor(path) + " " + id }
	settings.Origin = "The embedded runtime keeps its data in " + path + "."
	return nil
}

// inboxCommandFor is the command that opens the Inbox on a store: this shell's, or else the default one.
func inboxCommandFor(store string) string {
	if own, _ := xdg.Store(); own != store {
		return "XDG_DATA_HOME= " + localInboxCommand
	}
	return localInboxCommand
}

func inProcessClient(handler http.Handler) *client.Client {
	return client.New("http://local.invalid", "", client.InProcess(handler))
}

func localStoreExists() bool {
	path, err := xdg.Store()
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
}
