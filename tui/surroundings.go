package tui

import (
	"context"
	"maps"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/inbox"
	"signoff/views"
)

const (
	// cursorRest is how long the cursor has to rest before context is read, so that holding a key makes no requests.
	cursorRest = 200 * time.Millisecond
	keptProse  = 256
)

// surroundings is the context of the approval in view.
type surroundings struct {
	entry   *inbox.Entry
	context *inbox.Context
	cancel  context.CancelFunc
	// prose is rendered Markdown by its source. A nil value marks text that has to stay literal.
	prose map[string]views.Text
	exact bool
}

func (s *surroundings) forget() { s.entry = nil }

// watch follows the approval in view: it drops the read for the last one, and starts one for this.
func (m *model) watch(entry *inbox.Entry) {
	s := &m.around
	if entry == s.entry {
		return
	}
	if s.cancel != nil {
		s.cancel()
	}
	if s.entry, s.context = entry, nil; entry == nil {
		return
	}
	ctx, cancel := context.WithCancel(m.ctx)
	s.cancel = cancel
	if s.context = m.feed.CachedContext(entry); s.context != nil {
		m.renderProse()
		return
	}
	m.readContext(ctx, entry, cursorRest)
}

func (m *model) readContext(ctx context.Context, entry *inbox.Entry, wait time.Duration) {
	viewer, names := m.inbox.Viewer(), m.inbox.Names()
	m.do(func() tea.Msg {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
		found := m.feed.Context(ctx, entry, viewer, names)
		return apply(func() {
			if ctx.Err() != nil {
				return
			}
			m.around.context = found
			m.renderProse()
			if pause := time.Until(m.feed.ContextAllowedAt()); pause > 0 && len(found.Notes) > 0 {
				m.readContext(ctx, entry, max(pause, m.Poll))
			}
		})
	})
}

func (m *model) renderProse() {
	s := &m.around
	var sources []string
	for _, source := range m.subjectOf(s.entry, nil).ProseSources() {
		if _, done := s.prose[source]; !done && views.IsMarkdown(source) {
			sources = append(sources, source)
		}
	}
	if len(sources) == 0 {
		return
	}
	background(m, func(context.Context) (map[string]views.Text, error) {
		rendered := map[string]views.Text{}
		for _, source := range sources {
			rendered[source] = views.RenderProse(source)
		}
		return rendered, nil
	}, func(rendered map[string]views.Text, _ error) {
		if len(s.prose) < keptProse {
			maps.Copy(rendered, s.prose)
		}
		s.prose = rendered
		m.looks++
	})
}

// subjectOf gathers what the views show of an approval. row may be nil.
func (m *model) subjectOf(entry *inbox.Entry, row *inbox.Row) views.Subject {
	subject := views.Subject{Setting: m.setting(), Entry: entry, Prose: m.around.prose, Exact: m.around.exact}
	if entry == m.around.entry {
		subject.Context = m.around.context
	}
	if row != nil {
		subject.Gone, subject.Attempt = row.Gone, row.Attempt
	}
	return subject
}

// version is all that a document's layout depends on.
type version struct {
	entry        *inbox.Entry
	context      *inbox.Context
	result       inbox.Result
	gone, other  string
	exact        bool
	minute       int64
	looks, width int
	// revision is for a document that is not an approval's.
	revision int
}

func versionOf(s views.Subject) version {
	v := version{entry: s.Entry, context: s.Context, gone: s.Gone, exact: s.Exact, minute: s.Now.Unix() / 60}
	if s.Attempt.Item != nil {
		v.result = s.Attempt.Result
	}
	return v
}

// showDetail puts an approval in a reader.
func (m *model) showDetail(r *reader, subject views.Subject, size views.Size) {
	r.show(m, subject.ID, versionOf(subject), func() views.Layout { return views.Detail(subject) }, r.room(size))
}
