package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
)

func TestCommandsLeadWithAHandOverAndGoByTheWholeWait(t *testing.T) {
	d := newDesk(t)
	first := d.Add(ask{Age: 3*time.Hour + time.Minute})
	other := d.Add(ask{Age: time.Hour + time.Minute})
	sentOn := d.decideAs(d.ben, first, client.Escalate, "finance should look\x1b[2J").NextApproval

	listed := d.run("list").stdout
	assert.Equal(t, ids(*sentOn, other), cut(listed, 1))
	assert.Equal(t, []string{"3 h", "1 h"}, cut(listed, 4))
	assert.Equal(t, ids(other, *sentOn), d.listed("--order", "desc"))
	assert.Equal(t, ids(*sentOn), d.listed("--status", "open", "--search", "is:sent-on"))

	shown := d.run("show", sentOn.ID).stdout
	assert.True(t, strings.HasPrefix(shown, "↑ Sent on by Ben Ito"), shown)
	assert.Contains(t, shown, "The agent has waited 3 h in all.")
	assert.NotContains(t, shown, "\x1b")

	d.start("decide", "approve", sentOn.ID).Sees("Sent on by Ben Ito", "finance should look", "waited 3 h")
	d.start("decide", "approve", sentOn.ID, other.ID).Sees("Sent on by Ben Ito", "finance should look", "waited 3 h")
}

func TestListSearchesByOutcomePersonAndTime(t *testing.T) {
	d := newDesk(t)
	d.Reviewer("Benita Cruz", client.Standard)
	d.ada = d.Person("Cy Admin", client.Senior, true)
	d.as(d.ada)
	d.Advance(-3 * time.Hour)
	refunds := d.refunds(5)
	d.decideAs(d.ben, refunds[0], client.Approve, "")
	d.Advance(3 * time.Hour)
	d.decideAs(d.ben, refunds[1], client.Approve, "")
	d.decideAs(d.ben, refunds[2], client.Reject, "")
	d.decideAs(d.ada, refunds[3], client.Approve, "")

	for search, want := range map[string][]string{
		`by:"Ben Ito" is:approved since:1h`: ids(refunds[1]),
		"by:ben@example.test until:2h":      ids(refunds[0]),
		"by:me":                             ids(refunds[3]),
		"-by:me -is:approved":               ids(refunds[2]),
	} {
		assert.Equal(t, want, d.listed("--search", search), search)
	}
	for search, cause := range map[string]string{
		"by:ben": "could be Ben Ito", "by:zed": "nobody is called", "since:tuesday": "is not a time",
		"since:1h until:2h": "nothing could match",
	} {
		refused := d.run("list", "--search", search)
		assert.NotZero(t, refused.code, search)
		assert.Contains(t, refused.stderr, cause)
	}
}

func TestTwoReviewersSeeWhoHasTakenWhat(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	refund := d.refunds(1)[0]
	ada := d.open()
	d.as(d.ben).open().Press("T").Sees("taken by you")
	ada.Sees("taken by Ben Ito")
	d.as(d.ada).start("list").Sees("taken by Ben Ito")
	d.start("decide", "approve", refund.ID).Sees("Taken by Ben Ito. You can still decide it.")
	d.as(d.Person("Cy Admin", "", true))
	assert.Contains(t, d.run("audit").stdout, "assignment\ttaken")
}
