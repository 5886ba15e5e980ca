package client_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

const mark = "[your token, hidden by signoff]"

func argumentsSeenWith(t *testing.T, token, arguments string) string {
	body := `{"id":"a1","status":"pending","subjectRef":` + arguments + `}`
	api := client.New("http://runtime.invalid", token, client.InProcess(answer(http.StatusOK, body)))
	approval, err := api.Approval(t.Context(), "a1")
	require.NoError(t, err)
	return string(approval.SubjectRef)
}

func TestTheTokenIsMarkedInAGoodAnswerHoweverItIsSpelled(t *testing.T) {
	const arguments = `{"n":1.10,"s":"\u00e9\\TOKEN 5%","TOKEN":1}`
	for _, spelled := range []string{`nk/7+x=`, `nk\/7\u002Bx\u003d`, `\u006ek/7+x=`, `nk%2F7%2bx%3D`} {
		got := argumentsSeenWith(t, "nk/7+x=", strings.ReplaceAll(arguments, "TOKEN", spelled))
		want := strings.ReplaceAll(arguments, "TOKEN", mark)
		assert.Equal(t, want, got, "byte for byte")
	}
}

func TestATokenThatIsAWordOrANumberLeavesArgumentsAlone(t *testing.T) {
	const arguments = `{"cents":1234567,"password":"pending password"}`
	for _, token := range []string{"password", "123456", "pending", "cent"} {
		assert.JSONEq(t, arguments, argumentsSeenWith(t, token, arguments), token)
	}
	assert.Equal(t, `"`+mark+`"`, argumentsSeenWith(t, "password", `"Bearer password"`))
}

func TestTheTokenIsMarkedInEveryKindOfFailure(t *testing.T) {
	const token = "kgi/secret+1"
	for name, raw := range map[string]string{
		"a status line":     "HTTP/1.1 " + token + " Oops\r\n\r\n",
		"a broken header":   "HTTP/1.1 200 OK\r\n" + token + "\r\n\r\n",
		"a content length":  "HTTP/1.1 200 OK\r\nContent-Length: " + token + "\r\n\r\n",
		"a trailer":         "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n" + token + "\r\n\r\n",
		"a request id":      "HTTP/1.1 500 Oops\r\nX-Request-Id: " + token + "\r\n\r\n",
		"a redirect":        "HTTP/1.1 302 Found\r\nLocation: /in?key=" + url.QueryEscape(token) + "\r\n\r\n",
		"a broken redirect": "HTTP/1.1 302 Found\r\nLocation: :" + token + "\r\n\r\n",
		"details":           "HTTP/1.1 409 No\r\n\r\n" + `{"error":{"code":"x","details":{"status":"` + token + `"}}}`,
		"a message that is cut in it": "HTTP/1.1 409 No\r\n\r\n" +
			`{"error":{"code":"x","message":"` + strings.Repeat("x", 589) + token + `"}}`,
	} {
		api := serveAs(t, token, func(w http.ResponseWriter, _ *http.Request) {
			connection, _, err := http.NewResponseController(w).Hijack()
			if assert.NoError(t, err) {
				fmt.Fprint(connection, raw)
				connection.Close()
			}
		})
		_, err := api.Whoami(t.Context())
		require.Error(t, err, name)
		said := client.Explain(err) + string(client.AsError(err).Details)
		assert.NotContains(t, said, "secret", name)
		assert.Contains(t, said, "[your token", name)
	}
}
