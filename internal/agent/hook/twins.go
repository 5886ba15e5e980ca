package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"time"

	"signoff/internal/loop"
)

// Claude Code can prompt for identical calls at once. It starts their relays in any order, and tells none which call is
// its own. When one is answered in its window, the first hook to claim that answer withdraws its request. That hook may
// be the one whose call still waits, so it stays to repeat the answer that the other gets.

// twinLife is how long what the relays of such twins tell each other is kept.
const twinLife = 24 * time.Hour

// windowAnswer stands for the answer that a call got in the host's own window. One hook can claim it.
func (in input) windowAnswer(callID string) sharedFiles {
	return in.sharedFiles("twins", twinLife, callID)
}

// twinAnswers are those that the hooks of identical calls have given.
func (in input) twinAnswers() sharedFiles {
	return in.sharedFiles("twins", twinLife, in.Tool+string(in.Arguments))
}

// shareAnswer tells the others of an answer that this hook is about to give. If it cannot, the host's prompt remains.
func (in input) shareAnswer(answer output) {
	var text bytes.Buffer
	if answer.writeTo(&text) == nil {
		_, _ = in.twinAnswers().add(text.Bytes())
	}
}

// hasTwin reports whether the hook is Claude Code's relay for a call that the model has made more than once.
func (w *watcher) hasTwin() bool {
	if _, isPrompt := w.follower.(*claudePrompt); !isPrompt {
		return false
	}
	open, settled := w.own.find(w.latest())
	return len(open)+len(settled) > 1
}

// repeatTwinsAnswer waits for the answer to the one identical call that is left, and gives it to the host too.
// The host ignores the hook whose prompt has been answered already.
func (e *exchange) repeatTwinsAnswer(ctx context.Context) {
	for time.Now().Before(e.giveUpAt) && loop.Sleep(ctx, watchInterval) {
		if open, _ := e.watcher.own.find(e.watcher.latest()); len(open) != 1 {
			return
		}
		paths, _ := e.input.twinAnswers().since(e.watcher.overAt) // without them, the host's prompt remains
		for _, path := range paths {
			var answer output
			if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &answer) == nil {
				e.hook.reply(answer)
				return
			}
		}
	}
}
