package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/store"
)

func order(name string, age time.Duration) ask {
	return ask{Arguments: fmt.Sprintf(`{"order":%q}`, name), Age: age}
}

// keepsToItself checks that a runtime heard no token or id of another.
func (d *desk) keepsToItself(other *desk, approvals ...client.Approval) {
	d.t.Helper()
	for _, secret := range append(ids(approvals...), other.ada.Token, other.ProjectID("Support")) {
		assert.NotContains(d.t, fmt.Sprint(d.Requests()), secret)
	}
}

func TestThreeRuntimesShareOneListWhileOneFailsAndRecovers(t *testing.T) {
	lab := deskFor(t)
	prod, staging := prodAndStaging(
		t,
		fmt.Sprintf(`"lab": {"url": %q, "token": %q, "colour": "red"}`, lab.URL(), lab.ada.Token),
	)
	onProd := prod.Add(order("P-1", 2*time.Hour))
	onStaging := staging.Add(order("S-1", 3*time.Hour))
	lab.Add(order("L-1", time.Hour))
	lab.when(always, refuse(http.StatusUnauthorized, "auth-revoked"))

	term := prod.start("--poll", "1s").Sees("2+ waiting", "lab: ▲ The read failed", "staging (senior)", "prod (senior)")
	assert.Regexp(t, `(?s)S-1.*staging .*P-1.*prod `, term.Screen())
	term.Press("g").CursorOn("S-1").Press("a").Sees("Approve · staging").Enter().Sees("staging: ✓ approved")
	term.Press("r").Sees("Reject · prod").Enter().Sees("prod: ✓ rejected", "What waits is not known")
	assert.NotContains(t, term.Screen(), "All clear")
	assert.Equal(t, client.Approved, staging.status(onStaging))
	assert.Equal(t, client.Rejected, prod.status(onProd))

	lab.Intercept(nil)
	term.Sees("L-1", "1 waiting", "lab (senior)").SeesNo("The read failed")
	staging.Add(order("S-2", 0))
	term.Wrote("1 new approval on staging")
	term.Press("f", "lab").Sees("deployment").Enter().Sees("Only lab · 1 hidden").Press(esc, esc)
	term.Press("2").Sees("2 in all", "✓ shop.refund S-1 staging shop.clerk", "✗ shop.refund P-1 prod shop.clerk")
	term.Press("3").Sees("prod: Reviewers").Press("f", "lab").Sees("1 of 1").Enter().Sees("lab: Reviewers")
	prod.keepsToItself(staging, onStaging)
	staging.keepsToItself(prod, onProd)
}

func TestASlowRuntimeAndAnUnsetTokenHoldUpNoOther(t *testing.T) {
	prod, staging := prodAndStaging(t, `"lab": {"url": "https://lab.invalid", "tokenEnv": "LAB_TOKEN"}`)
	prod.Add(order("P-1", 0))
	_, release := staging.hold(always)
	term := prod.start("--all").Sees("P-1", "staging: reading…", "LAB_TOKEN", "prod (senior)")
	term.Press("a").Enter().Sees("prod: ✓ approved")
	release()
	assert.NotContains(t, term.Sees("staging (senior)").SeesNo("reading…").Screen(), "All clear")
}

func TestABatchAcrossTwoRuntimesIsOneOnEachAndSurvivesAKill(t *testing.T) {
	prod, staging := prodAndStaging(t, "")
	onProd, onStaging := prod.refunds(3), staging.refunds(2)
	arrived, release := prod.hold(decisionOn(onProd[1]))
	first := prod.open().Sees("5 waiting", "staging (senior)", "prod (senior)").Press("xjxjxjxjxa", "Night shift")
	first.Sees("3 on prod, 2 on staging").Enter().Sees("staging: ✓ Batch of 2: 2 approved")
	arrived()
	first.Signal(syscall.SIGKILL)
	first.ExitCode()
	prod.decideAs(prod.ada, onProd[1], client.Approve, "")
	release()

	second := prod.open().Sees("prod: ▲ An interrupted batch of 3: 2 approved, 1 unsent")
	assert.Equal(t, ids(onProd[:2]...), prod.sent())
	second.Press("t").Sees("Approve · prod", "Night shift").Enter().Sees("prod: ✓ approved")
	assert.Equal(t, ids(onProd...), prod.sent())
	assert.Equal(t, ids(onStaging...), staging.sent())
	assert.Contains(t, prod.Get(onProd[0].ID).Decision.Rationale, "Decided in a batch of 3 ")
	assert.Contains(t, staging.Get(onStaging[0].ID).Decision.Rationale, "Decided in a batch of 2 ")
	prod.keepsToItself(staging, onStaging...)
}

func TestOneZTakesBackABatchAcrossTwoRuntimes(t *testing.T) {
	prod, staging := prodAndStaging(t, "")
	prod.refunds(2)
	staging.refunds(2)
	settings, err := os.ReadFile(filepath.Join(prod.home, configFile))
	require.NoError(t, err)
	prod.write(configFile, strings.Replace(string(settings), "{", `{"takeBack": "1m",`, 1))

	term := prod.open().Sees("4 waiting", "staging (senior)", "prod (senior)").Press("Xa", "Night shift")
	term.Sees("2 on prod, 2 on staging").Enter().Sees("prod: … Approving in", "staging: … Approving in")
	term.Press("z").Sees("Taken back: nothing was sent.", "Approve these 4?", "▌ Night shift")
	term.Press(esc).Sees("4 chosen").SeesNo("Approving in")
	assert.Empty(t, prod.sent())
	assert.Empty(t, staging.sent())
}

func TestEqualIDsOnTwoRuntimesAreTwoApprovals(t *testing.T) {
	prod, staging := prodAndStaging(t, "")
	original, restored := prod.Add(order("P-1", time.Hour)), staging.Add(order("S-1", 0))
	staging.passOff(restored, original.ID)

	term := prod.open("--poll", "1s").Sees("2 waiting", "staging (senior)", "prod (senior)")
	term.Press("G").CursorOn("S-1").Press("r", "Only a copy").Sees("Only a copy").Press(esc).SeesNo("Only a copy")
	term.Press("g").CursorOn("P-1").Press("r").Sees("Reject · prod", "▌ Why not, or").Press(esc).SeesNo("Reject ·")
	term.Press("a").Enter().Sees("prod: ✓ approved", "1 waiting").CursorOn("S-1")
	assert.Empty(t, staging.sent())
	term.Press("r").Sees("Only a copy").Enter().Sees("staging: ✓ rejected")
	assert.Equal(t, client.Approved, prod.status(original))
	assert.Equal(t, client.Rejected, staging.status(restored))
}

func TestTwoTokensOfOnePersonListEachApprovalOnce(t *testing.T) {
	d := newDesk(t)
	d.refunds(2)
	var second string
	d.Update(func(tx *store.Tx) error {
		_, second = tx.CreateToken("Ada's laptop", d.ada.UserID, 0)
		return nil
	})
	d.write(
		".config/signoff/config.json",
		fmt.Sprintf(`{"profiles": {"prod": {"url": %q, "token": %q}}}`, d.URL(), second),
	)
	screen := d.start("--all").Sees("Ada Okafor (senior)", "2 waiting").Screen()
	assert.Equal(t, 1, strings.Count(screen, "B-002"))
}

func TestRemappedKeysWorkAndTheFooterAndMessagesFollow(t *testing.T) {
	d := newDesk(t)
	refund := d.refunds(1)[0]
	d.write(".config/signoff/config.json", `{"keys": {"approve": "A", "back": ["ctrl+g"], /* mine */ },}`)
	term := d.open().Sees("A approve").Press("/zzz\r").Sees("ctrl+g clears it").Press("\a").CursorOn("B-001")
	term.Press("?").Sees("A Approve the chosen").Press("\a").SeesNo("Approve the chosen")
	term.Press("aA").Sees("▌ Rationale (optional)").Enter().Sees("✓ approved")
	assert.Equal(t, client.Approved, d.status(refund))

	d.write(".config/signoff/config.json", `{"keys": {"approve": "r"}}`)
	assert.Equal(t, 1, d.start().Sees(`"approve" and "reject" both have the key r`).ExitCode())
	d.write(
		".config/signoff/config.json",
		`{"profiles": {"p": {"url": "https://p.invalid", "token": "t", "colour": "rouge"}}}`,
	)
	assert.Equal(t, 1, d.start().Sees(`"rouge" is not a colour`).ExitCode())
}
