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
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// actOn does what can be done with any approval in view.
func (m *model) actOn(entry *inbox.Entry, action keymap.Action) {
	switch action {
	case keymap.Open:
		m.push(newPageScreen(m, entry.ID, entry))
	case keymap.OpenRun:
		m.openRun(entry.Provenance.RunID, entry)
	case keymap.OpenEarlier:
		m.openLinked(entry.EscalatedFrom, "It was not sent on from an earlier approval.")
	case keymap.OpenLater:
		m.openLinked(entry.EscalatedTo, notSentOn)
	case keymap.Exact:
		m.around.exact = !m.around.exact
	case keymap.CopyLink:
		link := m.Link(entry.ID)
		m.do(tea.SetClipboard(link))
		m.status.flash = views.Plain.Of(link).And(views.Dim, "  copied, if your terminal allows it")
	case keymap.SaveBundle:
		m.saveBundle(entry)
	default:
	}
}

const notSentOn = "It has not been sent on."

func (m *model) openLinked(id, otherwise string) {
	if id == "" {
		m.flash(views.Dim, otherwise)
		return
	}
	m.push(newPageScreen(m, id, nil))
}

func (m *model) openRun(id string, from *inbox.Entry) {
	if id == "" {
		m.flash(views.Dim, "No run is linked to it.")
		return
	}
	run := &runScreen{m: m, id: id, from: from}
	m.push(run)
	run.reload()
}

func (m *model) saveBundle(entry *inbox.Entry) {
	if !entry.Status.Closed() {
		m.flash(views.Dim, "An audit bundle is signed once the approval has closed.")
		return
	}
	background(m, func(ctx context.Context) (string, error) {
		bundle, err := m.API.AuditBundle(ctx, entry.ID)
		if err != nil {
			return "", err
		}
		path, err := filepath.Abs(fmt.Sprintf("audit-%s-%s.json", url.PathEscape(entry.ID), time.Now().UTC().Format("20060102T150405Z")))
		if err != nil {
			return "", err
		}
		return path, renameio.WriteFile(path, bundle, 0o600, renameio.WithTempDir(filepath.Dir(path)))
	}, func(path string, err error) {
		switch {
		case client.AsError(err).Code == "signing-not-configured":
			m.flash(views.Warn, "This runtime signs no audit bundles. Its operator can give it an export key.")
		case err != nil:
			m.flash(views.Bad, "The audit bundle was not saved. "+client.Explain(err))
		default:
			m.flash(views.Good, "Saved the signed audit bundle as "+path)
		}
	})
}
