package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"signoff/internal/console"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/loop"
	"signoff/keymap"
	"signoff/views"
)

// blankStart spares a quick start the flash of an empty frame.
const blankStart = 40 * time.Millisecond

// terminal is what the root needs of the console.
type terminal interface {
	Size() (width, height int)
	Arrival() console.Arrival
	Unread() bool
	NoteLastReply()
	Show(console.Frame)
	Notify(text string)
	Copy(text string)
	Take() error
	Restore()
}

// app is the program's root. It routes input to the screen on top, and carries out what that answers.
// Only the loop's goroutine touches it.
type app struct {
	*workspace
	loop     loop.Loop
	terminal terminal
	// end makes Run return.
	end func()

	enter    enterGuard
	runOn    runOnWatch
	status   status
	notifier notifier
	// visible is false until there are rows to show, or blankStart has passed.
	visible          bool
	chrome           views.Screen
	startedAt        time.Time
	startsOnApproval bool
	// suspending asks Update to stop the process.
	suspending bool

	tabs map[keymap.Action]screen
	tab  keymap.Action
	// stack is the screens that lie over the tab.
	stack []screen
}

// posted is a function that another goroutine hands to the loop.
type posted func()

// newApp sends the first requests at once, while Bubble Tea is still setting up.
func newApp(options Options, on loop.Loop, term terminal, end func()) *app {
	w := &workspace{inbox: inbox.New(), unopened: options.Unopened, searches: options.Searches}
	w.theme.ASCII = console.ASCIIOnly()
	w.theme.SetBackground(views.UnknownBackground)
	w.size.Width, w.size.Height = term.Size()
	w.inbox.SetFilter(options.Filter)
	w.inbox.SetSort(options.Sort)

	a := &app{workspace: w, loop: on, terminal: term, end: end, tab: keymap.ShowInbox}
	a.startedAt = time.Now()
	a.startsOnApproval = options.Open.ID != ""
	a.notifier.quiet = options.Quiet
	w.inbox.InUse = a.holds
	for _, d := range options.Deployments {
		w.deployments = append(w.deployments, d.Watch(on, w.inbox, options.Limit, a.observe))
	}
	a.resetTabs()
	if options.Notice != "" {
		a.do(say(views.Dim, options.Notice))
	}
	if a.startsOnApproval {
		a.do(openScreen{newStartPage(w, options.Open)})
	}
	if options.Elsewhere != nil {
		a.do(w.lookElsewhere(options.Elsewhere))
	}
	on.After(blankStart, func() { a.visible = true })
	return a
}

func (a *app) Init() tea.Cmd { return nil }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case posted:
		msg()
	case tea.KeyPressMsg:
		a.press(msg)
	case tea.PasteMsg:
		a.paste(msg.Content)
	default:
		a.hearTerminal(msg)
	}
	for _, d := range a.deployments {
		d.PollIfOverdue()
	}
	a.do(a.followSubject(a.inView(), a.upNext()))
	a.arrange()
	if a.suspending {
		a.suspending = false
		return a, tea.Suspend
	}
	return a, nil
}

// hearTerminal takes in what the terminal says of itself.
func (a *app) hearTerminal(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.size.Width, a.size.Height = a.terminal.Size()
	case uv.PrimaryDeviceAttributesEvent:
		a.terminal.NoteLastReply()
	case tea.FocusMsg:
		for _, d := range a.deployments {
			d.PollUnlessJustDone()
		}
	case tea.ResumeMsg:
		a.resume()
	case tea.KeyboardEnhancementsMsg:
		a.shiftEnter = msg.SupportsKeyDisambiguation()
	case tea.BackgroundColorMsg:
		background := views.LightBackground
		if msg.IsDark() {
			background = views.DarkBackground
		}
		a.theme.SetBackground(background)
	case tea.ForegroundColorMsg:
		a.theme.SetForeground(msg.Color)
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			a.theme.Widths = ansi.GraphemeWidth
			a.layoutRevision++
		}
	}
}

func (a *app) resume() {
	a.size.Width, a.size.Height = a.terminal.Size()
	if err := a.terminal.Take(); err != nil {
		a.end()
	}
	for _, d := range a.deployments {
		d.PollNow()
	}
}

// observe takes in a deployment's event, and passes it on to the screens that follow such events.
func (a *app) observe(event deployment.Event) {
	if event.Failure != "" {
		a.do(flash{a.about(event.From.Source, views.Bad.Of(event.Failure))})
	}
	if len(event.Departed) > 0 {
		a.status.report(a.about(event.From.Source, views.Departures(event.Departed)))
	}
	if event.Renamed {
		a.layoutRevision++
		a.retireTwin(event.From)
	}
	if event.Tracked {
		a.ledger.track(a.deployments)
	}
	if event.Polled || event.Renamed {
		a.notifier.note(event.From, a.inbox, event.Arrived)
		a.ring()
	}
	a.tellFollowers(event)
}

// retireTwin keeps one person's approvals from being listed twice, once for each of two tokens.
// It drops the login that has just been identified, on which nothing can have been decided yet.
func (a *app) retireTwin(identified *deployment.Live) {
	isTwin := func(other *deployment.Live) bool { return other != identified && other.SameLogin(identified) }
	if slices.ContainsFunc(a.deployments, isTwin) && len(identified.Batches()) == 0 && len(a.stack) == 0 {
		identified.Retire()
		a.deployments = slices.DeleteFunc(a.deployments, func(d *deployment.Live) bool { return d == identified })
		a.resetTabs()
	}
}

func (a *app) resetTabs() {
	a.tabs = map[keymap.Action]screen{
		keymap.ShowInbox:     newInboxScreen(a.workspace),
		keymap.ShowHistory:   newHistoryScreen(a.workspace),
		keymap.ShowReviewers: newRosterScreen(a.workspace),
		keymap.ShowStanding:  newStandingScreen(a.workspace),
	}
	a.reloadTop()
}

func (a *app) tellFollowers(event deployment.Event) {
	for _, s := range append(slices.Clone(a.stack), a.tabs[a.tab]) {
		if follower, follows := s.(follower); follows {
			a.do(follower.follow(event))
		}
	}
}

// do carries out a screen's answer.
func (a *app) do(answer action) {
	switch answer := answer.(type) {
	case sequence:
		for _, next := range answer {
			a.do(next)
		}
	case openScreen:
		a.stack = append(a.stack, answer.screen)
		a.reloadTop()
	case closeScreen:
		a.close(answer.screen)
	case showTab:
		a.closeDownTo(0)
		a.tab = answer.tab
		a.reloadTop()
	case showRow:
		a.showRow(answer.page)
	case flash:
		a.status.flash = answer.text
	case copyText:
		a.terminal.Copy(answer.text)
	case recorded:
		a.runOn.begin(answer, len(a.stack), a.shiftEnter)
	case leaveRunOn:
		a.leaveRunOn(answer)
	case tellFollowers:
		a.tellFollowers(deployment.Event{})
	case quit:
		a.end()
	case task:
		a.loop.Go(func(ctx context.Context) {
			then := answer(ctx)
			if then != nil {
				a.loop.Post(func() { a.do(then()) })
			}
		})
	case delayed:
		a.loop.After(answer.wait, func() { a.do(answer.then()) })
	}
}
