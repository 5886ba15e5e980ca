package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// keyHas adds fields to whoami, as Kindgi does for a key with limits.
func (d *desk) keyHas(fields string) {
	isWhoami := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/whoami") }
	d.when(isWhoami, func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		recorder := httptest.NewRecorder()
		runtime.ServeHTTP(recorder, r)
		fmt.Fprint(w, strings.Replace(recorder.Body.String(), "{", "{"+fields+",", 1))
	})
}

func TestToolAndAgentAreExact(t *testing.T) {
	d := newDesk(t)
	small, large := d.Add(ask{Arguments: `{"cents":100}`}), d.Add(ask{Agent: "shop.clerk2", Arguments: `{"cents":9000}`})
	all := d.Add(ask{Tool: "shop.refund_all"})
	d.Add(ask{Tool: "mail.send", Agent: "mailer", Arguments: `{"body":"I ran shop.refund as shop.clerk"}`})
	d.write(".config/signoff/config.json", `{"searches": {"Small": "tool:shop.refund cents<5000"}}`)

	for args, want := range map[string][]string{
		"--tool shop.refund":                    ids(small, large),
		"--tool shop.*":                         ids(small, large, all),
		"--agent shop.clerk":                    ids(small, all),
		"--tool shop.refund --agent shop.clerk": ids(small),
		"--search tool:shop.refund":             ids(small, large),
		"--search cents>=5000":                  ids(large),
		"--saved small":                         ids(small),
		"--saved small --search -cents=100":     {},
	} {
		assert.Equal(t, want, d.listed(strings.Fields(args)...), args)
	}
	assert.Contains(t, d.run("list", "--saved", "large").stderr, "it has: Small")
	for _, flag := range []string{"--tool", "--agent", "--search", "--project", "--run", "--decided-by", "--wait-token"} {
		assert.Equal(t, 2, d.run("list", flag, "").code, "an unset shell variable must not lift "+flag)
	}
}

func TestAListSaysWhatItsKeyCannotSee(t *testing.T) {
	d := newDesk(t)
	d.keyHas(`"projectId":"` + d.ProjectID("Platform") + `"`)
	assert.Contains(t, d.run("list").stderr, "only the project Platform")
	assert.Contains(t, d.run("list", "--json").stderr, "only the project Platform")
}

func TestAnEmptyListPointsToAnAgentInTheDefaultStore(t *testing.T) {
	d := newDesk(t)
	d.setenv("XDG_DATA_HOME=" + t.TempDir())
	path := filepath.Join(d.home, ".local/share/signoff/signoff.db")
	store := localtest.At(t, path)
	assert.NotContains(t, d.run("list").stderr, path)

	waiting := store.Add(ask{})
	for _, args := range [][]string{{"list"}, {"list", "--local", "--json"}} {
		assert.Contains(t, d.run(args...).stderr, "waiting in "+path+". To look, run: XDG_DATA_HOME= signoff --local")
	}
	assert.Equal(t, []string{"local-default/" + waiting.ID}, cut(d.run("list", "--all").stdout, 1))
}

func TestCommandsGoByTheRuntimesClock(t *testing.T) {
	d := newDesk(t)
	const skew = 2 * time.Hour
	d.Advance(skew)
	refund := d.Add(ask{Age: 30*time.Minute + 20*time.Second, Deadline: 41 * time.Minute})
	d.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		w.Header().Set("Date", time.Now().Add(skew).UTC().Format(http.TimeFormat))
		runtime.ServeHTTP(w, r)
	})
	assert.Equal(t, []string{"30 m"}, cut(d.run("list").stdout, 4))
	assert.Contains(t, d.run("show", refund.ID).stdout, "in 10 m")
	assert.Empty(t, d.listed("--status", "open", "--since", "20m"))
}

func TestWhatDidThisReviewerApproveAndWhy(t *testing.T) {
	d := newDesk(t)
	d.Reviewer("Benita Cruz", client.Standard)
	d.Advance(-3 * time.Hour)
	refunds := d.refunds(4)
	d.decideAs(d.ben, refunds[0], client.Approve, "Long ago")
	d.Advance(3 * time.Hour)
	d.decideAs(d.ben, refunds[1], client.Approve, "=1+1, said \"she\"\nand\u202e left")
	d.decideAs(d.ada, refunds[2], client.Reject, "")

	for args, want := range map[string][]string{
		"--decided-by ito":                 ids(refunds[:2]...),
		"--decided-by " + d.ben.ReviewerID: ids(refunds[:2]...),
		"--decided-by ito --since 1h":      ids(refunds[1]),
		"--decided-by ito --until 1h":      ids(refunds[0]),
		"--decided-by cruz":                {},
		"--since 1h":                       ids(refunds[1:3]...),
		"--since 1h --limit 1":             ids(refunds[1]),
		"--since 1h --order desc":          ids(refunds[2], refunds[1]),
		"--until 1h --status all":          ids(refunds[0], refunds[3]),
	} {
		assert.Equal(t, want, d.listed(strings.Fields(args)...), args)
	}
	assert.Contains(t, d.run("list", "--decided-by", "ben").stderr, "could be Ben Ito, Benita Cruz")
	assert.Contains(t, d.run("list", "--decided-by", "zoe").stderr, `nobody is called "zoe"`)

	decidedAt := d.Get(refunds[0].ID).DecidedAt.Local().Format(time.RFC3339)
	assert.Regexp(t, `^\S+\tapproved\tstandard\t3 h\tSupport\tshop.clerk\tNo one\t[^\t]+\tBen Ito\t\S+\tLong ago\t\n$`,
		d.run("list", "--until", "1h").stdout)
	records, err := csv.NewReader(strings.NewReader(d.run("list", "--decided-by", "Ben Ito", "--csv").stdout)).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 3)
	assert.Equal(t, []string{"decided_by", "closed_at", "rationale"}, records[0][8:11])
	assert.Equal(t, []string{"Ben Ito", decidedAt, "Long ago"}, records[1][8:11])
	assert.Equal(t, "'=1+1, said \"she\"\nand<U+202E> left", records[2][10])
}

func TestListByWaitTokenAndByOneRun(t *testing.T) {
	d := newDesk(t)
	refunds := d.refunds(3)
	assert.Equal(t, ids(refunds[0], refunds[2]),
		d.listed("--wait-token", refunds[0].WaitTokenID, "--wait-token", refunds[2].WaitTokenID))

	step := d.Add(ask{Flow: "nightly"})
	run, err := d.Client(d.ada).Run(t.Context(), step.Provenance.RunID)
	require.NoError(t, err)
	assert.Equal(t, ids(step), d.listed("--run", run.ParentRunID))
	assert.Empty(t, d.listed("--run", run.ParentRunID, "--no-descendants"))
	assert.Equal(t, ids(step), d.listed("--run", run.ID, "--no-descendants"))
}

func TestListOnATerminalMarksAFindingOfACallsOwnText(t *testing.T) {
	d := newDesk(t)
	d.Add(ask{Tool: "shell", Arguments: `{"command":"git push --force"}`})
	d.start("list").Sees("▲ destructive shell")
}
