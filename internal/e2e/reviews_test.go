package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

func inventedCard(n int) ask {
	return ask{Tool: "pay", Arguments: fmt.Sprintf(`{"card":"card_781582%d"}`, n), Said: []string{"Pay with card_4421486"}}
}

func TestTheFindingsShownAreRecordedWithEachKindOfDecision(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	alone := d.Add(inventedCard(1))
	term := d.open().Sees("▲ not in the conversation").Press("a").Enter().Sees("✓ approved")
	term.Press("2").Sees("▲ not in the conversation", "was shown   1 finding")

	asked, unseen := d.Add(inventedCard(2)), d.Add(refund(1))
	first, second := d.Add(inventedCard(3)), d.Add(inventedCard(4))
	d.start("decide", "approve", asked.ID).Sees("[y/N]").Press("y\r").Sees("The run continues")
	d.start("decide", "approve", first.ID, second.ID).Sees("[y/N]").Press("y\r").Sees("2 approved")
	d.run("decide", "approve", "--yes", unseen.ID)

	listed := d.run("list", "--json", "--search", "is:approved is:flagged")
	assert.ElementsMatch(t, ids(alone, asked, first, second), gjson.Get(listed.stdout, "#.id").Value())
	assert.Contains(t, listed.stderr, "This search checks only the text of 1 call with no findings on record")
	assert.Contains(t, d.run("list", "--status", "approved", "--csv").stdout, ",not in the conversation\n")
	for _, event := range d.Events() {
		if event.ApprovalID == alone.ID && event.Outcome == "approved" {
			assert.Equal(t, "card_7815821", event.Review.Findings[0].Quote)
			return
		}
	}
	assert.Fail(t, "the decision is not in the audit trail")
}

func TestKindgiIsSentNoFindingsAndHistorySaysThatItHasNone(t *testing.T) {
	d := newDesk(t)
	approval := d.Add(inventedCard(1))
	term := d.open().Sees("▲ not in the conversation").Press("a").Enter().Sees("✓ approved")
	assert.Nil(t, d.Get(approval.ID).Extras.Review)
	term.Press("2", "/", "is:flagged").Sees("This search checks only the text of 1 call with no findings on record")
}

func TestPrecedentShowsWhatRanAndWhatRulesDecideDoesNotPushItOut(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	d.WriteRules("[[rule]]\ntool = \"read\"\nthen = \"allow\"\n[[rule]]\ntool = \"drop\"\nthen = \"deny\"\n")
	agent := d.Client(d.Agent("clerk"))
	ask := func(tool string) string {
		call := &client.HeldCall{Tool: tool, Arguments: json.RawMessage(`{"order":"B-77","cents":50000}`)}
		request, err := agent.Ask(t.Context(), client.NewRequest{Call: call, Asker: client.Asker{CarriesChange: true}})
		require.NoError(t, err)
		return request.ApprovalID
	}
	change := client.Approving{Arguments: json.RawMessage(`{"order":"B-77","cents":5000}`)}
	_, err := d.Client(d.ben).ApproveWith(t.Context(), ask("refund"), change, "")
	require.NoError(t, err)
	for range 200 {
		ask("read")
		ask("drop")
	}
	shown := d.run("show", ask("refund")).stdout
	assert.Regexp(t, `▲ rejected before  by Ben Ito, who changed it .* ago: cents=5000\n`, shown)
	assert.Contains(t, shown, "Earlier for B-77\n✓ (changed) refund  cents 5000 ")
}

func TestAnEmptyReviewDoesNotClearACallsOwnText(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	push := d.Add(shellCall("git push --force"))
	decision := client.Deciding{Verdict: client.Approve, Review: &client.Review{}}
	_, err := d.Client(d.ben).Complete(t.Context(), push.ID, decision, "")
	require.NoError(t, err)
	assert.Equal(t, ids(push), d.listed("--search", "is:approved is:flagged"))
}
