package textfile_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/textfile"
)

func TestEveryEncodingReadsAlike(t *testing.T) {
	for _, saved := range []string{"é1", "\ufeffé1", "\xff\xfe\xe9\x001\x00", "\xfe\xff\x00\xe9\x001"} {
		text, err := textfile.Read(strings.NewReader(saved), 1<<20)
		require.NoError(t, err)
		assert.Equal(t, "é1", string(text))
	}
}

func TestEndlessInputIsRefused(t *testing.T) {
	_, err := textfile.Read(rand.Reader, 1<<20)
	assert.ErrorContains(t, err, "larger than 1 MiB")
}
