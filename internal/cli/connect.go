package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/config"
	"signoff/internal/decide"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/internal/local"
	"signoff/internal/login"
	"signoff/internal/xdg"
)

// loginFlags pick the runtimes. Config is filled in when they connect.
type loginFlags struct {
	login.Request
	cmd *cobra.Command
}

// register adds the flags of a command that works on one runtime.
func (f *loginFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.URL, "url", "", "the runtime's address (default $"+login.URLVariable+", or the stored login)")
	flags.StringVar(&f.Token, "token", "", "your token; $"+login.TokenVariable+" keeps it out of the process list")
	flags.StringArrayVar(&f.Profiles, "profile", nil,
		"the login of this `name`, in signoff's config file or Kindgi's (default $"+login.ProfileVariable+")")
	flags.BoolVar(&f.Local, "local", false, "use the embedded runtime")
	flags.BoolVar(&f.AllowHTTP, "allow-http", false, "let the token travel to another machine in clear text")
	cmd.MarkFlagsMutuallyExclusive("local", "url")
	cmd.MarkFlagsMutuallyExclusive("local", "token")
}

// registerSeveral adds the flags of a command that works on any number of runtimes.
func (f *loginFlags) registerSeveral(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().BoolVar(&f.All, "all", false, "use every login: all profiles, Kindgi's own, and the embedded runtime")
	cmd.Flag("profile").Usage += "; repeat it for several"
}

func (f *loginFlags) check() error {
	if err := refuseEmpty(f.cmd, "url", "token"); err != nil {
		return err
	}
	if slices.ContainsFunc(f.Profiles, func(name string) bool { return strings.TrimSpace(name) == "" }) {
		return misuse("--profile is empty: give it a name, or leave it out")
	}
	overrides := f.URL != "" || f.Token != ""
	if overrides && len(f.Profiles) > 0 && (len(f.Profiles) > 1 || f.All) {
		return misuse("--url and --token are for one login, and there are several: leave them out")
	}
	return nil
}

// connection is a runtime, reached the same way whichever it is.
type connection struct {
	// name is one word that no other login has, and title is the name with the address.
	name, title string
	// colour is as the profile has it.
	colour string
	// err is why the login could not be set up. Such a connection has no api and no feed.
	err  error
	api  *client.Client
	feed *feed.Feed
	// origin says where the login came from, and key sets its journal apart.
	origin, key string
	link        func(approvalID string) string
	// fits reports whether a reference can be to an approval on this runtime.
	fits func(login.Reference) bool
	// embedded is true where a read costs no request.
	embedded bool
	stateDir string
	close    func()
}

func (c *connection) journalDir(viewer inbox.Viewer) string {
	return decide.Dir(c.stateDir, c.key, viewer)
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
		c := open(found)
		c.stateDir = stateDir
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
func (f *loginFlags) connect(references ...login.Reference) (*connection, error) {
	all, err := f.connectAll(references...)
	if err != nil {
		return nil, err
	}
	if len(all) == 1 {
		return all[0], nil
	}
	all.close()
	var names []string
	for _, c := range all {
		names = append(names, c.name)
	}
	return nil, misuse("this works on one runtime, and there are several: pick one with --profile (%s)",
		strings.Join(names, ", "))
}

func (f *loginFlags) find(references []login.Reference) ([]login.Login, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	var err error
	f.Config, err = config.Load()
	if err != nil {
		return nil, err
	}
	f.References = references
	logins, err := login.Find(f.Request)
	if errors.Is(err, login.ErrNone) {
		return nil, fmt.Errorf(`%w in %s, or %s.

  To use Kindgi:       set %s and %s, or run kindgi auth login
  To look around:      signoff demo
  To use no server:    signoff --local`, err, login.Sources, f.Config.Path, login.URLVariable, login.TokenVariable)
	}
	return logins, err
}

func open(found login.Login) *connection {
	var c *connection
	switch {
	case found.Err != nil:
		c = unusable(found.Err)
	case found.Store != "":
		c = openStore(found.Store)
	default:
		c = openRemote(found)
	}
	c.name = found.Name
	c.title = found.Name
	if found.URL != nil {
		c.title = found.URL.Host + found.URL.Path
	}
	if found.IsProfile {
		c.title = found.Name + " · " + c.title
	}
	c.colour = found.Colour
	c.fits = found.Fits
	return c
}

func unusable(err error) *connection { return &connection{err: err, close: func() {}} }

func openRemote(found login.Login) *connection {
	api := client.New(found.URL.String(), found.Token, nil)
	return &connection{
		api: api, feed: feed.New(api), key: found.URL.String(), link: found.Link, close: func() {},
		origin: fmt.Sprintf("The token for %s comes from %s.", found.URL, found.Origin),
	}
}

func openStore(path string) *connection {
	runtime, err := local.Open(path, local.Options{})
	if err != nil {
		return unusable(err)
	}
	handler, err := runtime.OwnerHandler()
	if err != nil {
		return unusable(errors.Join(err, runtime.Close()))
	}
	c := inProcess(handler, "local")
	c.origin = "The embedded runtime keeps its data in " + path + "."
	c.link = func(id string) string { return inboxCommandFor(path) + " " + id }
	c.close = func() { _ = runtime.Close() } // every change was committed when it was made
	return c
}

// inboxCommandFor is the command that opens the Inbox on a store: this shell's, or else the default one.
func inboxCommandFor(store string) string {
	if own, _ := xdg.Store(); own != store {
		return "XDG_DATA_HOME= " + localInboxCommand
	}
	return localInboxCommand
}

func inProcess(handler http.Handler, name string) *connection {
	api := client.New("http://"+name+".invalid", "", client.InProcess(handler))
	return &connection{api: api, feed: feed.New(api), name: name, title: name, key: name, embedded: true}
}

func localStoreExists() bool {
	path, err := xdg.Store()
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
}
