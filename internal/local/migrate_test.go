package local_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/local"
	"signoff/internal/local/store"
)

// testdata/store-v1.db.gz was written by signoff at format 1, and has rows in every table. Never make it anew.
const (
	version1Agent   = "signoff_agent_4J4Z3NMP4YLMAHO6LTULL37IXC"
	version1Admin   = "signoff_person_NT67CLOBCTPJ2E4AGTABZ46ALX"
	version1Revoked = "signoff_agent_WPK27U2F3NI7DIXGMKQIN3TXGQ"
	// A digit completes the id: 1 waits, 2 ran and failed, 3 is approved and not yet reported, 4 is rejected.
	version1Request = "00000000-0000-4000-8000-00000000000"
)

var version1Tables = map[string]string{
	"tenant": "*", "people": "*", "reviewers": "*", "tokens": "*", "projects": "*", "approvals": "*", "runs": "*",
	"journal": "*", "conversations": "*", "messages": "*", "promotions": "*", "tools": "*", "events": "*",
	"replays": "*", "requests": "id, agent, digest, lease, lease_ends",
}

func justAfterVersion1() time.Time { return time.Date(2027, 1, 2, 9, 41, 0, 0, time.UTC) }

func version1Store(t *testing.T) (path string) {
	packed, err := os.ReadFile("testdata/store-v1.db.gz")
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, err)
	path = filepath.Join(t.TempDir(), "signoff.db")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// openSQL gives one connection, so that a transaction can span statements.
func openSQL(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", path+"?_busy_timeout=20000")
	require.NoError(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func execSQL(t *testing.T, db *sql.DB, statements string) {
	_, err := db.ExecContext(t.Context(), statements)
	require.NoError(t, err)
}

func rowsOf(t *testing.T, path, query string) (table [][]any) {
	db := openSQL(t, path)
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), query)
	require.NoError(t, err)
	defer rows.Close()
	names, err := rows.Columns()
	require.NoError(t, err)
	for rows.Next() {
		row := make([]any, len(names))
		targets := make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		require.NoError(t, rows.Scan(targets...))
		table = append(table, row)
	}
	require.NoError(t, rows.Err())
	return table
}

// requireWhole compares every value of every table with the fixture's.
func requireWhole(t *testing.T, path string, version int64) {
	original := version1Store(t)
	for table, columns := range version1Tables {
		query := "SELECT " + columns + " FROM " + table
		want := rowsOf(t, original, query)
		require.NotEmpty(t, want, table)
		require.Equal(t, want, rowsOf(t, path, query), table)
	}
	require.Equal(t, [][]any{{version}}, rowsOf(t, path, "PRAGMA user_version"))
	require.Equal(t, [][]any{{"ok"}}, rowsOf(t, path, "PRAGMA integrity_check"))
}

func TestAVersion1StoreMigratesWholeAndGoesOn(t *testing.T) {
	path := version1Store(t)
	runtime, err := local.Open(path, local.Options{Now: justAfterVersion1})
	require.NoError(t, err)
	defer runtime.Close()
	requireWhole(t, path, store.FormatVersion)

	fresh := filepath.Join(t.TempDir(), "signoff.db")
	asOwner(t, fresh)
	const layout = "SELECT name, sql FROM sqlite_schema ORDER BY name"
	assert.Equal(t, rowsOf(t, fresh, layout), rowsOf(t, path, layout))

	server := httptest.NewServer(runtime.Handler())
	defer server.Close()
	bot := wire{t: t, url: server.URL, token: version1Agent}
	mei := wire{t: t, url: server.URL, token: version1Admin}
	wire{t: t, url: server.URL, token: version1Revoked}.get("/v1/identity/whoami").refused(401, "auth-revoked")

	const context = `{"n":9007199254740993,"n":1.50}`
	again := `{"id":"` + version1Request + `1","question":"Deploy 4.2?","context":` + context +
		`,"project":"Ops","leaseMs":3600000}`
	waiting := bot.post(requests, again).has("status", "pending").Get("approvalId").Str
	mei.approval(waiting).has("subjectRef.context", context)
	mei.decide(waiting, "approve").has()
	bot.get(requests+"/"+version1Request+"1").has("status", "approved")
	bot.get(requests+"/"+version1Request+"4").has("status", "rejected", "answer", "No.")
	bot.post(calls, `{"calls":[{"tool":"pay","status":"ok","requestId":"`+version1Request+`3"}]}`).has()
	mei.get("/v1/runs/"+version1Request+"3").has("status", "completed")
}

func TestManyProcessesCanMigrateAtOnce(t *testing.T) {
	path := version1Store(t)
	var processes []process
	for range 6 {
		processes = append(processes, startProcess(t, "open", path))
	}
	for _, p := range processes {
		assert.Equal(t, "opened", p.line())
		require.NoError(t, p.Wait())
	}
	requireWhole(t, path, store.FormatVersion)
}

func TestAKillInMidMigrationLeavesTheOldVersionWhole(t *testing.T) {
	path := version1Store(t)
	require.ErrorContains(t, startProcess(t, "die-before-commit", path).Wait(), "killed")
	log, err := os.Stat(path + "-wal")
	require.NoError(t, err)
	require.Positive(t, log.Size(), "the migration had begun to write")
	requireWhole(t, path, 1)

	assert.Equal(t, "opened", startProcess(t, "open", path).line())
	requireWhole(t, path, store.FormatVersion)
}

func TestAMigrationThatFailsChangesNothing(t *testing.T) {
	path := version1Store(t)
	execSQL(t, openSQL(t, path), "CREATE TABLE standing (c)")
	_, err := local.Open(path, local.Options{})
	require.ErrorContains(t, err, "nothing was changed")
	requireWhole(t, path, 1)
	assert.Empty(t, rowsOf(t, path, "SELECT 1 FROM sqlite_schema WHERE name = 'changes'"))
}

func TestCountingWhatWaitsChangesNoStore(t *testing.T) {
	old := version1Store(t)
	_, err := store.CountOpen(t.Context(), old)
	require.NoError(t, err)
	requireWhole(t, old, 1)

	path := filepath.Join(t.TempDir(), "signoff.db")
	count := func() int {
		n, err := store.CountOpen(t.Context(), path)
		require.NoError(t, err)
		return n
	}
	assert.Zero(t, count())
	assert.NoFileExists(t, path)

	world, bot, _ := askingAt(t, path)
	world.Advance(-time.Hour)
	bot.post(requests, `{"question":"Its agent has gone"}`).has()
	bot.post(requests, `{"question":"It is past every tier","key":"a","deadlineMs":60000}`).has()
	bot.post(requests, `{"question":"It waits at the next tier","key":"b","deadlineMs":3000000}`).has()
	assert.Equal(t, 1, count())
}
