package e2e

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

func (d *desk) listed(args ...string) []string {
	d.t.Helper()
	got := d.run(append([]string{"list", "--json"}, args...)...)
	require.Zero(d.t, got.code, got.stderr)
	var approvals []client.Approval
	require.NoError(d.t, json.Unmarshal([]byte(got.stdout), &approvals))
	return ids(approvals...)
}

func TestListFiltersAndOrders(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(3)
	mine := d.Add(ask{Tool: "db.migrate", Project: "Platform", Role: client.Senior, AssignedTo: &d.ada})
	d.decideAs(d.ada, refunds[0], client.Approve, "")
	d.decideAs(d.ben, refunds[1], client.Reject, "")

	for args, want := range map[string][]string{
		"":                               ids(refunds[2], mine),
		"--order DESC":                   ids(mine, refunds[2]),
		"--status all":                   ids(append(refunds, mine)...),
		"--status Rejected,assigned":     ids(refunds[1], mine),
		"--decided-by me":                ids(refunds[0]),
		"--yours":                        ids(mine),
		"--unassigned":                   ids(refunds[2]),
		"--project platform":             ids(mine),
		"--tier standard":                ids(refunds[2]),
		"--search b-003":                 ids(refunds[2]),
		"--search nothing":               {},
		"--run " + mine.Provenance.RunID: ids(mine),
	} {
		assert.Equal(t, want, d.listed(strings.Fields(args)...), args)
	}

	limited := d.run("list", "--limit", "1")
	const fields = "\tpending\tstandard\t<1 m\tSupport\tshop.clerk\tNo one\tshop.refund  order=B-003 cents=1111\n"
	assert.Equal(t, refunds[2].ID+fields, limited.stdout)
	assert.Contains(t, limited.stderr, "there may be more")
}

func TestCommandsKeepDigitsAndPrintNoControlCharacter(t *testing.T) {
	d := newDesk(t)
	const arguments = "{\"n\":1.10,\"n\":90071992547409931,\"s\":\"a\u202e\u009b\\u001b\\tb\"}"
	refund := d.Add(ask{Arguments: arguments, Said: []string{"The lamp"}})
	for _, args := range [][]string{{"list"}, {"list", "--json"}, {"show", refund.ID}, {"show", refund.ID[:6], "--json"}} {
		got := d.run(args...)
		assert.Zero(t, got.code, got.stderr)
		assert.Contains(t, got.stdout, "1.10")
		assert.Contains(t, got.stdout, "90071992547409931")
		assert.False(t, strings.ContainsAny(got.stdout, "\x1b\u202e\u009b"), args)
	}
	shown := d.run("show", refund.ID).stdout
	assert.Contains(t, shown, "Conversation\nuser   The lamp")
	assert.NotContains(t, shown, "─")
}

func TestMisuseExitsWithTwoAndSendsNothing(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	id := refunds[0].ID
	for args, says := range map[string]string{
		"":                               "needs a terminal",
		"lsit":                           "did you mean `signoff list`",
		"--poll 10ms":                    "at least a second",
		"list --limit 10001":             "1 to 10000",
		"list --tier boss":               "standard, senior, admin",
		"list --project nowhere":         "pick one of",
		"list --frobnicate":              "unknown flag",
		"list --local --url x":           "none of the others",
		"show":                           "accepts 1 arg",
		"show ../../v1/tokens":           "names no approval",
		"decide maybe " + id:             "approve, reject",
		"decide approve " + id:           "pass --yes",
		"decide approve --yes " + id[:8]: "give whole ids",
		"reviewers add ben --yes":        `"role" not set`,
		"decide withdraw -y " + id + " " + refunds[1].ID:               "one approval at a time",
		"decide reject -y " + id + " -m " + strings.Repeat("x", 10001): "over the limit",
	} {
		got := d.run(strings.Fields(args)...)
		assert.Equal(t, 2, got.code, args)
		assert.Contains(t, got.stderr, says)
	}
	assert.Empty(t, d.sent())
}

func TestDecideShowsItsTargetsAndAsks(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	no := d.start("decide", "approve", refunds[0].ID[:8])
	no.Sees("order  B-001", "Approve shop.refund by shop.clerk? [y/N]").Press("\r")
	assert.Equal(t, 1, no.ExitCode())
	assert.Empty(t, d.sent())

	yes := d.start("decide", "Reject", refunds[1].ID, refunds[0].ID, refunds[1].ID, "-m", "Not today")
	yes.Sees("B-002", "[y/N]", "Reject these 2").Press("y\r")
	assert.Zero(t, yes.ExitCode())
	assert.Equal(t, ids(refunds[1], refunds[0]), d.sent())
	assert.Contains(t, d.Get(refunds[0].ID).Decision.Rationale, "Not today\n\nDecided in a batch of 2 (batch ")
}

func TestDecideExitCodesAndARetryLoopThatCannotSendTwice(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(3)
	d.decideAs(d.ben, refunds[0], client.Reject, "")
	refused := d.run("decide", "approve", "--yes", refunds[0].ID)
	assert.Equal(t, 1, refused.code)
	assert.Contains(t, refused.stdout, "rejected by Ben Ito")

	d.when(decisionOn(refunds[2]), refuse(502, "bad-gateway"))
	mixed := d.run(append([]string{"decide", "approve", "--yes", "--json"}, ids(refunds...)...)...)
	assert.Equal(t, 3, mixed.code)
	type outcome struct{ ApprovalID, Outcome string }
	var outcomes []outcome
	require.NoError(t, json.Unmarshal([]byte(mixed.stdout), &outcomes))
	assert.Equal(t, []outcome{
		{refunds[0].ID, "refused"}, {refunds[1].ID, "recorded"}, {refunds[2].ID, "not-known"},
	}, outcomes)

	d.Intercept(nil)
	assert.Equal(t, 3, d.run("decide", "approve", "--yes", refunds[2].ID).code)
	assert.Len(t, d.sent(), 2)
	assert.Zero(t, d.run("decide", "approve", "--yes", "--again", refunds[2].ID).code)
	assert.Equal(t, client.Approved, d.status(refunds[2]))
}

func TestAnUnknownIDStopsABatchBeforeAnythingIsSent(t *testing.T) {
	d := newDesk(t)
	const unknown = "00000000-0000-4000-8000-000000000000"
	got := d.run(append([]string{"decide", "approve", "--yes", unknown}, ids(d.refunds(30)...)...)...)
	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stderr, unknown)
	assert.Empty(t, d.sent())
}

func TestTheReviewersCommands(t *testing.T) {
	d := newDesk(t)
	eddie := d.Person("Eddie Park", "", false)
	d.Person("Eda Brooks", "", false)
	assert.Contains(t, d.run("reviewers", "add", "eddie", "--role", "senior", "--yes").stderr, "Only a tenant admin")

	d.as(d.Person("Tia Admin", "", true))
	assert.Contains(t, d.run("reviewers", "add", "Ed", "--role", "senior", "--yes").stderr, "could be")
	assert.Contains(t, d.run("reviewers", "add", "Ben Ito", "--role", "admin", "--yes").stderr, "on the roster already")
	assert.Equal(t, client.Senior, d.roleOf(d.ben.UserID))

	adding := d.start("reviewers", "add", "park", "--role", "standard")
	assert.Zero(t, adding.Sees("Make Eddie Park (eddie@example.test) a standard reviewer?").Press("y\r").ExitCode())
	assert.Zero(t, d.run("reviewers", "role", "eddie", "park", "--role", "Admin", "--yes").code)
	assert.Equal(t, client.Admin, d.roleOf(eddie.UserID))
	assert.Zero(t, d.run("reviewers", "remove", d.ben.ReviewerID, "--yes").code)
	assert.Regexp(t, `Ben Ito\tsenior\t[\d-]+\tremoved\n`, d.run("reviewers", "list").stdout)
}

func TestAMissingLoginNeverLooksLikeAnEmptyInbox(t *testing.T) {
	d := newDesk(t).loggedOut()
	for _, args := range [][]string{{}, {"list"}, {"show", "abcd"}} {
		got := d.run(args...)
		assert.Equal(t, 1, got.code)
		for _, text := range []string{"~/.kindgi/config.json", "signoff demo", "signoff --local"} {
			assert.Contains(t, got.stderr, text)
		}
	}

	assert.Empty(t, d.listed("--local"))
	assert.Equal(t, 1, d.run("list").code)
	d.open().Sees("No Kindgi login was found, so this is the embedded runtime.", "local ·")
}

func TestAStoredTokenGoesOnlyToItsOwnAddress(t *testing.T) {
	d := newDesk(t).loggedOut()
	refund, other := d.refunds(1)[0], deskFor(t)
	d.write(".kindgi/config.json", `{"apiUrl":"`+d.URL()+`/","token":"`+d.ada.Token+`"}`)
	assert.Equal(t, ids(refund), d.listed())

	d.write(".kindgirc.json", `{"apiUrl":"`+other.URL()+`"}`)
	assert.Contains(t, d.run("list").stderr, "stored for another address")
	assert.Contains(t, d.run("show", other.URL()+"/console/approvals/"+refund.ID).stderr, "matches no login")
	assert.Empty(t, other.Requests())
}

func TestAConfigFileWithATokenIsClosedToOtherAccounts(t *testing.T) {
	d := newDesk(t).loggedOut()
	refund, file := d.refunds(1)[0], filepath.Join(d.home, configFile)
	d.setenv("PROD=" + d.ada.Token)
	modeAfterUse := func(login string) os.FileMode {
		d.write(configFile, `{"profiles":{"prod":{"url":"`+d.URL()+`",`+login+`}}}`)
		require.NoError(t, os.Chmod(file, 0o644))
		assert.Equal(t, ids(refund), d.listed("--profile", "prod"))
		info, err := os.Stat(file)
		require.NoError(t, err)
		return info.Mode().Perm()
	}
	assert.EqualValues(t, 0o644, modeAfterUse(`"tokenEnv":"PROD"`))
	assert.EqualValues(t, 0o600, modeAfterUse(`"token":"`+d.ben.Token+`"`))
}

func TestNoRedirectIsFollowed(t *testing.T) {
	d := newDesk(t)
	other := deskFor(t)
	d.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, other.URL()+r.URL.Path, http.StatusTemporaryRedirect)
	})
	assert.Contains(t, d.run("list").stderr, "a redirect to "+other.URL())
	assert.Empty(t, other.Requests())
}

func TestAProfileOrALinksHostPicksTheLogin(t *testing.T) {
	d := newDesk(t).loggedOut()
	staging := deskFor(t)
	d.refunds(1)
	wanted := staging.Add(ask{Tool: "only.on.staging"})
	d.write(".config/signoff/config.json", `{"profiles":{
		"prod":    {"url":"`+d.URL()+`","token":"`+d.ada.Token+`"},
		"staging": {"url":"`+staging.URL()+`","token":"`+staging.ada.Token+`"}}}`)

	assert.Contains(t, d.run("reviewers").stderr, "--profile (prod, staging)")
	d.open("--profile", "prod").Sees("prod · 127.0.0.1", "B-001").Press("a").Sees("Approve · prod · 127.0.0.1")
	d.open(staging.URL() + "/console/approvals/" + wanted.ID).Sees("staging · ").CursorOn("only.on.staging")
}

func TestDecidingAgainWhatYouRecordedIsRecorded(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.decideAs(d.ada, refund, client.Approve, "")
	again := d.run("decide", "approve", "-y", refund.ID)
	assert.Zero(t, again.code)
	assert.Contains(t, again.stdout, "approved\t"+refund.ID)
	assert.Equal(t, 1, d.run("decide", "reject", "-y", refund.ID).code)
	assert.Empty(t, d.sent())
}

func TestListLooksFromTheOtherEndWhenTheRuntimeCutsItSilently(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(2)
	oldestFirst := func(r *http.Request) bool { return r.URL.Query().Get("order") == "asc" }
	d.when(oldestFirst, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		_, _ = w.Write([]byte(`{"data":[],"hasMore":false,"order":"asc"}`))
	})
	assert.Equal(t, ids(refunds...), d.listed())
	assert.Contains(t, d.run("list").stderr, "there may be more")
}

func TestARosterChangeWhoseAnswerIsLostIsNotKnown(t *testing.T) {
	d := newDesk(t)
	d.as(d.Person("Tia Admin", client.Admin, true))
	d.when(func(r *http.Request) bool { return r.Method == http.MethodPost }, recordThen(refuse(504, "gateway-timeout")))
	assert.Equal(t, 3, d.run("reviewers", "role", "Ben Ito", "--role", "admin", "-y").code)
	term := d.open().Press("3").Sees("Ben Ito").Press("jd").Sees("Remove Ben Ito")
	term.Enter().Sees("not known whether the change was made", "removed")
}

func TestAProxyAndAPrivateCAComeFromTheUsualVariables(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	private := httptest.NewTLSServer(d.Handler())
	defer private.Close()
	assert.Contains(t, d.run("list", "--url", private.URL).stderr, "certificate is not trusted")
	if runtime.GOOS == "linux" {
		d.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw})))
		d.setenv("SSL_CERT_FILE=ca.pem")
		assert.Equal(t, ids(refund), d.listed("--url", private.URL))
	}

	// The runtime answers a proxied request like any other, so it can stand in for the proxy.
	d.setenv("HTTP_PROXY=" + d.URL())
	assert.Equal(t, ids(refund), d.listed("--url", "http://behind-the-proxy.invalid", "--allow-http"))
}
