package local_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/localtest"
)

const patience = 30 * time.Second

func newStorePath(t *testing.T) string { return filepath.Join(t.TempDir(), "signoff.db") }

func statusOf(t *testing.T, api *client.Client, id string) client.Status {
	approval, err := api.Approval(t.Context(), id)
	require.NoError(t, err)
	return approval.Status
}

func awaitStatus(t *testing.T, api *client.Client, id string, want client.Status) {
	require.Eventually(t, func() bool { return statusOf(t, api, id) == want }, patience, 20*time.Millisecond)
}

// awaitLeaseEnd waits until no lease is ahead, which makes it safe to say that an overdue one was passed over.
func awaitLeaseEnd(t *testing.T, path string) {
	db := openSQL(t, path)
	require.Eventually(t, func() bool {
		var ends int64
		err := db.QueryRowContext(t.Context(), "SELECT max(lease_ends) FROM requests").Scan(&ends)
		return err == nil && time.Since(time.UnixMicro(ends)) > 500*time.Millisecond
	}, patience, 20*time.Millisecond)
}

func serveProcess(t *testing.T, path string) (server process, bot wire) {
	token := localtest.At(t, path).Agent("bot").Token
	server = startProcess(t, "serve", path)
	return server, wire{t: t, url: server.line(), token: token}
}

func TestAStoppedServerWithdrawsNothing(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	owner, _ := asOwner(t, path)
	server, bot := serveProcess(t, path)
	request := bot.post(requests, `{"question":"Q","leaseMs":1000}`).has()
	server.signal(syscall.SIGSTOP)
	awaitLeaseEnd(t, path)
	assert.Equal(t, client.Pending, statusOf(t, owner, request.Get("approvalId").Str))
	server.signal(syscall.SIGCONT)
	bot.get(requests+"/"+request.Get("id").Str).has("status", "pending")

	server.kill()
	awaitLeaseEnd(t, path)
	assert.Equal(t, client.Pending, statusOf(t, owner, request.Get("approvalId").Str))
	bot.url = startProcess(t, "serve", path).line()
	bot.get(requests+"/"+request.Get("id").Str).has("status", "pending")
}

func TestALockedStoreWithdrawsNothing(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	owner, _ := asOwner(t, path)
	asker := startProcess(t, "ask", path)
	id := asker.line()
	lock := openSQL(t, path)
	execSQL(t, lock, "BEGIN IMMEDIATE")
	awaitLeaseEnd(t, path)
	assert.Equal(t, client.Pending, statusOf(t, owner, id))
	execSQL(t, lock, "ROLLBACK")
	_, err := owner.Complete(t.Context(), id, client.Deciding{Verdict: client.Approve}, "")
	require.NoError(t, err)
}

// A sleeping laptop stops the asker too, and the Inbox may be the first to wake.
func TestOnlyAnEmbeddedAskersExitEndsItsLease(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	owner, _ := asOwner(t, path)
	asker := startProcess(t, "ask", path)
	id := asker.line()
	// Stopped in the middle of a renewal, it would hold the write lock.
	lock := openSQL(t, path)
	execSQL(t, lock, "BEGIN IMMEDIATE")
	asker.signal(syscall.SIGSTOP)
	awaitLeaseEnd(t, path)
	execSQL(t, lock, "ROLLBACK")
	assert.Equal(t, client.Pending, statusOf(t, owner, id))
	asker.kill()
	awaitStatus(t, owner, id, client.Withdrawn)
}

func TestALivingProcessEndsTheLeaseThatItStoppedRenewing(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	owner, _ := asOwner(t, path)
	runtime, err := local.Open(path, local.Options{})
	require.NoError(t, err)
	defer runtime.Close()
	bot := client.New("http://local", "", client.InProcess(runtime.AgentHandler("bot")))
	request, err := bot.Ask(t.Context(), client.NewRequest{Question: "Q", LeaseMs: 1000})
	require.NoError(t, err)
	awaitStatus(t, owner, request.ApprovalID, client.Withdrawn)
}

func TestAStoreThatCannotBeWrittenIsReadAndWithdrawsNothing(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	world, bot, ada := askingAt(t, path)
	overdue := world.Add(localtest.Ask{Deadline: time.Second})
	follow := requests + "/" + bot.post(requests, `{"question":"Q"}`).Get("id").Str
	db := openSQL(t, path)
	execSQL(t, db, `
		CREATE TRIGGER full_1 BEFORE UPDATE ON requests BEGIN SELECT raise(ABORT, 'disk is full'); END;
		CREATE TRIGGER full_2 BEFORE UPDATE ON approvals BEGIN SELECT raise(ABORT, 'disk is full'); END`)
	for range 5 {
		world.Advance(20 * time.Second)
		bot.get(follow).has("status", "pending")
		ada.get("/v1/approvals?status=pending").has("data.#", "2")
	}
	ada.decide(overdue.ID, "approve").refused(500, "persistence-error")

	execSQL(t, db, "DROP TRIGGER full_1; DROP TRIGGER full_2")
	ada.approval(overdue.ID).has("status", "escalated")
	bot.get(follow).has("status", "pending")
}

func TestADecisionMadeInTimeBeatsAnotherProcesssExpiry(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	world, _, ada := askingAt(t, path)
	approval := world.Add(localtest.Ask{Deadline: time.Hour})
	other := localtest.At(t, path)
	ben := as(t, other, other.Reviewer("Ben", client.Admin))

	world.Advance(time.Hour - 15*time.Second)
	queued := make(chan answer)
	lock := openSQL(t, path)
	execSQL(t, lock, "BEGIN IMMEDIATE")
	go func() { queued <- ada.decide(approval.ID, "approve") }()
	require.Eventually(t, func() bool {
		marks, _ := filepath.Glob(path + "-live/" + approval.ID + ".*")
		return len(marks) == 1
	}, patience, time.Millisecond)
	other.Advance(time.Hour + time.Second)
	ben.approval(approval.ID).has("status", "pending")
	execSQL(t, lock, "ROLLBACK")
	ben.decide(approval.ID, "reject").refused(409, "approval-terminal")
	(<-queued).has("approval.status", "approved")
}

func TestTheMarkOfAKilledDecisionHoldsADeadlineOnlyBriefly(t *testing.T) {
	t.Parallel()
	world, _, ada := askingAt(t, newStorePath(t))
	approval := world.Add(localtest.Ask{Deadline: 10 * time.Second})
	world.Runtime.Store.DeferDeadline(approval.ID)
	world.Advance(11 * time.Second)
	ada.approval(approval.ID).has("status", "pending")
	ada.decide(approval.ID, "approve").refused(409, "approval-terminal")
	world.Advance(time.Minute)
	ada.approval(approval.ID).has("status", "escalated")
}

func TestAStoreThatWasReplacedNeverReadsAsEmpty(t *testing.T) {
	t.Parallel()
	for name, harm := range map[string]func(path string) error{
		"removed":     os.Remove,
		"log removed": func(path string) error { return os.Remove(path + "-wal") },
		"replaced":    func(path string) error { return os.Rename(frozenStore(t, 1), path) },
		"upgraded": func(path string) error {
			_, err := openSQL(t, path).ExecContext(t.Context(), "PRAGMA user_version = 99")
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := newStorePath(t)
			_, bot, ada := askingAt(t, path)
			require.NoError(t, harm(path))
			refusal := ada.get("/v1/approvals").refused(409, "store-replaced")
			assert.Contains(t, refusal.Get("error.message").Str, "signoff.db")
			bot.post(requests, `{"question":"Q"}`).refused(409, "store-replaced")
		})
	}
}

func TestAWaitingInboxLearnsThatItsStoreIsGone(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	owner, _ := asOwner(t, path)
	first, err := owner.Changes(t.Context(), "", 0)
	require.NoError(t, err)
	time.AfterFunc(100*time.Millisecond, func() { assert.NoError(t, os.Remove(path)) })
	_, err = owner.Changes(t.Context(), first.Revision, client.MaxChangesWait)
	assert.Equal(t, client.CodeStoreReplaced, client.AsError(err).Code)
}
