package hook

import (
	"context"
	"errors"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"signoff/internal/agent"
)

const watchInterval = 250 * time.Millisecond

var errAnsweredInTerminal = errors.New("it was answered in the agent's own terminal first")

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

// watcher follows a transcript for the sign that a call was settled without its hook. Claude Code leaves a relay
// running when its own prompt is answered, and Gemini CLI leaves a gate running when its turn is cancelled.
type watcher struct {
	input   input
	path    string
	read    func() *transcript
	atStart *transcript

	mu         sync.Mutex
	size       int64
	wasSettled bool
}

func newWatcher(host *Host, in input, token string) *watcher {
	w := &watcher{input: in, path: in.transcriptPath(host)}
	w.read = func() *transcript { return readTranscript(host, w.path, token) }
	w.atStart = w.read()
	w.size = w.atStart.size
	return w
}

func (w *watcher) watch(ctx context.Context, end context.CancelCauseFunc) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for !w.settled() {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
	end(errAnsweredInTerminal)
}

// settled reads the transcript again if it has grown, and reports whether the host has run or dropped the call.
func (w *watcher) settled() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	info, err := os.Stat(w.path)
	if err == nil && info.Size() != w.size && !w.wasSettled {
		w.size = info.Size()
		now := w.read()
		w.wasSettled = now.settled[w.ownCall(now)]
	}
	return w.wasSettled
}

// ownCall gives the id of the hook's call, or "". Some events come without it, and with arguments that the host has
// completed or made absolute. The call is then the latest open one of that tool that has the most arguments in common.
func (w *watcher) ownCall(now *transcript) string {
	if w.input.CallID != "" {
		return w.input.CallID
	}
	arguments := gjson.ParseBytes(w.input.Arguments).Map()
	id, most := "", min(len(arguments), 1)
	for _, turn := range now.turns {
		call := now.calls[turn.callID]
		if turn.role != roleAgent || call.Name != w.input.Tool || w.atStart.settled[call.ID] {
			continue
		}
		common := 0
		for key, value := range gjson.ParseBytes(call.Arguments).Map() {
			if sameValue(arguments[key], value) {
				common++
			}
		}
		if common >= most {
			id, most = call.ID, common
		}
	}
	return id
}

// sameValue ignores the order of keys, which a host changes as it writes its transcript.
func sameValue(a, b gjson.Result) bool { return reflect.DeepEqual(a.Value(), b.Value()) }
