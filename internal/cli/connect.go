package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/internal/local"
	"signoff/internal/login"
	"signoff/internal/xdg"
	"signoff/views"
)

// loginFlags pick the runtime.
type loginFlags struct {
	login.Request
	local bool
}

func (f *loginFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.URL, "url", "", "the runtime's address (default $"+login.URLVariable+", or the stored login)")
	flags.StringVar(&f.Token, "token", "", "your token; $"+login.TokenVariable+" keeps it out of the process list")
	flags.StringVar(&f.Profile, "profile", "", "a login named in signoff's config file")
	flags.BoolVar(&f.local, "local", false, "use the embedded runtime")
	flags.BoolVar(&f.AllowHTTP, "allow-http", false, "let the token travel to another machine in clear text")
	cmd.MarkFlagsMutuallyExclusive("local", "profile", "url")
	cmd.MarkFlagsMutuallyExclusive("local", "profile", "token")
}

// connection is a runtime, reached the same way whichever it is.
type connection struct {
	api  *client.Client
	feed *feed.Feed
	// name is for people, origin says where the login came from, and key sets its journal apart.
	name, origin, key string
	link              func(approvalID string) string
	// embedded is true where a read costs no request.
	embedded bool
	stateDir string
	close    func()
}

func (c *connection) journalDir(viewer inbox.Viewer) string {
	return decide.Dir(c.stateDir, c.key, viewer)
}

func inProcess(handler http.Handler, name string) *connection {
	api := client.New("http://"+name+".invalid", "", client.InProcess(handler))
	return &connection{api: api, feed: feed.New(api), name: name, key: name, embedded: true}
}

// connect finds the runtime that the flags, or the links among the references, name.
func (f *loginFlags) connect(references ...login.Reference) (*connection, error) {
	configPath, err := xdg.ConfigFile()
	if err != nil {
		return nil, err
	}
	if f.Config, err = login.ReadConfig(configPath); err != nil {
		return nil, err
	}
	for _, reference := range references {
		if reference.LinkBase != "" && (f.local || cmp.Or(f.LinkBase, reference.LinkBase) != reference.LinkBase) {
			return nil, misuse("the link to %s is for another runtime than the rest of the command: run it on its own", reference.LinkBase)
		}
		f.LinkBase = cmp.Or(f.LinkBase, reference.LinkBase)
	}
	connect := f.connectRemote
	if f.local {
		connect = connectLocal
	}
	c, err := connect()
	if err != nil {
		return nil, err
	}
	if c.stateDir, err = xdg.StateDir(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (f *loginFlags) connectRemote() (*connection, error) {
	found, err := login.Find(f.Request)
	if errors.Is(err, login.ErrNone) {
		return nil, fmt.Errorf(`%w in %s, or %s.

  To use Kindgi:       set %s and %s, or run kindgi auth login
  To look around:      signoff demo
  To use no server:    signoff --local`, err, login.Sources, f.Config.Path, login.URLVariable, login.TokenVariable)
	}
	if err != nil {
		return nil, err
	}
	api := client.New(found.URL.String(), found.Token, nil)
	name := found.URL.Host + found.URL.Path
	if found.Profile != "" {
		name = found.Profile + " · " + name
	}
	return &connection{
		api: api, feed: feed.New(api), name: name, key: found.URL.String(), link: found.Link, close: func() {},
		origin: fmt.Sprintf("The token for %s comes from %s.", found.URL, found.Origin),
	}, nil
}

func connectLocal() (*connection, error) {
	path, err := xdg.Store()
	if err != nil {
		return nil, err
	}
	runtime, err := local.Open(path, local.Options{})
	if err != nil {
		return nil, err
	}
	handler, err := runtime.OwnerHandler()
	if err != nil {
		return nil, errors.Join(err, runtime.Close())
	}
	c := inProcess(handler, "local")
	c.origin = "The embedded runtime keeps its data in " + path + "."
	c.link = func(id string) string { return localInboxCommand + " " + id }
	c.close = func() { _ = runtime.Close() } // every change was committed when it was made
	return c, nil
}

func localStoreExists() bool {
	path, err := xdg.Store()
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
}

// parseReferences reads the approvals that a command line names.
func parseReferences(args []string) ([]login.Reference, error) {
	references := make([]login.Reference, len(args))
	for i, arg := range args {
		var err error
		if references[i], err = login.ParseReference(arg); err != nil {
			return nil, misuse("%w", err)
		}
	}
	return references, nil
}

// resolve gives the whole ids, each once, in the order given.
func (c *connection) resolve(ctx context.Context, references []login.Reference) ([]string, error) {
	var prefixes, ids []string
	for _, reference := range references {
		if reference.Prefix {
			prefixes = append(prefixes, reference.ID)
		}
	}
	expanded, err := c.feed.Expand(ctx, prefixes)
	if err != nil {
		return nil, explained(err)
	}
	for _, reference := range references {
		if reference.Prefix {
			reference.ID, expanded = expanded[0], expanded[1:]
		}
		if !slices.Contains(ids, reference.ID) {
			ids = append(ids, reference.ID)
		}
	}
	return ids, nil
}

// setting starts to read who the viewer is and what things are called. The function it gives waits for that.
func (c *connection) setting(ctx context.Context) func() (views.Setting, error) {
	var identity feed.Identity
	var projects []client.Project
	var err error
	var reading sync.WaitGroup
	reading.Go(func() { identity, err = c.feed.Identify(ctx) })
	reading.Go(func() { projects, _ = c.feed.Projects(ctx) }) // without names, ids are shown
	return func() (views.Setting, error) {
		reading.Wait()
		return views.Setting{Viewer: identity.Viewer, Names: inbox.NewNames(projects, identity.Roster.Items, nil), Now: time.Now()}, explained(err)
	}
}

// entries reads the approvals that the references name.
func (c *connection) entries(ctx context.Context, references []login.Reference) ([]*inbox.Entry, error) {
	ids, err := c.resolve(ctx, references)
	if err != nil {
		return nil, err
	}
	entries, err := c.feed.Entries(ctx, ids)
	return entries, explained(err)
}
