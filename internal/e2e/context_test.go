package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

func TestWhatYouSeeIsWhatRuns(t *testing.T) {
	d := newDesk(t)
	const arguments = `{"z":12345678901234567890.10,"to":"a","to":"b\u202e\u001b[2J\u009b\u200b","id":"42",` +
		`"sql":"DROP TABLE a;\nDROP TABLE b;","deep":{"list":[true,null]}}`
	d.Add(ask{Arguments: arguments, Said: []string{"hi &#27;[31m \x1b]52;c;AAAA\a **there**"}})
	term := d.open().
		Sees("Holds hidden characters", "Repeats a key", "12345678901234567890.10", `b<U+202E><U+001B>[2J<U+009B><U+200B>`,
			`"42"`, "> DROP TABLE a;", "> DROP TABLE b;", "- true", "hi &#27;[31m <U+001B>]52;c;AAAA<U+0007>")
	screen := term.Screen()
	assert.Less(t, strings.Index(screen, "││ z "), strings.Index(screen, "││ id "))

	term.Press("v").Sees(`{"z":12345678901234567890.10,"to":"a","to":"b\u202e`)
	for _, control := range []string{"\u202e", "\u009b", "\u200b", "\x1b]52"} {
		assert.NotContains(t, term.Output(), control)
	}
}

// describesRefund is the tool's description, which shows only once an approval's context has been read.
const describesRefund = "Returns money"

func (d *desk) describedRefunds(count int) {
	for n := range count {
		described := refund(n + 1)
		described.ToolDescription = describesRefund
		d.Add(described)
	}
}

func TestTheDetailGivesTheToolTheConversationAndTheRun(t *testing.T) {
	d := newDesk(t)
	first := d.Add(ask{
		ToolDescription: "Returns **money** to a card", Effects: []string{"writes", "external-side-effect"},
		Said: append(strings.Fields("one two three four five six seven eight nine ten"), "The lamp came broken"),
	})
	d.Add(ask{Tool: "mail.send", RunID: first.Provenance.RunID, Title: "A second gate"})
	term := d.open().Sees("Returns money to a card", "writes · external side effect",
		"Asked  user   The lamp came broken", "2 earlier messages", "The run is waiting.", "A second gate")
	term.Press("v").Sees("Returns **money** to a card").Press("o").Sees("user   one")
}

func TestContextThatCannotBeReadTakesOneLineAndBlocksNothing(t *testing.T) {
	d := newDesk(t)
	d.Add(ask{Said: []string{"hello"}})
	d.when(
		func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/conversations/") },
		refuse(403, "permission-denied"),
	)
	d.open().
		Sees("The conversation is not yours to read.").
		Press("a").
		Enter().
		Sees("✓ approved")
}

func TestAConversationTooLongToReachItsEndShowsNoneOfItsMiddle(t *testing.T) {
	d := newDesk(t)
	d.Add(ask{Said: strings.Fields(strings.Repeat("chatter ", 1100))})
	assert.NotContains(t, d.open().Sees("longer than the 1000 messages").Screen(), "chatter")
}

func TestMovingPastRowsReadsNoContextAndComingBackUsesTheCache(t *testing.T) {
	d := newDesk(t)
	d.describedRefunds(60)
	term := d.open().Sees(describesRefund).Press(strings.Repeat("j", 50)).CursorOn("B-051").Sees(describesRefund)
	term.Press("g").CursorOn("B-001").Sees(describesRefund)
	assert.Equal(t, 2, d.count("/v1/runs/"))
}

func TestAMegabyteArgumentScrollsSaysItOverflowsAndCanBeSearched(t *testing.T) {
	d := newDesk(t).narrow()
	var script strings.Builder
	for line := 0; script.Len() < 1_000_000; line++ {
		fmt.Fprintf(&script, "UPDATE carts SET total = %d;\n", line)
	}
	arguments, err := json.Marshal(map[string]string{"sql": script.String() + "DROP TABLE needle;"})
	require.NoError(t, err)
	d.Add(ask{Tool: "db.migrate", Arguments: string(arguments)})

	term := d.open().
		Press("a").
		Sees("It runs past the screen", "enter approve").
		Press(pageDown, pageDown).
		SeesNo("total = 0;").
		Press(esc)
	term.Press("\t").Sees("↓ more").Press("/", "table NEEDLE").Sees("DROP TABLE needle;", "match 1 of 1")
	term.Press("\r", "g").Sees("total = 0;").Press("G").Sees("DROP TABLE needle;")
}

func TestThePageOfAnOpenApprovalHasEveryFieldAndTheDecisionsOnOffer(t *testing.T) {
	d := newDesk(t)
	d.Height = 70
	refund := d.Add(ask{RequestedBy: &d.ben, Flow: "returns"})
	term := d.open().Press("o").Sees("asked by    Ben Ito", "send on", "a new approval opens for a senior reviewer",
		"waitTokenId", refund.WaitTokenID, d.URL()+"/console/approvals/"+refund.ID)
	term.Press("u").Sees("A turn of shop.clerk").Press("u").Sees("A run of returns").Press(esc, esc)

	term.Press("w", "not needed").Enter().Sees("Withdrawn by you", "Ada Okafor (you) · senior", "not needed")
	term.Press("u").Sees("ended at its approval, which was withdrawn", "not needed")
}

func TestThePageShowsADecisionMadeElsewhereWhileYouAreOnIt(t *testing.T) {
	d := newDesk(t)
	gate := d.Add(ask{Kind: client.KindSessionGate, Said: []string{"hello"}})
	term := d.open("--poll", "1s").Press("o").Sees("Your decision")
	d.decideAs(d.ben, gate, client.Reject, "Too long a chat")
	term.Sees("Rejected by Ben Ito", "Too long a chat", "which a reviewer rejected").SeesNo("Your decision")
}

func TestAClosedApprovalSaysWhyItClosed(t *testing.T) {
	d := newDesk(t)
	timedOut := d.Add(ask{Age: 90 * time.Minute, Deadline: time.Hour})
	expired := d.Add(ask{Role: client.Admin, Age: 90 * time.Minute, Deadline: time.Hour})
	d.as(d.Reviewer("Cy Admin", client.Admin))

	d.open(timedOut.ID).
		Sees("Sent on to the next tier at its deadline").
		Press("]").
		Sees("Your decision", "sent from").
		Press("[").
		Sees("at its deadline")
	d.open(expired.ID).
		Sees("Expired with no decision", "nobody decided in time").
		Press("a").
		Sees("No longer waiting: expired")
}

func TestAnIDOrALinkOpensAWaitingApprovalUnderTheCursor(t *testing.T) {
	d := newDesk(t)
	wanted := d.refunds(3)[2]
	for _, reference := range []string{
		strings.ToUpper(wanted.ID),
		wanted.ID[:8],
		"<" + d.URL() + "/console/approvals/" + wanted.ID + "?from=mail>",
	} {
		d.open(reference).CursorOn("B-003")
	}
	d.open("00000000-0000-4000-8000-000000000000").Sees("There is no such approval")
}

func TestCopyingALinkShowsItToo(t *testing.T) {
	d := newDesk(t)
	link := d.URL() + "/console/approvals/" + d.refunds(1)[0].ID
	d.open().Press("y").Sees(link).Wrote("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(link)))
}

func TestAPromotionSaysWhatHappensToTheVersion(t *testing.T) {
	d := newDesk(t)
	d.Add(
		ask{
			Kind:   client.KindPromotion,
			Role:   client.Senior,
			Checks: []client.Check{{Name: "eval.pass-rate", Passed: true, Message: "97%"}},
		},
	)
	term := d.open().Sees("Promote a version of shop.clerk", "✓ passed", "eval.pass-rate")
	term.Press("a").Sees("The version goes live").Press(esc, "r").Sees("The version does not go live")
}

func TestADecidedApprovalsAuditBundleIsSaved(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.decideAs(d.ada, refund, client.Approve, "")
	term := d.open().Press("2").CursorOn("B-001").Press("B").Sees("Saved the signed audit bundle")

	files, err := filepath.Glob(filepath.Join(d.home, "audit-"+refund.ID+"*.json"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	bundle, err := os.ReadFile(files[0])
	require.NoError(t, err)
	assert.Contains(t, string(bundle), `"signature"`)

	d.when(func(r *http.Request) bool { return r.Method == http.MethodPost }, refuse(404, "signing-not-configured"))
	term.Press("B").Sees("signs no audit bundles")
}
