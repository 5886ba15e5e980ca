package local_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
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

// testdata/store-v2.db.gz was written by signoff at format 2. Never make it anew. It has conversations that overlap,
// with and without times, calls that rules decided, a standing approval, a changed call, and open requests.
const (
	version2Admin = "signoff_person_3X4DL2ALJN2YXHDUJCTUFMRBWB"
	version2Agent = "signoff_agent_KUUE6QJYWEHXOX73WK4XWDH2VW"
	// Two digits complete the id: 02 was changed, 07 allowed by a rule, and 11 waits after an escalation.
	version2Request = "00000000-0000-4000-8000-0000000000"
)

// testdata/store-v3.db.gz was written by signoff at format 3. Never make it anew. It has conversations that overlap,
// calls that a built-in set and a standing approval decided, and open requests.
const (
	version3Admin = "signoff_person_K7LI5PF747ZGW5R7Y4DROLV453"
	version3Agent = "signoff_agent_QRQIXI3SYG2ZPGJJ72AQHJ4OYD"
	// A digit completes the id: 1 was allowed by a set, 4 was rejected, and 5 waits with 40 messages.
	version3Request = "00000000-0000-4000-8000-00000000000"
)

func justAfterVersion1() time.Time { return time.Date(2027, 1, 2, 9, 41, 0, 0, time.UTC) }
func justAfterVersion2() time.Time { return time.Date(2027, 1, 2, 13, 52, 0, 0, time.UTC) }
func justAfterVersion3() time.Time { return time.Date(2027, 1, 2, 16, 47, 0, 0, time.UTC) }

func eachFrozenVersion(t *testing.T, test func(t *testing.T, version int64)) {
	for _, version := range []int64{1, 2, 3} {
		t.Run(fmt.Sprint("version ", version), func(t *testing.T) { test(t, version) })
	}
}

func frozenStore(t *testing.T, version int64) (path string) {
	packed, err := os.ReadFile(fmt.Sprintf("testdata/store-v%d.db.gz", version))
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

// requireWhole compares a store, now of a version, with the frozen one that it was: every value of every table.
func requireWhole(t *testing.T, path string, frozen, version int64) {
	require.Equal(t, [][]any{{version}}, rowsOf(t, path, "PRAGMA user_version"))
	require.Equal(t, [][]any{{"ok"}}, rowsOf(t, path, "PRAGMA integrity_check"))
	original := frozenStore(t, frozen)
	const tables = `
		SELECT t.name, group_concat(c.name) FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
		WHERE t.type = 'table' GROUP BY t.name`
	for _, table := range rowsOf(t, original, tables) {
		if table[0] == "messages" && frozen < 3 && version != frozen {
			requireSameMessages(t, original, path)
			continue
		}
		query := fmt.Sprintf("SELECT %s FROM %s", table[1], table[0])
		require.Equal(t, rowsOf(t, original, query), rowsOf(t, path, query), table[0])
	}
}

// requireSameMessages wants each conversation to be served as the very bytes that the original has.
func requireSameMessages(t *testing.T, original, path string) {
	migrated, err := store.Open(path, store.Options{})
	require.NoError(t, err)
	defer func() { require.NoError(t, migrated.Close()) }()
	var got [][]any
	for _, conversation := range rowsOf(t, original, "SELECT id FROM conversations ORDER BY id") {
		require.NoError(t, migrated.Peek(t.Context(), func(tx *store.Tx) error {
			refs, err := tx.MessageRefs(conversation[0].(string))
			for _, message := range tx.Messages(refs) {
				got = append(got, []any{conversation[0], string(tx.JSON(message))})
			}
			return err
		}))
	}
	require.NotEmpty(t, got)
	require.Equal(t, rowsOf(t, original, "SELECT conversation_id, doc FROM messages ORDER BY 1, sequence"), got)
}

func sizeOf(t *testing.T, path string) int64 {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Size()
}

func TestAVersion1StoreMigratesWholeAndGoesOn(t *testing.T) {
	t.Parallel()
	path := frozenStore(t, 1)
	runtime, err := local.Open(path, local.Options{Now: justAfterVersion1})
	require.NoError(t, err)
	defer runtime.Close()
	requireWhole(t, path, 1, store.FormatVersion)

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

func TestWhetherAnAskerOfTheFirstReleaseActedIsNotKnown(t *testing.T) {
	t.Parallel()
	path := frozenStore(t, 1)
	var later atomic.Int64
	now := func() time.Time { return justAfterVersion1().Add(time.Duration(later.Load())) }
	runtime, err := local.Open(path, local.Options{Now: now})
	require.NoError(t, err)
	defer runtime.Close()
	server := httptest.NewServer(runtime.Handler())
	defer server.Close()
	mei := wire{t: t, url: server.URL, token: version1Admin}
	waiting := mei.get("/v1/approvals?runId=" + version1Request + "1").Get("data.0.id").Str
	mei.decide(waiting, "approve").has()
	const asThatReleaseReads = `SELECT doc ->> 'status' FROM approvals WHERE run_id = '` + version1Request + `1'`
	assert.Equal(t, [][]any{{"approved"}}, rowsOf(t, path, asThatReleaseReads))

	later.Store(int64(2 * time.Hour))
	mei.approval(waiting).has("signoff.delivery", "sent", "signoff.result", "")
	mei.get("/signoff/v1/audit?approval="+waiting).has("data.#.outcome", `["approved","not-known"]`)
}

func TestAVersion2StoreMigratesWholeAndShrinks(t *testing.T) {
	t.Parallel()
	path := frozenStore(t, 2)
	before := sizeOf(t, path)
	runtime, err := local.Open(path, local.Options{Now: justAfterVersion2})
	require.NoError(t, err)
	defer runtime.Close()
	assert.Less(t, sizeOf(t, path)+sizeOf(t, path+"-wal"), before*3/4)
	requireWhole(t, path, 2, store.FormatVersion)
	// bot sent 120 with times, one of them in a second form, and 52 without. Another agent sent 30 of the same.
	assert.Equal(t, [][]any{{int64(120 + 1 + 52 + 30)}}, rowsOf(t, path, "SELECT count(*) FROM messages"))

	server := httptest.NewServer(runtime.Handler())
	defer server.Close()
	bot := wire{t: t, url: server.URL, token: version2Agent}
	mei := wire{t: t, url: server.URL, token: version2Admin}
	bot.get(requests+"/"+version2Request+"02").has("status", "approved", "arguments.command", "rm -r build/tmp")
	bot.get(requests+"/"+version2Request+"07").has("status", "approved", "rule.name", "the rule at rules.toml:1")
	waiting := bot.get(requests+"/"+version2Request+"11").has("requiredRole", "senior").Get("approvalId").Str
	mei.decide(waiting, "approve").has()
	bot.post(requests+"/"+version2Request+"11/take", "").has("status", "approved", "delivery", "taken")
	bot.post(requests, `{"key":"deploy-412","question":"Deploy build 412?"}`).has("status", "pending")
	mei.get("/signoff/v1/standing").has("data.#.uses", "[1]")
}

func TestAVersion3StoreMigratesWholeAndGoesOn(t *testing.T) {
	t.Parallel()
	path := frozenStore(t, 3)
	runtime, err := local.Open(path, local.Options{Now: justAfterVersion3})
	require.NoError(t, err)
	defer runtime.Close()
	requireWhole(t, path, 3, store.FormatVersion)

	server := httptest.NewServer(runtime.Handler())
	defer server.Close()
	bot := wire{t: t, url: server.URL, token: version3Agent}
	mei := wire{t: t, url: server.URL, token: version3Admin}
	bot.get(requests+"/"+version3Request+"1").has("status", "approved", "rule.name", "the built-in set read")
	bot.get(requests+"/"+version3Request+"4").has("status", "rejected", "answer", "No.")
	waiting := bot.get(requests+"/"+version3Request+"5").has("status", "pending").Get("approvalId").Str
	conversation := mei.approval(waiting).Get("subjectRef.conversationId").Str
	mei.get("/v1/conversations/"+conversation+"/messages?limit=100").has("data.#", "40")
	mei.decide(waiting, "approve").has()
	bot.post(requests+"/"+version3Request+"5/take", "").has("status", "approved", "delivery", "taken")
	mei.get("/signoff/v1/standing").has("data.#.uses", "[1]")
}

func TestManyProcessesCanMigrateAtOnce(t *testing.T) {
	t.Parallel()
	eachFrozenVersion(t, func(t *testing.T, version int64) {
		path := frozenStore(t, version)
		var processes []process
		for range 6 {
			processes = append(processes, startProcess(t, "open", path))
		}
		for _, p := range processes {
			assert.Equal(t, "opened", p.line())
			require.NoError(t, p.Wait())
		}
		requireWhole(t, path, version, store.FormatVersion)
	})
}

func TestAKillInMidMigrationLeavesTheOldVersionWhole(t *testing.T) {
	t.Parallel()
	eachFrozenVersion(t, func(t *testing.T, version int64) {
		path := frozenStore(t, version)
		require.ErrorContains(t, startProcess(t, "die-before-commit", path).Wait(), "killed")
		require.Positive(t, sizeOf(t, path+"-wal"), "the migration had begun to write")
		requireWhole(t, path, version, version)

		assert.Equal(t, "opened", startProcess(t, "open", path).line())
		requireWhole(t, path, version, store.FormatVersion)
	})
}

func TestAMigrationThatFailsChangesNothing(t *testing.T) {
	t.Parallel()
	path := frozenStore(t, 1)
	execSQL(t, openSQL(t, path), "CREATE TABLE standing (c)")
	_, err := local.Open(path, local.Options{})
	require.ErrorContains(t, err, "nothing was changed")
	requireWhole(t, path, 1, 1)
	assert.Empty(t, rowsOf(t, path, "SELECT 1 FROM sqlite_schema WHERE name = 'changes'"))
}

func TestCountingWhatWaitsChangesNoStore(t *testing.T) {
	t.Parallel()
	old := frozenStore(t, 1)
	_, err := store.CountOpen(t.Context(), old)
	require.NoError(t, err)
	requireWhole(t, old, 1, 1)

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
