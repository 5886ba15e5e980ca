package tui

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/console"
	"signoff/internal/deployment"
	"signoff/internal/local/localtest"
	"signoff/internal/loop"
	"signoff/internal/testenv"
)

// Keys that type no character.
var (
	enter = tea.KeyPressMsg{Code: tea.KeyEnter}
	esc   = tea.KeyPressMsg{Code: tea.KeyEscape}
	tab   = tea.KeyPressMsg{Code: tea.KeyTab}
	down  = tea.KeyPressMsg{Code: tea.KeyDown}
)

func ctrl(letter rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl} }

// fakeTerminal keeps the latest frame, and says that every key came by itself.
type fakeTerminal struct {
	width, height int
	arrival       console.Arrival
	keyAt         time.Time
	// frame is atomic, since a timer can draw at any time after a test has looked.
	frame   atomic.Pointer[console.Frame]
	notices []string
}

func (f *fakeTerminal) Size() (width, height int) { return f.width, f.height }
func (f *fakeTerminal) Arrival() console.Arrival  { return f.arrival }
func (f *fakeTerminal) Unread() bool              { return false }
func (f *fakeTerminal) NoteLastReply()            {}
func (f *fakeTerminal) Show(frame console.Frame)  { f.frame.Store(&frame) }
func (f *fakeTerminal) Notify(text string)        { f.notices = append(f.notices, text) }
func (f *fakeTerminal) Copy(string)               {}
func (f *fakeTerminal) Take() error               { return nil }
func (f *fakeTerminal) Restore()                  {}

// testInbox is the Inbox of Ada, a senior reviewer and tenant admin, with no terminal. It runs in a synctest bubble,
// so its clock moves only when told to, and the rhythm of keys is exact however busy the machine is.
type testInbox struct {
	*localtest.World
	t        *testing.T
	ada      localtest.User
	stateDir string
	terminal *fakeTerminal
	app      *app
	messages chan tea.Msg
	// pace is the time between two keys.
	pace time.Duration
	// takeBack is the wait before sending. Only the tests about it have one.
	takeBack time.Duration
	ended    bool
	leave    func()
}

// withInbox runs a test on a runtime where orders B-1 and on wait for a refund.
func withInbox(t *testing.T, refunds int, test func(s *testInbox, waiting []client.Approval)) {
	synctest.Test(t, func(t *testing.T) {
		s := &testInbox{World: localtest.New(t), t: t, stateDir: t.TempDir(), pace: 120 * time.Millisecond}
		s.terminal = &fakeTerminal{width: 120, height: 40}
		s.ada = s.Person("Ada Okafor", client.Senior, true)
		var waiting []client.Approval
		for n := range refunds {
			waiting = append(waiting, s.Add(localtest.Ask{Arguments: fmt.Sprintf(`{"order":"B-%d"}`, n+1)}))
		}
		s.start()
		defer func() { s.leave() }()
		test(s, waiting)
	})
}

func (s *testInbox) start() {
	ctx, cancel := context.WithCancel(context.Background())
	messages := make(chan tea.Msg)
	send := func(msg tea.Msg) {
		select {
		case messages <- msg:
		case <-ctx.Done():
		}
	}
	on := loop.Loop{Context: ctx, Post: func(run func()) { send(watchMsg(run)) }}
	d := deployment.New(deployment.Config{
		API:  client.New("http://runtime.invalid", s.ada.Token, client.InProcess(s.Handler())),
		Name: "prod", Title: "prod", StateDir: s.stateDir, Poll: 15 * time.Second,
		Link: func(id string) string { return id },
	})
	options := Options{Deployments: []*deployment.Deployment{d}, Limit: 500, TakeBack: s.takeBack}
	root := newApp(options, on, s.terminal, func() { s.ended = true })
	startCommand(root.Init(), send)
	go func() {
		for {
			select {
			case msg := <-messages:
				_, cmd := root.Update(msg)
				startCommand(cmd, send)
				root.View()
			case <-ctx.Done():
				return
			}
		}
	}()
	s.app, s.messages = root, messages
	s.leave = func() {
		cancel()
		_, err := d.Close()
		require.NoError(s.t, err)
		// This lets the goroutines that sleep between two rounds see the end.
		s.wait(time.Minute)
	}
	s.wait(time.Second)
}

// startCommand runs a command as Bubble Tea does.
func startCommand(cmd tea.Cmd, send func(tea.Msg)) {
	if cmd == nil {
		return
	}
	go func() {
		switch msg := cmd().(type) {
		case nil:
		case tea.BatchMsg:
			for _, each := range msg {
				startCommand(each, send)
			}
		default:
			send(msg)
		}
	}()
}

func (s *testInbox) restart() {
	s.leave()
	s.start()
}

func (s *testInbox) wait(d time.Duration) *testInbox {
	time.Sleep(d)
	synctest.Wait()
	return s
}

func (s *testInbox) resize(width, height int) *testInbox {
	s.terminal.width, s.terminal.height = width, height
	s.messages <- tea.WindowSizeMsg{}
	return s.wait(time.Second)
}

func (s *testInbox) press(keys ...tea.KeyPressMsg) *testInbox {
	for _, key := range keys {
		alone := time.Since(s.terminal.keyAt) >= console.Quiet
		s.terminal.keyAt = time.Now()
		s.terminal.arrival = console.Arrival{Reads: s.terminal.arrival.Reads + 1, OneKey: true, Alone: alone}
		s.messages <- key
		s.wait(s.pace)
	}
	return s
}

// types presses a key for each character. A line end is Enter.
func (s *testInbox) types(text string) *testInbox {
	for _, r := range text {
		if r == '\n' {
			s.press(enter)
		} else {
			s.press(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return s
}

func (s *testInbox) screen() string { return ansi.Strip(s.terminal.frame.Load().Content) }

// words is the screen's text without its borders, and then that of its right half, where wrapped text is whole.
func (s *testInbox) words() string {
	var whole, right []string
	for line := range strings.Lines(s.screen()) {
		whole = append(whole, strings.Fields(strings.ReplaceAll(line, "│", " "))...)
		if _, pane, split := strings.Cut(line, "││"); split {
			right = append(right, strings.Fields(strings.ReplaceAll(pane, "│", " "))...)
		}
	}
	return strings.Join(append(whole, right...), " ")
}

func (s *testInbox) sees(texts ...string) *testInbox {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(s.words(), text) {
			require.FailNow(s.t, "not on the screen: "+text, s.screen())
		}
	}
	return s
}

func (s *testInbox) seesNo(text string) *testInbox {
	s.t.Helper()
	if strings.Contains(s.words(), text) {
		require.FailNow(s.t, "on the screen: "+text, s.screen())
	}
	return s
}

func (s *testInbox) statuses(approvals []client.Approval) []client.Status {
	s.wait(time.Second)
	var statuses []client.Status
	for _, approval := range approvals {
		statuses = append(statuses, s.Get(approval.ID).Status)
	}
	return statuses
}

func TestMain(m *testing.M) {
	if os.Getenv(panicVariable) != "" {
		runAndPanic()
	}
	_ = os.Setenv("LC_ALL", "C.UTF-8")
	testenv.Run(m)
}
