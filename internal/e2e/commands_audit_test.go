package e2e

import (
	"encoding/csv"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func TestAuditReadsAServerForATenantAdmin(t *testing.T) {
	d := newDesk(t)
	assert.Contains(t, d.run("audit").stderr, "is Kindgi, which does not serve this trail. `signoff list")
	d.OfferFeatures()
	assert.Contains(t, d.run("audit").stderr, "only a tenant admin")
	for _, user := range []localtest.User{d.ada, d.Agent("bot")} {
		err := d.Client(user).Audit(t.Context(), client.AuditQuery{}, func(json.RawMessage) error { return nil })
		assert.Equal(t, http.StatusForbidden, client.AsError(err).Status)
	}

	d.as(d.Person("Tia Admin", "", true))
	var asked []client.Approval
	for range 5 {
		asked = append(asked, d.Add(ask{Arguments: `{"text":"` + strings.Repeat("x", 600<<10) + `"}`}))
	}
	d.decideAs(d.ben, asked[0], client.Reject, "@SUM(A1)")
	var events []struct{ ApprovalID string }
	require.NoError(t, json.Unmarshal([]byte(d.run("audit", "--agent", "shop.clerk", "--json").stdout), &events))
	var got []string
	for _, event := range events {
		got = append(got, event.ApprovalID)
	}
	assert.Equal(t, ids(append(asked, asked[0])...), got)
	assert.Greater(t, d.count("/audit$"), 1, "it took several pages")

	sheet := d.run("audit", "--approval", asked[0].ID[:8], "--since", "1h", "--csv")
	records, err := csv.NewReader(strings.NewReader(sheet.stdout)).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 3)
	assert.Equal(t, []string{asked[0].ID, "Ben Ito", "shop.refund", "'@SUM(A1)", ""}, records[2][4:])
	assert.Empty(t, d.run("audit", "--until", "1h").stdout)
}

func TestAuditReadsThisMachinesStoreUnlessALoginIsNamed(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	d.as(d.Person("Tia Admin", "", true))
	d.Add(ask{Tool: "on.the.server"})
	store := localtest.At(t, filepath.Join(d.home, ".local/share/signoff/signoff.db"))
	store.Add(ask{Tool: "in.the.store"})

	bare := d.run("audit")
	assert.Equal(t, []string{"in.the.store"}, cut(bare.stdout, 7))
	assert.Contains(t, bare.stderr, "pass --profile or --url")
	assert.Equal(t, result{stdout: bare.stdout}, d.run("audit", "--local"), "reading adds nothing to the trail")
	assert.Contains(t, d.run("audit", "--url", d.URL()).stdout, "on.the.server")
}
