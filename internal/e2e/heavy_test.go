//go:build heavy

// These scenarios move more JSON than signoff holds in memory, which takes long. So .ci/run has a step for them.

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/feed"
)

func TestHeavyAnApprovalWhoseBodyIsNotInMemoryCanBeFoundReadAndOnlyThenApproved(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	var large []client.Approval
	for n := range 21 {
		large = append(large, d.Add(largeCall(n, oneText)))
	}
	// The oldest and the newest are read first, and use up the budget.
	startOnly := large[17]
	assert.Contains(t, d.run("list", "--search", "end17end").stdout, startOnly.ID)

	term := d.open().Sees("21 waiting", "large approvals is kept")
	term.Press("Xa").Sees("too large to show together").Press(esc, esc).SeesNo("chosen")
	_, release := d.hold(func(r *http.Request) bool { return r.URL.Path == "/v1/approvals/"+startOnly.ID })
	term.Press("/", "end17end").Sees("1 of 1").Enter().CursorOn("n 17")
	term.Press("a").Sees("Reading all 20", "cannot be approved until it has been read")

	release()
	term.Sees("data  0,0,0", "enter approve").SeesNo("Reading all").Enter().Sees("✓ approved")
	assert.Equal(t, ids(startOnly), d.sent())
}

func TestHeavyJSONHoldsEveryArgumentOfAListTooLargeForMemory(t *testing.T) {
	d := newDesk(t)
	const size = 1 << 20
	count := feed.BodyBytes/size + 2
	for range count {
		d.Add(ask{Arguments: `{"text":"` + strings.Repeat("x", size) + `","last":"the end"}`})
	}
	assert.Equal(t, count, strings.Count(d.run("list", "--json").stdout, `"last": "the end"`))
}
