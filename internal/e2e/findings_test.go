package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/client"
)

func TestRowsAreMarkedWithoutBeingOpenedAndCanBeSearchedForThat(t *testing.T) {
	d := newDesk(t)
	d.decideAs(d.ben, d.Add(refund(9)), client.Reject, "Ask for a photo")
	d.refunds(2)
	d.Add(refund(2))
	d.Add(refund(9))
	d.Add(ask{Tool: "shop.pay", Arguments: `{"card_id":"card_7781234"}`, Said: []string{"Use card_1100456"}})

	term := d.open().
		Sees("▲ same call", "▲ rejected before", "▲ not in the conversation", "Precedent  0 approved, 1 rejected")
	assert.NotContains(t, term.Screen(), "shop.clerk · Support", "rows leave out what all share")
	term.Press("/", "is:flagged -tool:shop.pay cents>1100").Sees("1 of 1").CursorOn("B-009")
	term.Sees("rejected before  by Ben Ito", "Ask for a photo")
}

func TestACallThatYouHaveJustRejectedComesBackMarked(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	d.refunds(1)
	term := d.open().Press("r", "too much").Enter().Sees("✓ rejected")
	d.Add(refund(1))
	term.Sees("rejected before  by you", "too much")
}

func TestAStepSaysWhatItCouldNotCheckAndDoesNotWaitForIt(t *testing.T) {
	d := newDesk(t)
	refund := d.Add(ask{Arguments: `{"order":"B-1001"}`, Said: []string{"Refund it"}})
	d.hold(func(r *http.Request) bool {
		return strings.HasSuffix(r.URL.Path, "/messages") || strings.Contains(r.URL.Query().Get("status"), "rejected")
	})
	term := d.open().
		Press("a").
		Sees("Earlier decisions have not been read yet.", "The conversation has not been read yet.")
	term.Enter().Sees("✓ approved")
	assert.Equal(t, client.Approved, d.status(refund))
}

func TestABatchListsEveryCommandWithTheDestructiveOneFirst(t *testing.T) {
	d := newDesk(t).narrow()
	commands := []string{"go test ./...", "ls -l docs", "git status -s", "git push --force origin main", "go vet ./..."}
	for _, command := range commands {
		d.Add(ask{Tool: "Bash", Arguments: fmt.Sprintf(`{"command":%q}`, command)})
	}
	screen := d.open().Press("xjxjxjxjxa").Sees(append(commands, "Approve these 5", "destructive  force push")...).Screen()
	assert.Less(t, strings.Index(screen, "▲ git push"), strings.Index(screen, "go test"))
}
