package views_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/journal"
	"signoff/views"
)

func rowsOf(entries ...*approval.Entry) []*inbox.Row {
	source := &inbox.Source{}
	rows := make([]*inbox.Row, len(entries))
	for i, entry := range entries {
		rows[i] = inbox.NewRow(source, entry)
	}
	return rows
}

func TestOutcomesTellTheirCallsApartOnANarrowScreen(t *testing.T) {
	batch := &journal.Batch{Verdict: client.Approve}
	var rows []views.OutcomeRow
	for n := range 3 {
		item := &journal.Item{Result: journal.Result{Outcome: journal.Recorded, Note: "The run continues."}}
		entry := call("k8s.delete_pod", fmt.Sprintf(`{"namespace":"storefront","pod":"web-7d9f8c6b5d-frontend-x%dq"}`, n))
		attempt := journal.Attempt{Item: item, Batch: batch}
		rows = append(rows, views.OutcomeRow{Attempt: attempt, Entry: entry, Where: views.Plain.Of("staging")})
	}
	for n, line := range (&views.Theme{}).Outcomes(rows, 0, time.Now(), 77) {
		assert.Contains(t, line.String(), fmt.Sprintf("x%dq", n))
	}
}

func TestABatchListsDecisiveArgumentsFirst(t *testing.T) {
	var entries []*approval.Entry
	for n := range 2 {
		const mail = `{"body":"Hello,\nit is number %d","subject":"Order %[1]d","to":["user%[1]d@shop.test"]}`
		entries = append(entries, call("mail", fmt.Sprintf(mail, n)),
			call("write", fmt.Sprintf(`{"content":"line\n%d","file_path":"f%[1]d.txt"}`, n)))
	}
	groups := inbox.NewDigest(rowsOf(entries...)).Groups
	assert.Equal(t, []string{"to[]", "subject", "body"}, groups[0].Columns)
	assert.Equal(t, []string{"file_path", "content"}, groups[1].Columns)
}

func TestRowsMaskSecretsAndTheDetailShowsThem(t *testing.T) {
	for _, arguments := range []string{
		`{"password":"hunter2hunter2"}`, `{"db":{"api_key":"hunter2hunter2"}}`, `["postgres://app:hunter2hunter2@db/x"]`,
		`{"command":"curl -H 'Authorization: Bearer hunter2hunter2' x.test"}`,
	} {
		entry := call("t", arguments)
		assert.NotContains(t, views.Summary(entry, 200), "hunter2")
		assert.NotContains(t, views.Summary(entry.WithoutBody(), 200), "hunter2")
		assert.Contains(t, strings.Join(argumentLines(arguments, 200), "\n"), "hunter2hunter2")
	}
}

func TestABatchIsATableWithItsFlaggedTargetsFirst(t *testing.T) {
	var entries []*approval.Entry
	for n, cents := range []int{1200, 1500, 1_899_000, 1100} {
		entries = append(entries, call("refund", fmt.Sprintf(`{"order":"B-%d","cents":%d,"live":true}`, n, cents)))
	}
	for _, command := range []string{
		"go test ./...", "git push --force origin main", "go vet ./... && echo 'a line that is too long for its column'",
	} {
		entries = append(entries, call("sh", fmt.Sprintf(`{"command":%q}`, command)))
	}
	layout := views.Digest(inbox.NewDigest(rowsOf(entries...)), time.Now())
	assert.Equal(t, `▲ 2 of 7 flagged

refund ×4  asked by refund
total    cents  1,902,800
for all  live  true
  order  cents
▲ B-2    1899000
    unusual  cents is 1899000; the median is 1200

sh ×3  asked by sh
  command
▲ git push --force origin main
    destructive  force push
  go test ./...
  go vet ./... && echo 'a line that is too long for its
    column'

refund, the other 3
  order  cents
  B-0    1200
  B-1    1500
  B-3    1100`, strings.Join(plain(layout, 60), "\n"))
	assert.Equal(t, 13, layout(&views.Theme{}, 60, math.MaxInt).FindingsEnd)
	assert.Equal(t, math.MaxInt, layout(&views.Theme{}, 60, 4).FindingsEnd)

	oneTool := views.Digest(inbox.NewDigest(rowsOf(entries[:4]...)), time.Now())
	end := oneTool(&views.Theme{}, 60, math.MaxInt).FindingsEnd
	assert.Equal(t, []string{"▲ B-2    1899000", "    unusual  cents is 1899000; the median is 1200"},
		plain(oneTool, 60)[end-2:end])
}
