//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

const (
	// keyAgainAfter is when a key that a host has not acted on is pressed again.
	keyAgainAfter = 2 * time.Second
	// readingTime is how long a person looks at the step. An Enter that comes too soon is pressed again.
	readingTime = 750 * time.Millisecond
)

var (
	windowPrompt = regexp.MustCompile(`Do you want to |Would you like to |Allow once|(?i:enter to select)`)
	// lastingAnswer is a prompt's "don't ask again", with its number.
	lastingAnswer = regexp.MustCompile(`(\d)\. (Yes, and (don.t ask|always allow|switch to accept)|Allow for this)`)
)

// user does the task with one host, and notes each time that they are asked.
type user struct {
	*session
	window *ptytest.Terminal
	// inbox is nil without signoff.
	inbox *ptytest.Terminal
	// The model tells calls what it is about to do, or "" at the end. It then waits for proceed.
	calls   chan string
	proceed chan struct{}
	asked   []string
}

// newUser installs signoff with these flags, unless there are none.
func newUser(t *testing.T, h host, installFlags []string) *user {
	u := &user{calls: make(chan string), proceed: make(chan struct{}, 1)}
	u.session = &session{machine: newMachine(t), host: h, model: newModel(t, toolCall{})}
	u.makeShop()
	h.configure(u.machine, u.model.url)
	// Our terminal emulator would print a part of Claude Code's title into its prompts.
	u.setenv("CLAUDE_CODE_DISABLE_TERMINAL_TITLE=1")
	if installFlags != nil {
		u.install(installFlags...)
		u.inbox = ptytest.Start(t, u.command(signoff, "--local"), ptytest.Options{Width: 120, Height: 40})
	}
	u.followTask()
	u.window = u.runInTerminal()
	return u
}

// followTask has the model make the task's calls, one at a time.
func (u *user) followTask() {
	main, subagent := discountTask(u.path(project))
	// Claude Code and Codex run a subagent in the background. The model waits for it, to keep the order fixed.
	subagentRuns, subagentEnds := context.WithCancel(u.t.Context())
	u.model.script = func(body string, results int) (call toolCall, id string) {
		isMain := strings.Contains(body, task)
		calls, prefix := callsOf(u.host, main), "call_"
		if !isMain {
			calls, prefix = callsOf(u.host, subagent), "call_sub_"
		}
		if isMain && slices.ContainsFunc(calls[:min(results, len(calls))], startsSubagent) {
			<-subagentRuns.Done()
		}
		if failure := failedCall.FindString(body); failure != "" && !strings.Contains(failure, "has answered in signoff") {
			u.t.Errorf("a call failed: %s", failure)
		}
		if !isMain && results >= len(calls)-1 {
			subagentEnds()
		}
		if results < len(calls) {
			call, id = calls[results], fmt.Sprint(prefix, results)
			u.announce(fmt.Sprintf("%s %.90s", call.Name, encode(u.t, call.Arguments)))
		} else if isMain {
			u.announce("")
		}
		return call, id
	}
}

var failedCall = regexp.MustCompile(`"is_error":true.{0,200}|"response":\{"error".{0,200}|Script failed.{0,200}`)

func startsSubagent(call toolCall) bool {
	return call.Name == "Agent" || call.Name == "collaboration.spawn_agent"
}

func (u *user) announce(call string) {
	select {
	case u.calls <- call:
		<-u.proceed
	case <-u.t.Context().Done():
	}
}

// showsPrompt leaves out the prompt that Claude Code shows while the Inbox is asked. Any other stalls the task.
func (u *user) showsPrompt(screen string) bool {
	return windowPrompt.MatchString(screen) && (u.inbox == nil || u.host.name != claude.name)
}

// work answers each prompt and request until the model has finished.
func (u *user) work() {
	defer close(u.proceed)
	call, calledAt := "its start", time.Now()
	var pressedAt time.Time
	for call != "" {
		select {
		case call = <-u.calls:
			u.window.Until("the last prompt to go", func(screen string) bool { return !u.showsPrompt(screen) })
			calledAt, pressedAt = time.Now(), time.Time{}
			if strings.Contains(call, "request_user_input_async") {
				// Codex puts the question in its window, and goes on meanwhile.
				u.asked = append(u.asked, "window: "+call)
			}
			u.proceed <- struct{}{}
			continue
		case <-time.After(50 * time.Millisecond):
		}
		screen := u.window.Screen()
		require.Less(u.t, time.Since(calledAt), patience, "it got no further than %s\n%s", call, screen)
		if u.showsPrompt(screen) && time.Since(pressedAt) > keyAgainAfter {
			if pressedAt.IsZero() {
				u.asked = append(u.asked, "window: "+call)
			}
			u.window.Press(bestAnswer(screen))
			pressedAt = time.Now()
		}
		if u.inbox != nil && u.inbox.Screen() != "" && !strings.Contains(u.inbox.Screen(), "All clear") {
			u.answerInbox(call)
		}
	}
}

func bestAnswer(prompt string) string {
	if lasting := lastingAnswer.FindStringSubmatch(prompt); lasting != nil {
		return lasting[1]
	}
	return "1"
}

// answerInbox presses A and Enter, or picks a question's first choice.
func (u *user) answerInbox(call string) {
	for _, request := range u.waiting() {
		u.asked = append(u.asked, "Inbox:  "+call)
		isOpen := func(screen string) bool { return strings.Contains(ptytest.Footer(screen), "esc leave") }
		if request.SubjectKind == client.KindQuestion {
			const down = "\x1b[B"
			u.inbox.CursorOn("Question").Alone("a", isOpen).Press(down)
		} else {
			u.inbox.Sees("A always").Alone("A", isOpen).SeesNo("Reading what calls like it")
		}
		time.Sleep(readingTime)
		u.inbox.Alone("\r", func(screen string) bool { return !isOpen(screen) })
		u.eventually("the request was approved", func() bool {
			return !slices.ContainsFunc(u.waiting(), func(open client.Approval) bool { return open.ID == request.ID })
		})
	}
}

// timesAsked does the task, and checks that all of it was done.
func timesAsked(t *testing.T, h host, installFlags []string) int {
	u := newUser(t, h, installFlags)
	defer func() { t.Logf("asked %d times:\n%s", len(u.asked), strings.Join(u.asked, "\n")) }()
	u.work()
	pushed := u.start(u.command("git", "-C", "origin.git", "log", "--format=%s", "--shortstat", "discounts")).output()
	assert.Regexp(t, `(?s)at the checkout\s+4 files changed.*discount codes\s+4 files changed`, pushed)
	if h.name == codex.name {
		u.window.Wrote(question)
	}
	assert.Equal(t, 8, strings.Count(u.read(project+"/ran.log"), "\n"), "the runs of npm and npx")
	return len(u.asked)
}

func TestUserIsAskedLessOftenThanByTheHostAlone(t *testing.T) {
	forEach(t, []host{claude, codex, promptingGemini}, func(t *testing.T, h host) {
		t.Parallel()
		var alone, withSets, withoutSets int
		// This returns once its parallel parts have ended.
		t.Run("counts", func(t *testing.T) {
			t.Run("alone", func(t *testing.T) { alone = timesAsked(t, h, nil) })
			t.Run("with sets", func(t *testing.T) { withSets = timesAsked(t, h, []string{"--use", "read,work"}) })
			t.Run("without sets", func(t *testing.T) { withoutSets = timesAsked(t, h, []string{}) })
		})
		t.Logf("alone %d, with the sets %d, without them %d", alone, withSets, withoutSets)
		if h.name == claude.name {
			assert.LessOrEqual(t, 2*withSets, alone)
		} else {
			assert.LessOrEqual(t, withSets, alone)
		}
		// A's rules are narrower than "don't ask again", so without the sets only Codex is known to ask no more.
		atMost := map[string]int{"claude": 13, "codex": alone, "gemini": 16}
		assert.LessOrEqual(t, withoutSets, atMost[h.name])
	})
}
