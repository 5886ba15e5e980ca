package span_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/span"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0":             0,
		"90s":           90 * time.Second,
		"1.5h":          90 * time.Minute,
		"1 Hour 30 min": 90 * time.Minute,
		"7d":            7 * 24 * time.Hour,
	} {
		got, err := span.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "30", "-5m", "5 parsecs", "1h30", "1,5h", "99999999w"} {
		_, err := span.Parse(text)
		assert.ErrorContains(t, err, "such as 90s", text)
	}
}
