//go:build conformance

package conformance

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
	"signoff/internal/local"
)

// isNow waits for the one session to be in a state, with a note.
func (s *session) isNow(api *client.Client, state client.SessionState, note string) (found client.Session) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		list, err := api.Sessions(s.t.Context(), "")
		require.NoError(t, err)
		require.Len(t, list.Items, 1)
		found = list.Items[0]
		require.Equal(t, []string{string(state), note}, []string{string(found.State), found.Note})
	}, patience, 50*time.Millisecond)
	return found
}

func (m *machine) ownersAPI() *client.Client {
	runtime, err := local.Open(m.path(storeFile), local.Options{})
	require.NoError(m.t, err)
	m.t.Cleanup(func() { assert.NoError(m.t, runtime.Close()) })
	handler, err := runtime.OwnerHandler()
	require.NoError(m.t, err)
	return client.New("http://local", "", client.InProcess(handler))
}

// unreliable puts a server before a host's model, which answers with the handler in trouble while there is one.
func unreliable(h host, trouble *atomic.Pointer[http.HandlerFunc]) host {
	configure := h.configure
	h.configure = func(m *machine, modelURL string) {
		model, err := url.Parse(modelURL)
		require.NoError(m.t, err)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if handler := trouble.Load(); handler != nil {
				(*handler)(w, r)
			} else {
				httputil.NewSingleHostReverseProxy(model).ServeHTTP(w, r)
			}
		}))
		m.t.Cleanup(server.Close)
		configure(m, server.URL)
	}
	return h
}

func typePrompt(term *ptytest.Terminal, text string) {
	term.Press(text)
	time.Sleep(time.Second) // an Enter that comes at once is taken for part of a paste
	term.Press("\r")
}

func TestASessionFinishesFailsIsInterruptedAndIsKilled(t *testing.T) {
	var fail http.HandlerFunc = func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"type":"invalid_request_error","message":"scripted failure"}}`, http.StatusBadRequest)
	}
	var hang http.HandlerFunc = func(_ http.ResponseWriter, r *http.Request) {
		bodyOf(r)
		<-r.Context().Done()
	}
	forEach(t, allHosts, func(t *testing.T, h host) {
		var trouble atomic.Pointer[http.HandlerFunc]
		s := gated(t, unreliable(h, &trouble))
		assert.NotContains(t, s.inProjectSignoff("hook", "status", h.name).output(), "Agents")
		api, term := s.ownersAPI(), s.runInTerminal()
		request := s.request()
		s.decide(request, client.Approve, "")
		done := s.isNow(api, client.SessionFinished, "")
		assert.Equal(t, []string{task, lastWords, project}, []string{done.Task, done.Message, done.Project})
		assert.Contains(t, string(request.SubjectRef), done.ID)

		trouble.Store(&hang)
		typePrompt(term, "Think hard")
		s.isNow(api, client.SessionWorking, "")
		time.Sleep(time.Second)
		term.Press("\x1b")
		s.isNow(api, client.SessionFinished, "It was interrupted.")

		trouble.Store(&fail)
		typePrompt(term, "Try this")
		s.isNow(api, client.SessionFinished, "Its turn failed.")

		trouble.Store(&hang)
		typePrompt(term, "Once more")
		s.isNow(api, client.SessionWorking, "")
		require.NoError(t, syscall.Kill(-term.PID(), syscall.SIGKILL))
		s.isNow(api, client.SessionGone, "")
	})
}

func TestClaudeCodesOwnPromptWaitsForYouUntilItIsRefused(t *testing.T) {
	s := relayed(t, claude, "--wait", "1s")
	api, term := s.ownersAPI(), s.runInTerminal()
	s.isNow(api, client.SessionWaiting, "Claude needs your permission")
	pressAtPrompt(term, "\x1b")
	s.isNow(api, client.SessionFinished, "It was interrupted.")
}

func TestACallThatIsAllowedInClaudeCodesWindowIsWorkBeforeItEnds(t *testing.T) {
	s := newSession(t, claude, bashCall("touch mark; sleep 600"), "--wait", "1s")
	api, term := s.ownersAPI(), s.runInTerminal()
	s.isNow(api, client.SessionWaiting, "Claude needs your permission")
	pressAtPrompt(term, "\r")
	s.isNow(api, client.SessionWorking, "")
}

func TestASessionOfCodexsDaemonHasItsOwnTerminalsPane(t *testing.T) {
	s := relayed(t, codexByDefault)
	s.setenv("TMUX=/tmp/made-up,1,0", "TMUX_PANE=%1")
	require.NoError(t, os.Mkdir(s.path("elsewhere"), 0o700))
	first := s.command(npmProgram("codex"))
	first.Dir = s.path("elsewhere")
	ptytest.Start(t, first, ptytest.Options{Width: 120, Height: 40})
	s.eventually("the daemon ran", func() bool { return s.made("../.codex/app-server-daemon/daemon.pid") })

	s.setenv("TMUX_PANE=%2")
	api := s.ownersAPI()
	s.runInTerminal()
	assert.Equal(t, "%2", s.isNow(api, client.SessionWorking, "").Pane.ID)
}
