package local_test

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local"
)

// asOwner opens the store as `signoff --local` does.
func asOwner(t *testing.T, path string) (*client.Client, *client.Whoami) {
	runtime, err := local.Open(path, local.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, runtime.Close()) })
	handler, err := runtime.OwnerHandler()
	require.NoError(t, err)
	api := client.New("http://local", "", client.InProcess(handler))
	me, err := api.Whoami(t.Context())
	require.NoError(t, err)
	return api, me
}

func TestTheStoresFilesArePrivate(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "odd ?#%20 name")
	path := filepath.Join(folder, "signoff.db")
	asOwner(t, path)
	for name, mode := range map[string]fs.FileMode{
		folder: 0o700, path: 0o600, path + "-wal": 0o600, path + "-shm": 0o600,
	} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), name)
	}
}

func TestTheOwnerIsBackAfterRemovingThemselves(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "signoff.db")
	api, before := asOwner(t, path)
	permissions, err := api.Permissions(t.Context())
	require.NoError(t, err)
	require.NoError(t, api.Unregister(t.Context(), permissions.Reviewer.ID))

	_, after := asOwner(t, path)
	assert.Equal(t, before.UserID, after.UserID)
	assert.Equal(t, client.Admin, after.ReviewerRole)
}

func TestManyCanCreateTheStoreAtOnce(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "signoff.db")
	owners := make([]string, 12)
	var opening sync.WaitGroup
	for i := range owners {
		opening.Go(func() {
			_, me := asOwner(t, path)
			owners[i] = me.UserID
		})
	}
	opening.Wait()
	for _, owner := range owners {
		assert.Equal(t, owners[0], owner)
	}
}

func TestAFileThatIsNotOursIsRefused(t *testing.T) {
	t.Parallel()
	for statement, reason := range map[string]string{
		"PRAGMA user_version = 99": "upgrade signoff", "CREATE TABLE t (c)": "another program's",
	} {
		path := filepath.Join(t.TempDir(), "signoff.db")
		db, err := sql.Open("sqlite", path)
		require.NoError(t, err)
		_, err = db.ExecContext(t.Context(), statement)
		require.NoError(t, err)
		require.NoError(t, db.Close())

		_, err = local.Open(path, local.Options{})
		require.ErrorContains(t, err, reason)
		require.ErrorContains(t, err, path)
	}
	path := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(path, []byte("These are somebody's notes, and no database at all."), 0o600))
	_, err := local.Open(path, local.Options{})
	require.ErrorContains(t, err, "not a database")
}
