package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/sjson"

	"signoff/client"
)

func TestWhatIsTypedBeforeAQuestionDoesNotAnswerIt(t *testing.T) {
	d := newDesk(t)
	d.as(d.Person("Tia Admin", client.Admin, true))
	refund := d.refunds(1)[0]
	for _, command := range []string{"decide approve " + refund.ID, "reviewers remove ben"} {
		for _, early := range []string{"y\r", "y", "y\ry\ry\r"} {
			arrived, release := d.hold(always)
			term := d.start(strings.Fields(command)...)
			arrived()
			term.Press(early).Sees("y")
			release()
			assert.Equal(t, 1, term.Sees("does not count", "[y/N]").Press("\r").ExitCode())
		}
	}
	assert.Empty(t, d.sent())
	assert.Equal(t, client.Senior, d.roleOf(d.ben.UserID))
}

func TestAnEchoedTokenIsNeitherPrintedNorJournalled(t *testing.T) {
	d := newDesk(t)
	refund := d.Add(ask{Arguments: `{"key":"` + d.ada.Token + `"}`})
	d.when(isDecision, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		recorder := httptest.NewRecorder()
		runtime.ServeHTTP(recorder, r)
		resume := client.Resume{Kind: "failed", Code: "resume-failed", Message: "sent " + r.Header.Get("Authorization")}
		body, _ := sjson.Set(recorder.Body.String(), "resume", resume)
		fmt.Fprint(w, body)
	})
	for _, command := range []string{"show ", "show --json ", "decide approve --yes "} {
		got := d.run(strings.Fields(command + refund.ID)...)
		assert.Contains(t, got.stdout, "[your token, hidden by signoff]")
		assert.NotContains(t, got.stdout+got.stderr+d.state(), d.ada.Token)
	}
}

func TestShowKeepsALongLinkInOnePiece(t *testing.T) {
	d := newDesk(t).narrow()
	address := "https://files.example/" + strings.Repeat("a1/", 70) + "end"
	refund := d.Add(ask{Arguments: `{"note":"See ` + address + ` first"}`})
	term := d.start("show", refund.ID)
	require.Zero(t, term.ExitCode())
	assert.Contains(t, term.Output(), address)
	assert.Contains(t, term.Output(), d.URL()+"/console/approvals/"+refund.ID)
}

func TestAMemberKeyIsNamedAsWhatKeepsTheRosterShut(t *testing.T) {
	d := newDesk(t)
	d.keyHas(`"role":"member"`)
	assert.Contains(t, d.run("reviewers", "remove", "Ben Ito", "--yes").stderr, "use a key with the admin role")
}

func TestSendOnIsEscalate(t *testing.T) {
	d := newDesk(t)
	for _, word := range []string{"send-on", "escalate"} {
		refund := d.Add(ask{})
		assert.Contains(t, d.run("decide", word, "--yes", "--json", refund.ID).stdout, `"decision": "escalate"`)
		assert.Equal(t, client.Escalated, d.status(refund))
	}
}
