package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// prodAndStaging is a desk with a profile for each of two runtimes and no other login. more is further profiles.
func prodAndStaging(t *testing.T, more string) (prod, staging *desk) {
	prod, staging = newDesk(t).loggedOut(), deskFor(t)
	prod.setenv("STAGING_TOKEN=" + staging.ada.Token)
	prod.write(".config/signoff/config.json", fmt.Sprintf(`{"profiles": {
		"prod":    {"url": %q, "token": %q}, // careful
		"staging": {"url": %q, "tokenEnv": "STAGING_TOKEN"},
		%s}}`, prod.URL(), prod.ada.Token, staging.URL(), more))
	return prod, staging
}

// passOff makes the runtime know an approval by another id, as a restored backup would.
func (d *desk) passOff(approval client.Approval, id string) {
	d.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		r.URL.Path = strings.ReplaceAll(r.URL.Path, id, approval.ID)
		recorder := httptest.NewRecorder()
		runtime.ServeHTTP(recorder, r)
		w.WriteHeader(recorder.Code)
		fmt.Fprint(w, strings.ReplaceAll(recorder.Body.String(), approval.ID, id))
	})
}

func always(*http.Request) bool { return true }

// cut is `cut -f number`.
func cut(lines string, number int) []string {
	var fields []string
	for line := range strings.Lines(lines) {
		fields = append(fields, strings.Split(strings.TrimSuffix(line, "\n"), "\t")[number-1])
	}
	return fields
}

func TestListMergesRuntimesAndDecideTakesWhatItPrints(t *testing.T) {
	prod, staging := prodAndStaging(t, "")
	first := prod.Add(ask{Age: 3 * time.Hour})
	second := staging.Add(ask{Age: 2 * time.Hour, Project: "Lab"})
	third := prod.Add(ask{Age: time.Hour})
	want := []string{"prod/" + first.ID, "staging/" + second.ID, "prod/" + third.ID}

	for _, flags := range []string{"", "--all", "--profile staging --profile prod --local"} {
		assert.Equal(t, want, cut(prod.run(strings.Fields("list "+flags)...).stdout, 1), flags)
	}
	assert.Equal(t, ids(second), cut(prod.run("list", "--profile", "staging").stdout, 1))
	assert.Equal(t, ids(third, second), prod.listed("--order", "desc", "--limit", "2"))
	assert.Equal(t, ids(second), prod.listed("--project", "lab"))
	assert.Equal(t, 2, prod.run("list", "--project", "nowhere").code)
	assert.Contains(t, prod.run("list", "--json").stdout, `"deployment": "staging"`)
	assert.Contains(t, prod.run("show", second.ID[:8]).stdout, "On staging · 127.0.0.1")
	assert.Contains(t, prod.run("show", want[0], "--json").stdout, `"deployment": "prod"`)

	no := prod.start(append([]string{"decide", "reject"}, want...)...).Sees("On prod (2), staging (1): Reject")
	assert.Equal(t, 1, no.Press("n\r").ExitCode())
	got := prod.run("decide", "approve", "--yes", "--json", want[0], second.ID, third.ID)
	assert.Zero(t, got.code, got.stderr)
	type record struct{ Deployment, ApprovalID, Outcome string }
	var records []record
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &records))
	assert.ElementsMatch(t, []record{
		{"prod", first.ID, "recorded"}, {"staging", second.ID, "recorded"}, {"prod", third.ID, "recorded"},
	}, records)
	assert.Contains(t, prod.Get(third.ID).Decision.Rationale, "Decided in a batch of 2 ")
	assert.NotContains(t, fmt.Sprint(prod.Requests()), second.ID)
	assert.NotContains(t, fmt.Sprint(staging.Requests()), third.ID)
}

func TestAnIDThatTwoRuntimesHaveIsNeverGuessed(t *testing.T) {
	prod, staging := prodAndStaging(t, "")
	original, restored := prod.refunds(1)[0], staging.refunds(1)[0]
	staging.passOff(restored, original.ID)
	isRefused := func() {
		for _, command := range []string{"show ", "decide approve --yes "} {
			got := prod.run(strings.Fields(command + original.ID)...)
			assert.Equal(t, 2, got.code)
			assert.Contains(t, got.stderr, "prod/"+original.ID+" or staging/"+original.ID)
		}
	}
	isRefused()

	got := prod.run("decide", "reject", "--yes", "staging/"+original.ID)
	assert.Equal(t, []string{"staging/" + original.ID}, cut(got.stdout, 2))
	assert.Equal(t, client.Rejected, staging.status(restored))
	isRefused()

	endsEarly := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, `{"data":[],"hasMore":true,"order":"desc"}`)
	}
	for _, fault := range []localtest.Fault{refuse(503, "database-busy"), endsEarly} {
		staging.when(isList, fault)
		got = prod.run("decide", "approve", "--yes", original.ID)
		assert.Equal(t, 1, got.code)
		assert.Contains(t, got.stderr, "Give NAME/ID")
	}
	assert.Empty(t, prod.sent())
}

func TestAFailingRuntimeHoldsUpNoOtherCommand(t *testing.T) {
	prod, staging := prodAndStaging(t, `"lab": {"url": "https://lab.invalid", "tokenEnv": "LAB_TOKEN"}`)
	prod.write(".local/share/signoff/signoff.db", strings.Repeat("not a store ", 100))
	refunds, stuck := prod.refunds(2), staging.refunds(1)[0]
	staging.hold(always)

	got := prod.run("list", "--all")
	assert.Equal(t, 1, got.code)
	assert.Equal(t, []string{"prod/" + refunds[0].ID, "prod/" + refunds[1].ID}, cut(got.stdout, 1))
	assert.Regexp(t, `staging: .*silent.*\n.*lab: .*LAB_TOKEN.*\n.*local: `, got.stderr)

	staging.when(always, refuse(401, "auth-expired"))
	got = prod.run("decide", "approve", "--yes", "staging/"+stuck.ID, "prod/"+refunds[0].ID)
	assert.Equal(t, 1, got.code)
	assert.Equal(t, []string{"unsent", "approved"}, cut(got.stdout, 1))

	asked := prod.start("decide", "approve", refunds[1].ID).Sees("staging: Your token has expired", "On prod", "[y/N]")
	assert.Equal(t, 1, asked.Press("y\r").ExitCode())
	assert.Equal(t, ids(refunds...), prod.sent())

	empty := prod.run("list", "--json")
	assert.Equal(t, 1, empty.code)
	assert.Empty(t, empty.stdout, "a list that could not be read is not an empty one")
}

func TestASlowBatchOnOneRuntimeHoldsUpNoOther(t *testing.T) {
	prod, staging := prodAndStaging(t, "")
	slow, quick := prod.refunds(1)[0], staging.refunds(1)[0]
	_, release := prod.hold(isDecision)
	term := prod.start("decide", "approve", "--yes", "prod/"+slow.ID, "staging/"+quick.ID).Sees("staging/" + quick.ID)
	release()
	assert.Zero(t, term.ExitCode())
}

func TestKindgisProfileVariablePicksWhereADecisionGoes(t *testing.T) {
	d, staging := newDesk(t).loggedOut(), deskFor(t)
	original, restored := d.refunds(1)[0], staging.refunds(1)[0]
	staging.passOff(restored, original.ID)
	d.write(".kindgi/config.json", fmt.Sprintf(`{"apiUrl":%q,"token":%q,"profiles":{"staging":{"apiUrl":%q,"token":%q}}}`,
		d.URL(), d.ada.Token, staging.URL(), staging.ada.Token))

	assert.Equal(t, 2, d.run("decide", "approve", "--yes", "--profile", "", original.ID).code)
	d.setenv("KINDGI_PROFILE=stagign")
	assert.Contains(t, d.run("decide", "approve", "--yes", original.ID).stderr, "they have: staging")
	d.setenv("KINDGI_PROFILE=staging")
	assert.Zero(t, d.run("decide", "approve", "--yes", original.ID).code)
	assert.Equal(t, client.Approved, staging.status(restored))
	assert.Empty(t, d.Requests())
}
