package local_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/store"
)

const (
	allowGit = "[[rule]]\ncommand = 'git'\nthen = 'allow'\n"
	denyPush = "[[rule]]\ncommand = 'git push'\nthen = 'deny'\n"
)

// hookSide opens the store anew for each call, as a hook does.
type hookSide struct {
	t                    *testing.T
	storePath, rulesPath string
}

func newHookSide(t *testing.T) hookSide {
	t.Parallel()
	return hookSide{t, newStorePath(t), filepath.Join(t.TempDir(), "rules.toml")}
}

func (h hookSide) open() (*local.Runtime, *client.Client) {
	runtime, err := local.Open(h.storePath, local.Options{Rules: store.RulesFile{Path: h.rulesPath}})
	require.NoError(h.t, err)
	return runtime, client.New("http://local", "", client.InProcess(runtime.AgentHandler("bot")))
}

func (h hookSide) ask(line string) client.Status {
	runtime, api := h.open()
	defer runtime.Close()
	call := &client.HeldCall{Tool: "Bash", Arguments: []byte(`{"command":"` + line + `"}`)}
	request, err := api.Ask(h.t.Context(), client.NewRequest{Call: call})
	require.NoError(h.t, err)
	return request.Status
}

// write leaves the file looking as if it had changed this very moment, however slowly the test runs.
func (h hookSide) write(text string) {
	require.NoError(h.t, os.WriteFile(h.rulesPath, []byte(text), 0o600))
	h.changedAt(h.rulesPath, time.Now().Add(time.Second))
}

func (h hookSide) changedAt(path string, at time.Time) {
	require.NoError(h.t, os.Chtimes(path, at, at))
}

func (h hookSide) settle() { h.changedAt(h.rulesPath, time.Now().Add(-time.Minute)) }

func TestWhileTheRulesSettleTheStricterOfOldAndNewHolds(t *testing.T) {
	h := newHookSide(t)
	h.write(allowGit + denyPush)
	assert.Equal(t, client.Approved, h.ask("git log"))

	h.write(allowGit)
	assert.Equal(t, client.Rejected, h.ask("git push"))
	h.write(allowGit)
	assert.Equal(t, client.Approved, h.ask("git log"))
	h.write(allowGit + "[[rule]]\ncomm")
	assert.Equal(t, client.Rejected, h.ask("git push"), "the half-written file is not the last good one")

	h.write("[[rule]]\ntool = 'Bash'\nthen = 'allow'\n")
	assert.Equal(t, client.Pending, h.ask("make"), "the rule may yet get its command")
	h.write(strings.Replace(denyPush, "push", "log", 1))
	assert.Equal(t, client.Rejected, h.ask("git log"))
	h.write(allowGit)
	assert.Equal(t, client.Rejected, h.ask("git log"), "a denial holds even if its file never settled")

	h.settle()
	assert.Equal(t, client.Approved, h.ask("git push"))
	assert.Equal(t, client.Approved, h.ask("git log"))
}

func TestRulesThatAreMovedAwayHoldUntilTheFolderSettles(t *testing.T) {
	h := newHookSide(t)
	h.write(denyPush)
	assert.Equal(t, client.Rejected, h.ask("git push"))
	require.NoError(t, os.Remove(h.rulesPath))
	h.changedAt(filepath.Dir(h.rulesPath), time.Now().Add(time.Second))
	assert.Equal(t, client.Rejected, h.ask("git push"))
	h.changedAt(filepath.Dir(h.rulesPath), time.Now().Add(-time.Minute))
	assert.Equal(t, client.Pending, h.ask("git push"))
}

func TestADanglingLinkIsABrokenRulesFile(t *testing.T) {
	h := newHookSide(t)
	dotfiles := filepath.Join(t.TempDir(), "dotfiles")
	require.NoError(t, os.Mkdir(dotfiles, 0o700))
	require.NoError(t, os.Symlink(dotfiles, h.rulesPath+".folder"))
	require.NoError(t, os.Symlink(dotfiles+"/rules.toml", h.rulesPath))
	paths := []string{h.rulesPath, h.rulesPath + ".folder/rules.toml"}
	h.write(allowGit + denyPush)
	for _, h.rulesPath = range paths {
		assert.Equal(t, client.Approved, h.ask("git log"))
	}
	require.NoError(t, os.RemoveAll(dotfiles))
	for _, h.rulesPath = range paths {
		assert.Equal(t, client.Rejected, h.ask("git push"))
		assert.Equal(t, client.Pending, h.ask("git log"))
		runtime, _ := h.open()
		assert.Contains(t, runtime.Store.LoadRules(), "is a link to "+dotfiles)
		require.NoError(t, runtime.Close())
	}
}

func TestCopyingTheSameRulesOverThemselvesLiftsNoDenial(t *testing.T) {
	h := newHookSide(t)
	text := allowGit + strings.Repeat("# a comment\n", 100) + denyPush
	h.write(text)
	h.settle()
	runtime, api := h.open()
	defer runtime.Close()
	push := client.Screening{Tool: "Bash", Arguments: []byte(`{"command":"git push"}`)}
	_, err := api.Screen(t.Context(), push)
	require.NoError(t, err)

	var copying sync.WaitGroup
	done := make(chan struct{})
	copying.Go(func() {
		defer close(done)
		for range 300 {
			file, err := os.Create(h.rulesPath)
			for line := range strings.Lines(text) {
				_, _ = file.WriteString(line) // Close reports the failure
			}
			assert.NoError(t, err)
			assert.NoError(t, file.Close())
		}
	})
	defer copying.Wait()
	for {
		found, err := api.Screen(t.Context(), push)
		require.NoError(t, err)
		require.True(t, found.Applies)
		select {
		case <-done:
			return
		default:
		}
	}
}
