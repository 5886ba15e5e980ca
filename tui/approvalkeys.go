package tui

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/renameio/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/tmux"
	"signoff/keymap"
	"signoff/views"
)

// pressOnApproval does what can be done with any approval in view.
func (a *app) pressOnApproval(shown shownApproval, pressed keymap.Action) action {
	if turnOf(pressed) != 0 {
		return a.turnPage(pressed)
	}
	entry := shown.entry
	if entry == nil {
		return nil
	}
	keyOf := func(id string) inbox.Key { return inbox.Key{Source: shown.source, ID: id} }
	d := a.deployments.of(shown.source)
	switch pressed {
	case keymap.Open:
		return openPage{key: keyOf(entry.ID), known: entry}
	case keymap.OpenRun:
		return openRun{shown, entry.Provenance.RunID}
	case keymap.OpenEarlier:
		return openLinked(keyOf(entry.EscalatedFrom), sentOnFrom)
	case keymap.OpenLater:
		return openLinked(keyOf(entry.EscalatedTo), sentOnTo)
	case keymap.Exact:
		a.details.exact = !a.details.exact
		return nil
	case keymap.ShowSources:
		return openSources(a.display, a.deployments, a.details, shown)
	case keymap.CopyLink:
		address := d.Link(entry.ID)
		return sequence{
			copyText{address},
			flash{views.Plain.Of(address).And(views.Dim, "  copied, if your terminal allows it")},
		}
	case keymap.GoToPane:
		return goToPane(shown.source.Sessions.Find(entry.Agent, entry.Session).Pane)
	case keymap.Take:
		return a.toggleTaken(shown)
	case keymap.SaveBundle:
		return saveBundle(d, entry)
	default:
		return nil
	}
}

// link has the words for an approval that another one points to: if there is none, and if it cannot be read.
type link struct{ absent, outOfReach string }

var (
	sentOnTo   = link{"It has not been sent on.", approval.SentOutOfReach}
	sentOnFrom = link{"It was not sent on from an earlier approval.", approval.SentFromOutOfReach}
)

func openLinked(key inbox.Key, words link) action {
	if key.ID == "" {
		return say(views.Dim, words.absent)
	}
	return openPage{key: key, notFound: words.outOfReach}
}

func saveBundle(d *deployment.Live, entry *approval.Entry) action {
	if !entry.Status.Closed() {
		return say(views.Dim, "An audit bundle is signed once the approval has closed.")
	}
	return command(func() tea.Msg {
		path, err := writeBundle(d, entry.ID)
		switch {
		case client.AsError(err).Code == "signing-not-configured":
			return say(views.Warn, "This runtime signs no audit bundles. Its operator can give it an export key.")
		case err != nil:
			return say(views.Bad, "The audit bundle was not saved. "+client.Explain(err))
		}
		return say(views.Good, "Saved the signed audit bundle as "+path)
	})
}

func writeBundle(d *deployment.Live, id string) (path string, err error) {
	bundle, err := d.API.AuditBundle(d.Context(), id)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("audit-%s-%s.json", url.PathEscape(id), time.Now().UTC().Format("20060102T150405Z"))
	path, err = filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, bundle, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

func goToPane(pane client.Pane) action {
	return command(func() tea.Msg {
		if err := tmux.GoTo(context.Background(), pane); err != nil {
			return say(views.Warn, "No pane to go to: "+err.Error()+".")
		}
		return nil
	})
}
