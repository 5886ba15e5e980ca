package decide_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/decide"
	"signoff/internal/journal"
	"signoff/internal/local/localtest"
)

// testdata/version1 is a journal and a draft as the first release left them. Never edit it.
func TestAVersionOneJournalOpensWhole(t *testing.T) {
	t.Parallel()
	b := newBench(t, false)
	require.NoError(t, os.CopyFS(b.dir, os.DirFS("testdata/version1")))

	var summaries, rationales []string
	engine := b.engine()
	for _, batch := range engine.Batches() {
		summaries = append(summaries, batch.Summary())
		rationales = append(rationales, batch.Rationale)
	}
	assert.Equal(t, []string{
		"1 approved", "2 rejected", "1 sent on", "0 approved, 1 refused", "1 approved, 1 not known, 1 unsent",
	}, summaries)
	assert.Equal(t, []string{"Checked with finance", "Zu viel: 5 €\nask first", "", "refused", "night shift"}, rationales)
	assert.Equal(t, "653cfff7-9aea-4493-9b05-35339fae7675", engine.Batches()[2].Items[0].NextID)
	assert.True(t, engine.Batches()[3].Items[0].Offered())

	killed := engine.Batches()[4]
	require.True(t, killed.Interrupted)
	engine.Acknowledge(killed.ID)
	engine.Close()
	assert.False(t, b.engine().Batches()[4].Interrupted)
}

// leaveNotKnown sends a plan whose calls all fail, and gives the file that records it.
func (b *bench) leaveNotKnown(plan decide.Plan) string {
	b.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if r.Method == http.MethodPost {
			localtest.Refuse(w, 500, "internal-server-error")
		} else {
			runtime.ServeHTTP(w, r)
		}
	})
	defer b.Intercept(nil)
	engine := b.engine()
	defer engine.Close()
	return filepath.Join(b.dir, b.runUntil(engine, plan, ended).ID+".jsonl")
}

func rewrite(t *testing.T, path string, change func(string) string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	changed := change(string(data))
	require.NoError(t, os.WriteFile(path, []byte(changed), 0o600))
	return changed
}

func replacing(old, with string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, with) }
}

func TestARecordThatCannotBeReadCountsAsSent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		damage       func(string) string
		blocksOthers bool
	}{
		"a later version":       {replacing(`"version":1`, `"version":99`), false},
		"a damaged start":       {replacing(`{"begin"`, "\x00\x00egin"), false},
		"an unknown decision":   {replacing(`"approve"`, `"apprxve"`), false},
		"a lost list":           {replacing(`"items":[{`, `"ite###`), true},
		"an empty file":         {func(string) string { return "" }, true},
		"a header that is cut":  {func(text string) string { return text[:len(text)/4] }, true},
		"damaged later lines":   {replacing(`{"item"`, `#"item"`), false},
		"outcomes with no name": {strings.NewReplacer(`"sending"`, `"posted"`, `"not-known"`, `"lost"`).Replace, false},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, false)
			other := b.plan(2, localtest.Ask{})
			plan := b.plan(1, localtest.Ask{})
			path := b.leaveNotKnown(plan)
			rewrite(t, path, c.damage)

			engine := b.engine()
			_, err := engine.Start(plan)
			require.ErrorContains(t, err, "may have landed")
			assert.Equal(t, client.Pending, b.Get(plan.Targets[0].ID).Status)

			_, err = engine.Start(other)
			assert.Equal(t, c.blocksOthers, err != nil)

			b.Advance(time.Minute)
			assert.Equal(t, "2 approved", b.runUntil(engine, b.plan(2, localtest.Ask{}), ended).Summary())

			plan.Again = true
			assert.Equal(t, "1 approved", b.runUntil(engine, plan, ended).Summary())
		})
	}
}

func TestADamagedFileIsNamedLeftAsItIsAndForgottenOnceDeleted(t *testing.T) {
	t.Parallel()
	b := newBench(t, false)
	plan := b.plan(2, localtest.Ask{})
	path := b.leaveNotKnown(plan)
	later := rewrite(t, path, replacing(`"version":1`, `"version":2`))

	engine := b.engine()
	assert.Regexp(t, "a later signoff wrote it.*you can delete "+path, engine.Batches()[0].Items[0].Note)
	_, err := b.api.Complete(t.Context(), plan.Targets[0].ID, client.Deciding{Verdict: client.Reject}, "")
	require.NoError(t, err)
	engine.Settle(t.Context(), nil)
	require.NoError(t, engine.Refresh())
	assert.Contains(t, engine.Batches()[0].Items[0].Note, "It was rejected by you.")
	assert.Equal(t, later, rewrite(t, path, func(text string) string { return text }))

	require.NoError(t, os.Remove(path))
	require.NoError(t, engine.Refresh())
	plan.Targets = plan.Targets[1:]
	assert.Equal(t, "1 approved", b.runUntil(engine, plan, ended).Summary())
}

func TestALineThatACrashCutShortDoubtsOneItemAtMost(t *testing.T) {
	t.Parallel()
	const header = `{"begin":{"version":1,"id":"b","decision":"reject","items":[{"approvalId":"a","outcome":"queued"},` +
		`{"approvalId":"b","outcome":"queued"},{"approvalId":"c","outcome":"queued"}]}}` + "\n" +
		`{"item":{"index":0,"idempotencyKey":"k","outcome":"sending"}}` + "\n"
	for lastLine, want := range map[string]string{
		`{"item":{"index":0,"outc`:  "0 rejected, 1 not known, 2 unsent",
		`{"item":{"index":1,"idemp`: "0 rejected, 2 not known, 1 unsent",
	} {
		b := newBench(t, false)
		require.NoError(t, os.WriteFile(filepath.Join(b.dir, "b.jsonl"), []byte(header+lastLine), 0o600))
		assert.Equal(t, want, b.engine().Batches()[0].Summary())
	}
}

// In the bubble no time passes while a goroutine can run, so a call that waited for the lock would show on the clock.
func TestSubmitDoesNotWaitForTheJournal(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, false)
		engine, plan := b.engine(), b.plan(2, localtest.Ask{})
		journalled := false
		plan.Journalled = func() { journalled = true }
		claims := flock.New(filepath.Join(b.dir, "claims.lock"))
		require.NoError(t, claims.Lock())

		start := time.Now()
		id, err := engine.Submit(plan)
		require.NoError(t, err)
		synctest.Wait()
		engine.Learn(plan.Targets[0].Approval)
		engine.Acknowledge(id)
		assert.Equal(t, 2, batchOf(engine, id).Count(journal.Queued))
		_, err = engine.Submit(plan)
		require.ErrorContains(t, err, "being decided already")
		assert.Zero(t, time.Since(start))

		for batchOf(engine, id).Live {
			<-engine.Changed()
		}
		require.NoError(t, engine.Refresh())
		item := batchOf(engine, id).Items[0]
		assert.True(t, item.Offered())
		assert.Contains(t, item.Note, "the journal cannot be written")
		assert.False(t, journalled)

		require.NoError(t, claims.Close())
		assert.Equal(t, "2 approved", b.runUntil(engine, plan, ended).Summary())
		assert.True(t, journalled)
	})
}
