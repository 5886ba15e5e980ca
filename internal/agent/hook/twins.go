package hook

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"signoff/internal/loop"
	"signoff/internal/xdg"
)

// twinLife is how long what twins tell each other is kept.
const twinLife = 24 * time.Hour

// twins lets the relays of identical calls work together, through files in one folder.
//
// Claude Code can prompt for such calls at once. It starts their hooks in any order, and tells none which call is its
// own. When one is answered in its window, the first hook to claim that answer withdraws its request. That hook may be
// the one whose call still waits, so it stays to repeat the answer that the other gets.
type twins struct {
	input input
	// folder is "" if there is none.
	folder string
}

func newTwins(in input) twins {
	state, err := xdg.StateDir()
	if err != nil {
		return twins{input: in}
	}
	return twins{input: in, folder: filepath.Join(state, "twins")}
}

func (t twins) fileName(about string) string {
	digest := sha256.Sum256([]byte(strings.Join([]string{t.input.Session, t.input.SubagentID, about}, "\n")))
	return fmt.Sprintf("%x", digest[:16])
}

func (t twins) answerName() string { return t.fileName(t.input.Tool+string(t.input.Arguments)) + "-" }

func (t twins) makeFolder() error {
	removeOldFiles(t.folder, twinLife)
	return os.MkdirAll(t.folder, 0o700)
}

func (t twins) isClaimed(callID string) bool {
	_, err := os.Stat(filepath.Join(t.folder, t.fileName(callID)))
	return err == nil
}

// claim fails only for a call that another hook has claimed.
func (t twins) claim(callID string) bool {
	if t.makeFolder() != nil {
		return true
	}
	file, err := os.OpenFile(filepath.Join(t.folder, t.fileName(callID)), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close() // nothing was written
	}
	return !errors.Is(err, fs.ErrExist)
}

// share tells the others of an answer that this hook is about to give. If it cannot, the host's prompt remains.
func (t twins) share(answer output) {
	var text bytes.Buffer
	if t.makeFolder() == nil && answer.writeTo(&text) == nil {
		_ = renameio.WriteFile(filepath.Join(t.folder, fmt.Sprint(t.answerName(), os.Getpid())), text.Bytes(), 0o600)
	}
}

// answersSince gives the files of the answers that the others have given.
func (t twins) answersSince(since time.Time) (paths []string) {
	files, _ := os.ReadDir(t.folder) // it is made with the first answer
	for _, file := range files {
		info, err := file.Info()
		if err == nil && strings.HasPrefix(file.Name(), t.answerName()) && info.ModTime().After(since) {
			paths = append(paths, filepath.Join(t.folder, file.Name()))
		}
	}
	return paths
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
	others := newTwins(e.input)
	for time.Now().Before(e.giveUpAt) && loop.Sleep(ctx, watchInterval) {
		if open, _ := e.watcher.own.find(e.watcher.latest()); len(open) != 1 {
			return
		}
		for _, path := range others.answersSince(e.watcher.overAt) {
			var answer output
			if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &answer) == nil {
				e.hook.reply(answer)
				return
			}
		}
	}
}
