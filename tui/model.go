package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// blankStart spares a quick start the flash of an empty frame.
const blankStart = 40 * time.Millisecond

// model is the program's root. Only the Update goroutine touches it.
type model struct {
	Options
	ctx       context.Context
	interrupt context.CancelFunc
	send      func(tea.Msg)
	queued    []tea.Cmd

	console *console
	enter   enterGuard
	theme   views.Theme
	size    views.Size
	// visible is false until there are rows to show, or blankStart has passed.
	visible bool
	// shiftEnter is true once the terminal has said that it can tell Shift+Enter from Enter.
	shiftEnter bool
	// looks changes whenever a document would be laid out differently for a reason outside its subject.
	looks int

	feed     *feed.Feed
	inbox    *inbox.Inbox
	polls    polls
	who      directory
	around   surroundings
	writes   *writes
	status   status
	notifier notifier

	tabs map[keymap.Action]screen
	tab  keymap.Action
	// stack is the screens that lie over the tab.
	stack []screen
}

func newModel(ctx context.Context, options Options, console *console) *model {
	m := &model{Options: options, ctx: ctx, console: console, size: console.size(), feed: feed.New(options.API), inbox: inbox.New(), tab: keymap.ShowInbox}
	m.theme.ASCII = asciiOnly()
	m.theme.SetBackground(views.UnknownBackground)
	m.writes = newWrites(m)
	m.inbox.SetFilter(options.Filter)
	m.inbox.SetSort(options.Sort)
	m.tabs = map[keymap.Action]screen{
		keymap.ShowInbox: newInboxScreen(m), keymap.ShowHistory: newHistoryScreen(m), keymap.ShowReviewers: &rosterScreen{m: m},
	}
	if options.Notice != "" {
		m.flash(views.Dim, options.Notice)
	}
	return m
}

// apply is a message that carries what to do with a result, back on the Update goroutine.
type apply func()

// background does work off the Update goroutine, and hands its result to then.
func background[T any](m *model, work func(context.Context) (T, error), then func(T, error)) {
	m.do(func() tea.Msg {
		result, err := work(m.ctx)
		return apply(func() { then(result, err) })
	})
}

func (m *model) after(wait time.Duration, then func()) {
	m.do(tea.Tick(wait, func(time.Time) tea.Msg { return apply(then) }))
}

func (m *model) do(cmd tea.Cmd) { m.queued = append(m.queued, cmd) }

func (m *model) drain() tea.Cmd {
	queued := m.queued
	m.queued = nil
	return tea.Batch(queued...)
}

// start sends the first requests while Bubble Tea is still setting up. Their results arrive through Init.
func (m *model) start() {
	m.tick()
	if m.OpenID != "" {
		m.openFromCommandLine()
	}
	m.after(blankStart, func() { m.visible = true })
	for i, cmd := range m.queued {
		result := make(chan tea.Msg, 1)
		go func() { result <- cmd() }()
		m.queued[i] = func() tea.Msg { return <-result }
	}
}

func (m *model) Init() tea.Cmd { return m.drain() }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case apply:
		msg()
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		m.noteInput()
		if field := m.field(); field != nil {
			field.paste(msg.Content)
		}
	case tea.WindowSizeMsg:
		m.size = m.console.size()
	case uv.PrimaryDeviceAttributesEvent:
		m.console.answer()
	case tea.FocusMsg:
		m.pollOnFocus()
	case tea.ResumeMsg:
		if m.size = m.console.size(); m.console.take() != nil {
			m.interrupt()
		}
		m.poll()
	case tea.KeyboardEnhancementsMsg:
		m.shiftEnter = msg.SupportsKeyDisambiguation()
	case tea.BackgroundColorMsg:
		if m.theme.SetBackground(views.LightBackground); msg.IsDark() {
			m.theme.SetBackground(views.DarkBackground)
		}
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			m.theme.Widths = ansi.GraphemeWidth
			m.looks++
		}
	}
	m.pollIfOverdue()
	m.watch(m.top().subject())
	return m, m.drain()
}

func (m *model) press(key tea.KeyPressMsg) {
	afterIgnoredEnter := m.noteInput()
	top, field := m.top(), m.field()
	action := keymap.Lookup(top.scope(), key.String())
	if field != nil && m.console.pasting() {
		// A paste that the terminal did not bracket keeps its tabs, and each of its line ends counts once.
		if key.Code == tea.KeyTab && top.scope() == keymap.Step {
			key, action = tea.KeyPressMsg{Text: "\t"}, keymap.None
		} else if action == keymap.NewLine && afterIgnoredEnter {
			return
		}
		if action == keymap.None && key.Text != "" {
			field.typeSoon(key.Text)
			return
		}
	}
	if !afterIgnoredEnter {
		m.status.flash = nil
	}
	if field != nil {
		field.settle()
	}
	switch confirmer, confirms := top.(confirmer); {
	case action == keymap.None && field != nil:
		field.press(key)
	case m.leavesStep(action):
		m.flash(views.Warn, "A step is still open: "+keymap.Key(keymap.Back)+" goes back to it.")
	case action == keymap.None && key.Code == tea.KeyEnter && top.scope() == keymap.Review:
		m.flash(views.Dim, "Enter records from the rationale: "+keymap.Key(keymap.Focus)+" goes back to it.")
	case action == keymap.Confirm && confirms:
		m.guardEnter(confirmer)
	case !top.act(action):
		m.act(action)
	}
}

// act does what means the same on every screen.
func (m *model) act(action keymap.Action) {
	switch action {
	case keymap.ShowInbox, keymap.ShowHistory, keymap.ShowReviewers:
		m.showTab(action)
	case keymap.ShowKeys:
		m.push(&helpScreen{m: m})
	case keymap.ShowOutcomes:
		m.push(newOutcomesScreen(m, ""))
	case keymap.Stop:
		m.writes.stop("")
	case keymap.Refresh:
		m.readAgain()
	case keymap.Bell:
		m.toggleBell()
	case keymap.Back:
		m.pop()
	case keymap.Quit:
		m.quit()
	case keymap.Suspend:
		if underJobControl() {
			m.console.giveBack()
			m.do(tea.Suspend)
		} else {
			m.flash(views.Dim, "There is no shell to suspend to.")
		}
	case keymap.Interrupt:
		m.interrupt()
	default:
		if entry := m.top().subject(); entry != nil {
			m.actOn(entry, action)
		}
	}
}

func (m *model) setting() views.Setting {
	return views.Setting{Viewer: m.inbox.Viewer(), Names: m.inbox.Names(), Now: time.Now()}
}
