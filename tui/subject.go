package tui

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// pressOnSubject does what can be done with any approval in view.
func (w *workspace) pressOnSubject(shown subject, pressed keymap.Action) action {
	entry := shown.entry
	if entry == nil {
		return nil
	}
	keyOf := func(id string) inbox.Key { return inbox.Key{Source: shown.source, ID: id} }
	d := w.deploymentOf(shown.source)
	switch pressed {
	case keymap.Open:
		return openScreen{newPageScreen(w, keyOf(entry.ID), entry)}
	case keymap.OpenRun:
		return openRun(w, shown, entry.Provenance.RunID)
	case keymap.OpenEarlier:
		return openLinked(w, keyOf(entry.EscalatedFrom), sentOnFrom)
	case keymap.OpenLater:
		return openLinked(w, keyOf(entry.EscalatedTo), sentOnTo)
	case keymap.Exact:
		w.context.exact = !w.context.exact
		return nil
	case keymap.ShowSources:
		return openSources(w, shown)
	case keymap.CopyLink:
		address := d.Link(entry.ID)
		return sequence{
			copyText{address},
			flash{views.Plain.Of(address).And(views.Dim, "  copied, if your terminal allows it")},
		}
	case keymap.Take:
		return w.toggleTaken(shown)
	case keymap.SaveBundle:
		return saveBundle(d.API, entry)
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

func openLinked(w *workspace, key inbox.Key, words link) action {
	if key.ID == "" {
		return say(views.Dim, words.absent)
	}
	page := newPageScreen(w, key, nil)
	page.notFound = words.outOfReach
	return openScreen{page}
}

func saveBundle(api *client.Client, entry *approval.Entry) action {
	if !entry.Status.Closed() {
		return say(views.Dim, "An audit bundle is signed once the approval has closed.")
	}
	save := func(ctx context.Context) (string, error) {
		bundle, err := api.AuditBundle(ctx, entry.ID)
		if err != nil {
			return "", err
		}
		name := fmt.Sprintf("audit-%s-%s.json", url.PathEscape(entry.ID), time.Now().UTC().Format("20060102T150405Z"))
		path, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return path, renameio.WriteFile(path, bundle, 0o600, renameio.WithTempDir(filepath.Dir(path)))
	}
	return fetch(save, func(path string, err error) action {
		switch {
		case client.AsError(err).Code == "signing-not-configured":
			return say(views.Warn, "This runtime signs no audit bundles. Its operator can give it an export key.")
		case err != nil:
			return say(views.Bad, "The audit bundle was not saved. "+client.Explain(err))
		}
		return say(views.Good, "Saved the signed audit bundle as "+path)
	})
}
