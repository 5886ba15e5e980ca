package hook

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/loop"
)

const watchInterval = 250 * time.Millisecond

// The ways in which a host stops needing its hook's answer.
var (
	errInterrupted = errors.New("the call was stopped in the agent's own window first")
	errLeftToHost  = client.Leaving{
		Because: client.BecauseLeftToHost, Message: "Nobody answered in time, so it was left to the agent's own prompt",
	}
)

// whileHostListens ends the context once nobody is left to read the answer.
// A shell between the host and its hook can outlive the host, so the parent process alone does not tell.
func whileHostListens(ctx context.Context, stdout *os.File) (context.Context, context.CancelFunc) {
	ctx, end := context.WithCancelCause(ctx)
	hangUp := []unix.PollFd{{Fd: int32(stdout.Fd()), Events: unix.POLLHUP}}
	go func() {
		var err error = unix.EINTR
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(hangUp, -1)
		}
		if hangUp[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0 {
			end(agent.ErrParentGone)
		}
	}()
	return agent.WhileParentLives(ctx)
}

// follower reads one host's transcript for what has become of the hook's call.
type follower interface {
	// follow says why the call needs no answer any more, or else whether the model would get one now.
	follow(now *transcript) (modelWaits bool, over error)
}

// watcher follows a transcript while a person is asked, since hosts leave a hook running that they no longer need:
// Claude Code when its own prompt is answered, Codex when its model moves on, Gemini CLI when its turn is cancelled.
type watcher struct {
	path    string
	read    func() *transcript
	atStart *transcript
	own     ownCall

	mu       sync.Mutex
	follower follower
	now      *transcript
	// over is why the call needs no answer, as found at overAt.
	over   error
	overAt time.Time
}

func (e *exchange) newWatcher() *watcher {
	host := e.hook.Host
	w := &watcher{path: e.input.transcriptPath(host)}
	w.read = func() *transcript { return readTranscript(host, w.path, e.hook.Token, tailBytes) }
	w.atStart = w.read()
	w.now = w.atStart
	w.own = ownCall{input: e.input, atStart: w.atStart, startedAt: e.giveUpAt.Add(-e.hook.Wait)}
	switch {
	case host == &codex:
		w.follower = &codexScript{turn: e.input.Turn, startedAt: w.own.startedAt, isRelay: e.isRelay()}
	case e.isRelay():
		w.follower = newClaudePrompt(w.own)
	default:
		w.follower = w.own
	}
	return w
}

// watch ends a wait once its call needs no answer.
func (w *watcher) watch(ctx context.Context, end context.CancelCauseFunc) {
	for loop.Sleep(ctx, watchInterval) {
		if _, over := w.look(); over != nil {
			end(over)
		}
	}
}

// latest reads the transcript again if it has grown.
func (w *watcher) latest() *transcript {
	w.mu.Lock()
	defer w.mu.Unlock()
	if info, err := os.Stat(w.path); err == nil && info.Size() != w.now.size {
		w.now = w.read()
	}
	return w.now
}

// look asks the follower, until that has said once that the call needs no answer.
func (w *watcher) look() (modelWaits bool, over error) {
	now := w.latest()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.over == nil {
		w.overAt = time.Now()
		modelWaits, w.over = w.follower.follow(now)
	}
	return modelWaits, w.over
}

// explain gives a better cause for the end of a wait, if the transcript has one.
// Claude Code stops its hook when its own prompt is refused, and kills it 1.5 seconds later.
func (w *watcher) explain(cause error) error {
	const tries, pause = 6, 50 * time.Millisecond
	if _, isPrompt := w.follower.(*claudePrompt); !isPrompt {
		return cause
	}
	for range tries {
		if _, over := w.look(); over != nil {
			return over
		}
		time.Sleep(pause)
	}
	return cause
}

// awaitModel returns once the model would get an answer, or with why it never will.
func (w *watcher) awaitModel(ctx context.Context, giveUpAt time.Time) error {
	for {
		modelWaits, over := w.look()
		if modelWaits || over != nil || ctx.Err() != nil {
			return over
		}
		if time.Now().After(giveUpAt) {
			return errMovedOn
		}
		loop.Sleep(ctx, watchInterval)
	}
}
