package agents_test

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

type server struct {
	*process
	url string
}

func (m *machine) serve(flags ...string) server {
	m.t.Helper()
	p := m.start(append([]string{"serve", "--listen", "0"}, flags...)...)
	return server{p, p.says(`Listening on (\S+)\n`)}
}

// again starts a server on the same port.
func (m *machine) again(s server) server {
	return m.serve("--listen", s.url)
}

func (m *machine) token(flags ...string) string {
	m.t.Helper()
	return strings.TrimSpace(m.run(append([]string{"token", "create"}, flags...)...))
}

// agentOf is another account, whose agent asks through the server.
func (m *machine) agentOf(s server, env ...string) *machine {
	return m.elsewhere(append(env, "SIGNOFF_URL="+s.url, "SIGNOFF_TOKEN="+m.token("--agent", "deploy-bot"))...)
}

func (m *machine) reviewerOf(s server, name string) reviewer {
	return reviewer{client.New(s.url, m.token("--reviewer", name, "--role", "admin"), nil), m.t}
}

func TestATeamAsksAndDecidesOverTLS(t *testing.T) {
	team := newMachine(t)
	cert, key := writeCertificate(t, team.home)
	s := team.serve("--tls-cert", cert, "--tls-key", key)
	team.agentOf(s).start("ask", "Deploy?").exits(1).says("certificate is not trusted")

	bot := team.agentOf(s, "SSL_CERT_FILE="+cert)
	ask := bot.start("ask", "Deploy?")
	id := ask.says(`Open it with: signoff --url ` + s.url + ` (\S+)\n`)
	ada := team.elsewhere("SSL_CERT_FILE="+cert, "KINDGI_API_URL="+s.url,
		"KINDGI_API_TOKEN="+team.token("--reviewer", "Ada Okafor"))
	ada.run("decide", "approve", id, "--yes")
	ask.exits(0).says("Ada Okafor approved it")
	assert.NoFileExists(t, bot.storePath())
	assert.Equal(t, "deploy-bot", team.audit().Get(`#(kind=="asked").agent`).Str)
}

// writeCertificate borrows httptest's certificate for loopback.
func writeCertificate(t *testing.T, folder string) (cert, key string) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	private, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	cert, key = filepath.Join(folder, "cert.pem"), filepath.Join(folder, "key.pem")
	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})
	require.NoError(t, os.WriteFile(cert, public, 0o600))
	require.NoError(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return cert, key
}

func TestServeRefusesClearTextBeyondLoopbackAndABusyPort(t *testing.T) {
	team := newMachine(t)
	team.start("serve", "--listen", ":0").exits(2).says("clear text")
	team.start("serve", "--listen", strings.TrimPrefix(team.serve().url, "http://")).exits(1).says("pick another address")
}

func TestTokensAreHashedListedAndRevoked(t *testing.T) {
	team := newMachine(t)
	team.start("token", "list").exits(1).says("there is no store")
	s := team.serve()
	first := team.token("--reviewer", "Ada Okafor", "--email", "Ada <ADA@example.test>",
		"--role", "Senior", "--tenant-admin")
	second := team.token("--reviewer", " ada  okafor", "--expires", "90d")
	team.token("--reviewer", "Ada Okafor", "--email", "other@example.test")
	team.start("token", "create", "--reviewer", "Ada Okafor").exits(2).says("2 people are called")
	team.start("token", "create", "--agent", "bot", "--role", "admin").exits(2)
	team.start("token", "revoke", "nothing").exits(2).says("no such token")

	tokens := gjson.Parse(team.run("token", "list", "--json"))
	assert.JSONEq(t, `["senior reviewer, tenant admin","senior reviewer, tenant admin","standard reviewer"]`,
		tokens.Get("#.holder").Raw)
	assert.Equal(t, tokens.Get("0.userId").Str, tokens.Get("1.userId").Str)
	// Audit events are compressed, so the file's bytes would not show a token in one.
	assert.NotContains(t, team.run("audit", "--json")+tokens.Raw, first)
	for _, suffix := range []string{"", "-wal"} {
		stored, err := os.ReadFile(team.storePath() + suffix)
		require.NoError(t, err)
		assert.NotContains(t, string(stored), first)
	}

	team.run("token", "revoke", strings.ToUpper(tokens.Get("0.id").Str))
	_, err := client.New(s.url, first, nil).Whoami(t.Context())
	assert.Equal(t, "auth-revoked", client.AsError(err).Code)
	_, err = client.New(s.url, second, nil).Whoami(t.Context())
	require.NoError(t, err)
	team.run("token", "revoke", second)
	assert.Equal(t, 2, strings.Count(team.run("token"), "\trevoked\t"))
}

func TestAWaitingAgentRidesOutARestart(t *testing.T) {
	t.Parallel()
	for signal, code := range map[syscall.Signal]int{syscall.SIGTERM: 0, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			team := newMachine(t)
			s := team.serve()
			ada, ask := team.reviewerOf(s, "Ada"), team.agentOf(s).start("ask", "Deploy?")
			id := ask.waitsOn()
			s.signal(signal).exits(code)
			ask.says("The runtime is away")
			team.again(s)
			ada.sees(id, client.Pending)
			ada.decide(id, client.Approve, "Back again")
			assert.Equal(t, "Back again\n", ask.exits(0).stdout.String())
		})
	}
}

func TestAnAnswerThatCannotBeReadIsNotKnown(t *testing.T) {
	team := newMachine(t)
	s := team.serve()
	ask := team.agentOf(s).start("ask", "Deploy?", "--wait", "3s")
	ask.waitsOn()
	s.signal(syscall.SIGKILL)
	ask.exits(3).says("do not go ahead")
	assert.Equal(t, 1, strings.Count(ask.stderr.String(), "not known"))
}

func TestSlackHearsOfEachRequestAndCannotDelayIt(t *testing.T) {
	posts := make(chan string, 10)
	stuck := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- string(body)
		<-r.Context().Done()
	}))
	t.Cleanup(stuck.Close)
	m := newMachine(t, "SIGNOFF_SLACK_WEBHOOK="+stuck.URL+"/hook-secret")
	bot, owner := m.agentOf(m.serve("--public-url", "https://signoff.example.test/")), m.owner()

	commands := []string{"signoff --local ", "signoff --url https://signoff.example.test "}
	for i, asker := range []*machine{m, bot} {
		ask := asker.start("ask", "Use postgres://app:private@db?", "--context", `{"private":1}`)
		id, post := ask.waitsOn(), <-posts
		assert.Contains(t, post, commands[i]+id)
		assert.Contains(t, post, "has a question")
		assert.NotContains(t, post, "private")
		owner.decide(id, client.Approve, "")
		assert.NotContains(t, ask.exits(0).stderr.String(), "hook-secret")
	}
}

func TestAuditFilters(t *testing.T) {
	m := newMachine(t)
	m.start("audit").exits(1).says("there is no store")
	first := m.start("ask", "First\x1b[2J?", "--agent", "one", "--context", `{"build":412}`).waitsOn()
	second := m.start("ask", "Second?", "--agent", "two").waitsOn()
	owner := m.owner()
	next := owner.decide(first, client.Escalate, "").NextApproval.ID
	owner.decide(next, client.Reject, "No")
	owner.decide(second, client.Approve, "Fine.\n\nDecided in a batch of 2 (batch 7C41).")

	assert.JSONEq(t, `["escalated","rejected"]`, m.audit("--approval", strings.ToUpper(next)).Get("#.outcome").Raw)
	assert.Equal(t, "412", m.audit("--agent", "one").Get("0.subjectRef.context.build").Raw)
	assert.JSONEq(t, `["`+second+`"]`, m.audit("--batch", "7c41").Get("#.approvalId").Raw)
	decidedAt := m.audit("--batch", "7c41").Get("0.at").Str
	assert.JSONEq(t, `["approved"]`, m.audit("--since", decidedAt).Get("#.outcome").Raw)
	assert.JSONEq(t, `["asked"]`,
		m.audit("--agent", "two", "--since", "Yesterday", "--until", decidedAt).Get("#.kind").Raw)
	assert.Len(t, m.audit("--agent", "two", "--since", "7d", "--until", "today").Array(), 2)
	assert.Empty(t, m.audit("--until", "2 hours ago").Array())
	m.start("audit", "--since", "last spring").exits(2).says("such as 7d")
	m.start("audit", "--approval", "zz").exits(1).says("no approval")

	lines := m.run("audit", "--agent", "one")
	assert.Contains(t, lines, "First<U+001B>[2J?\t{\"build\":412}\n")
	assert.Regexp(t, `decided\trejected\tone\t`+next[:8]+`\t[^-].*\tNo\n`, lines)
}

func TestAnEmptyValueDoesNotPassForAFlagLeftOut(t *testing.T) {
	m := newMachine(t)
	for _, args := range [][]string{
		{"serve", "--listen", "0", "--tls-key", "key.pem", "--tls-cert", ""},
		{"token", "create", "--agent", "bot", "--expires", "0d"},
		{"ask", "Q", "--wait", "0s"}, {"ask", "Q", "--context", ""}, {"mcp", "--url", ""}, {"audit", "--approval", " "},
	} {
		m.start(args...).exits(2).says(args[len(args)-2] + " is empty or zero")
	}
}

func TestAServerThatStallsForLongerThanALeaseLosesNoRequest(t *testing.T) {
	team := newMachine(t)
	s := team.serve()
	ada, ask := team.reviewerOf(s, "Ada"), team.agentOf(s).start("ask", "Deploy?", "--lease", "3s")
	id := ask.waitsOn()
	s.signal(syscall.SIGSTOP)
	// The length of the stall is the test's input, so it is the one thing here that goes by time.
	time.Sleep(5 * time.Second)
	s.signal(syscall.SIGCONT)
	ada.decide(id, client.Approve, "")
	ask.exits(0)
}
