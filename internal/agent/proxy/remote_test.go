package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

const (
	bigID  = "12345678901234567890"
	answer = `{"jsonrpc":"2.0","id":` + bigID + `,"result":{"b":1.50,"a":1,"a":2}}`
	notice = `{"jsonrpc":"2.0","method":"notifications/message"}`
)

// remoteSession is a connection that has had its handshake, to a server that leaves all later requests to a handler.
type remoteSession struct {
	connection
	received chan message
	stopped  chan error
}

func shakeHands(t *testing.T, handler http.HandlerFunc) remoteSession {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a cut body matches no case
		w.Header().Set("Content-Type", eventStream)
		switch gjson.GetBytes(body, "method").Str {
		case methodInitialize:
			w.Header().Set(sessionHeader, "one")
			fmt.Fprint(w, `data: {"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-06-18"}}`+"\n\n")
		case methodReady:
			w.WriteHeader(http.StatusAccepted)
		default:
			assert.Equal(t, "one", r.Header.Get(sessionHeader))
			assert.Equal(t, "2025-06-18", r.Header.Get(versionHeader))
			handler(w, r)
		}
	}))
	t.Cleanup(server.Close)
	address, err := url.Parse(server.URL)
	require.NoError(t, err)
	s := remoteSession{received: make(chan message, 100), stopped: make(chan error, 100)}
	remote := Remote{URL: address, Log: func(string) {}}
	s.connection, err = remote.start(func(m message) { s.received <- m }, func(err error) { s.stopped <- err })
	require.NoError(t, err)
	t.Cleanup(s.close)
	require.NoError(t, s.write(message{id: "0", method: methodInitialize}))
	s.next(t)
	return s
}

func (s remoteSession) next(t *testing.T) message {
	select {
	case m := <-s.received:
		return m
	case <-time.After(30 * time.Second):
		require.FailNow(t, "no message came")
		return message{}
	}
}

func (s remoteSession) call(t *testing.T) message {
	require.NoError(t, s.write(message{id: bigID, method: methodCall}))
	return s.next(t)
}

func TestEveryFormOfAnEventStreamIsReadAsItWasSent(t *testing.T) {
	t.Parallel()
	for _, body := range []string{
		"data:" + answer + "\n\n",
		"\ufeffdata: " + answer + "\r\n\r\n",
		": keep-alive\n\nid: 1\ndata:\n\nevent: other\ndata: words\n\nevent: message\ndata: " + answer + "\n\n",
		"data: " + strings.ReplaceAll(answer, ",", ",\n: comment\ndata: ") + "\n\n",
		"data: [" + answer + "]\n\n",
		"data: " + answer,
	} {
		s := shakeHands(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		assert.Equal(t, answer, string(s.call(t).encode()), body) //nolint:testifylint // the very bytes count
	}
}

func TestAStreamThatBreaksIsResumedFromItsLastWholeEvent(t *testing.T) {
	t.Parallel()
	s := shakeHands(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{
			"POST ": "id: a\nretry: 1\ndata:\n\nid: lost\ndata: " + answer[:20],
			"GET a": "id: b\ndata: " + notice + "\n\n",
			"GET b": "id: c\ndata: " + answer + "\n\n",
		}[r.Method+" "+r.Header.Get("Last-Event-ID")])
	})
	assert.Equal(t, "notifications/message", s.call(t).method)
	assert.Equal(t, identifier(bigID), s.next(t).id)
}

func TestACallWhoseAnswerIsLostMayHaveRun(t *testing.T) {
	t.Parallel()
	const numbered = "id: a\nretry: 1\ndata:\n\n"
	for _, c := range []struct {
		body, words string
		resumed     int
	}{
		{numbered, "ended early", http.StatusOK},
		{numbered, "405 Method Not Allowed", http.StatusMethodNotAllowed},
		{numbered, "has ended the session", http.StatusNotFound},
		{numbered + "data: words\n\n", "could not be read", http.StatusOK},
		{"data: " + strings.Repeat("1", maxMessageBytes) + "\n\n", "larger than 16 MiB", http.StatusOK},
	} {
		s := shakeHands(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				fmt.Fprint(w, c.body)
				return
			}
			w.WriteHeader(c.resumed)
		})
		response := s.call(t)
		assert.Equal(t, client.CallCancelled, response.fate)
		assert.Contains(t, response.failure.get("message").Str, c.words)
	}
}

func TestACallInASessionThatTheServerHasEndedDidNotRun(t *testing.T) {
	t.Parallel()
	s := shakeHands(t, http.NotFound)
	assert.Equal(t, client.CallNotRun, s.call(t).fate)
	assert.ErrorIs(t, <-s.stopped, errSessionEnded)
}

func TestTheServersOwnStreamIsOpenedAgainUntilTheSessionIsDeleted(t *testing.T) {
	t.Parallel()
	deleted := make(chan struct{}, 2)
	s := shakeHands(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			deleted <- struct{}{}
			return
		}
		fmt.Fprint(w, "retry: 1\ndata: "+notice+"\n\n")
	})
	require.NoError(t, s.write(message{method: methodReady}))
	for range 2 * maxReconnects {
		assert.Equal(t, "notifications/message", s.next(t).method)
	}
	s.close()
	assert.Len(t, deleted, 1)
}
