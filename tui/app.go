package tui

import (
	"context"
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"signoff/internal/config"
	"signoff/internal/console"
	"signoff/internal/crash"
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
// Only Bubble Tea's event loop touches it.
type app struct {
	terminal terminal
	// ctx ends with the program, and end brings that about.
	ctx context.Context
	end func()

	// Each screen is given those of these parts that it needs.
	display     *display
	deployments *deploymentSet
	inbox       *inbox.Inbox
	overview    *overview
	details     *details
	batchLog    *batchLog
	searches    []config.Search
	takeBackFor time.Duration

	lastTake takePress
	enter    enterGuard
	runOn    runOnWatch
	status   status
	notifier notifier
	// visible is false until there are rows to show, or blankStart has passed.
	visible          bool
	chrome           views.Screen
	startedAt        time.Time
	startsOnApproval bool
	// commands is what the next return from Init or Update hands to Bubble Tea.
	commands []tea.Cmd

	tabs map[keymap.Action]screen
	tab  keymap.Action
	// stack is the screens that lie over the tab.
	stack []screen
}

type (
	// watchMsg is a step of a deployment's watch, which knows nothing of Bubble Tea. It runs on the event loop,
	// and reports to observe.
	watchMsg func()
	// blankStartOverMsg says that blankStart has passed.
	blankStartOverMsg struct{}
)

// newApp starts to watch the deployments, so the first requests leave while Bubble Tea is still setting up.
func newApp(options Options, on loop.Loop, term terminal, end func()) *app {
	a := &app{
		terminal: term, ctx: on.Context, end: end, tab: keymap.ShowInbox,
		display:     &display{theme: &views.Theme{ASCII: console.ASCIIOnly()}},
		deployments: &deploymentSet{unopened: options.Unopened},
		inbox:       inbox.New(), batchLog: &batchLog{}, searches: options.Searches, takeBackFor: options.TakeBack,
		notifier:  notifier{quiet: options.Quiet, pending: map[*inbox.Source]*pendingNews{}},
		startedAt: time.Now(), startsOnApproval: options.Open.ID != "",
	}
	a.overview = &overview{inbox: a.inbox, deployments: a.deployments, look: options.Elsewhere}
	a.details = &details{deployments: a.deployments}
	a.display.theme.SetBackground(views.UnknownBackground)
	a.readSize()
	a.inbox.SetFilter(options.Filter)
	a.inbox.SetSort(options.Sort)
	a.inbox.InUse = a.uses
	for _, d := range options.Deployments {
		a.deployments.live = append(a.deployments.live, d.Watch(on, a.inbox, options.Limit, a.observe))
	}
	a.resetTabs()
	if options.Notice != "" {
		a.do(say(views.Dim, options.Notice))
	}
	if a.startsOnApproval {
		a.do(openPage{key: options.Open, atStart: true})
	}
	if options.Elsewhere != nil {
		a.do(a.overview.lookElsewhere(a.ctx, 0))
	}
	a.do(after(blankStart, blankStartOverMsg{}))
	return a
}

func (a *app) Init() tea.Cmd { return a.takeCommands() }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		a.press(msg)
	case tea.PasteMsg:
		a.paste(msg.Content)
	case watchMsg:
		msg()
	default:
		a.updateTerminal(msg)
		a.updateGuards(msg)
		a.updateParts(msg)
		a.updateScreens(msg)
	}
	for _, d := range a.deployments.live {
		d.PollIfOverdue()
	}
	a.do(a.details.show(a.inView(), a.upNext()))
	a.arrange()
	return a, a.takeCommands()
}

func (a *app) takeCommands() tea.Cmd {
	batch := tea.Batch(a.commands...)
	a.commands = nil
	return batch
}

// updateGuards takes in the timers of the guards against slips.
func (a *app) updateGuards(msg tea.Msg) {
	switch msg := msg.(type) {
	case enterSilenceMsg:
		a.releaseEnter(msg)
	case delayedKeyMsg:
		if a.enter.inputs == msg.input {
			a.dispatch(msg.key, msg.pressed)
		}
	case pasteEndedMsg:
		a.do(msg.field.settle())
	}
}

// updateParts takes in the messages of the commands that belong to no screen.
func (a *app) updateParts(msg tea.Msg) {
	switch msg := msg.(type) {
	case blankStartOverMsg:
		a.visible = true
	case notifyGapOverMsg:
		a.notifier.resting = false
		a.ring()
	case elsewhereMsg:
		a.overview.elsewhere = msg
		a.do(a.overview.lookElsewhere(a.ctx, elsewhereEvery))
	case proseMsg:
		a.details.addProse(msg)
		a.display.layoutRevision++
	case takeMsg:
		msg.on.PollNow()
		a.do(msg.notice())
	case flash:
		a.do(msg)
	}
}

// updateScreens includes the tabs that are out of view, since their reads go on. A closed screen gets nothing.
func (a *app) updateScreens(msg tea.Msg) {
	for _, s := range slices.Concat(a.stack, slices.Collect(maps.Values(a.tabs))) {
		if updater, updates := s.(updater); updates {
			a.do(updater.update(msg))
		}
	}
}

// updateTerminal takes in what the terminal says of itself.
func (a *app) updateTerminal(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.readSize()
	case uv.PrimaryDeviceAttributesEvent:
		a.terminal.NoteLastReply()
	case tea.FocusMsg:
		for _, d := range a.deployments.live {
			d.PollUnlessJustDone()
		}
	case tea.ResumeMsg:
		a.resume()
	case tea.KeyboardEnhancementsMsg:
		a.display.shiftEnter = msg.SupportsKeyDisambiguation()
	case tea.BackgroundColorMsg:
		background := views.LightBackground
		if msg.IsDark() {
			background = views.DarkBackground
		}
		a.display.theme.SetBackground(background)
	case tea.ForegroundColorMsg:
		a.display.theme.SetForeground(msg.Color)
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			a.display.theme.Widths = ansi.GraphemeWidth
			a.display.layoutRevision++
		}
	}
}

func (a *app) readSize() { a.display.size.Width, a.display.size.Height = a.terminal.Size() }

func (a *app) resume() {
	a.readSize()
	if err := a.terminal.Take(); err != nil {
		a.end()
	}
	for _, d := range a.deployments.live {
		d.PollNow()
	}
}

// observe takes in a deployment's event, and passes it on to the screens that follow such events.
func (a *app) observe(event deployment.Event) {
	if event.Failure != "" {
		a.do(flash{a.deployments.about(event.From.Source, views.Bad.Of(event.Failure))})
	}
	if len(event.Departed) > 0 {
		a.status.report(a.deployments.about(event.From.Source, views.Departures(event.Departed)))
	}
	if event.Renamed {
		a.display.layoutRevision++
		a.dropSecondLogin(event.From)
	}
	if event.Tracked {
		a.batchLog.track(a.deployments.live)
	}
	a.batchLog.withholdNewlyFlagged()
	if event.Polled || event.Renamed || event.SessionsRead {
		a.notifier.note(event.From, a.inbox, event.Arrived)
		a.notifier.noteAgents(event.From.Source, a.inbox)
		a.ring()
	}
	for _, s := range append(slices.Clone(a.stack), a.tabs[a.tab]) {
		if follower, follows := s.(follower); follows {
			a.do(follower.follow(event))
		}
	}
}

// dropSecondLogin keeps one person's approvals from being listed twice, once for each of two tokens.
// It drops the login that has just been identified, on which nothing can have been decided yet.
func (a *app) dropSecondLogin(identified *deployment.Live) {
	isSame := func(other *deployment.Live) bool { return other != identified && other.SameLogin(identified) }
	if slices.ContainsFunc(a.deployments.live, isSame) && len(identified.Batches()) == 0 && len(a.stack) == 0 {
		identified.Retire()
		a.deployments.live = slices.DeleteFunc(a.deployments.live, func(d *deployment.Live) bool { return d == identified })
		a.resetTabs()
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
	case narrowInbox:
		a.do(a.narrowInbox(answer.search))
	case flash:
		a.status.flash = answer.text
	case copyText:
		a.terminal.Copy(answer.text)
	case recorded:
		a.runOn.begin(answer, len(a.stack), a.display.shiftEnter)
	case takeBack:
		a.runOn.end()
		a.do(a.batchLog.takeBack())
	case leaveRunOn:
		a.leaveRunOn(answer)
	case quit:
		a.end()
	case command:
		a.commands = append(a.commands, guarded(tea.Cmd(answer)))
	default:
		a.open(answer)
	}
}

// guarded has a command, and those that it batches, restore the terminal if they panic.
func guarded(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() tea.Msg {
		defer crash.Guard()
		msg := cmd()
		batch, _ := msg.(tea.BatchMsg)
		for i := range batch {
			batch[i] = guarded(batch[i])
		}
		return msg
	}
}
