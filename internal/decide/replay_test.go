package decide

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// It changes the format version for the whole package, so it must not run beside another test.
func TestMigrationsRunInOrderOnTheLinesOfOlderVersionsOnly(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/version1")))
	file := fileOf(dir, "c9b138df-7ebb-4fb1-8110-9a2e733c2f8c")
	replacing := func(old, with string) migration {
		return func(line []byte) []byte { return bytes.ReplaceAll(line, []byte(old), []byte(with)) }
	}
	current := migrations
	t.Cleanup(func() { migrations = current })
	migrations = append(migrations, replacing("told no", "told once"), replacing("told once", "told twice"))

	result := file.read(time.Now()).Items[1].Result
	assert.Equal(t, "The run was told twice.", result.Note)

	result.Note = "told no, in today's format"
	require.NoError(t, file.append(event{Item: &itemEvent{Index: 1, Result: result}}, false))
	assert.Equal(t, result, file.read(time.Now()).Items[1].Result)
}
