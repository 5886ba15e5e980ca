package hook

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/internal/agent"
)

// The scenarios in internal/e2e/agents cover the other failures. A panic cannot be caused from outside.
func TestGateDeniesAfterAPanic(t *testing.T) {
	host, stdout, err := os.Pipe()
	require.NoError(t, err)
	defer host.Close()
	h := Hook{
		Host:    &gemini,
		Wait:    time.Hour,
		Connect: func() (*agent.Gate, func(), error) { panic("out of order") },
		Stdin:   strings.NewReader(`{"hook_event_name":"BeforeTool","tool_name":"glob","tool_input":{}}`),
		Stdout:  stdout,
	}
	require.NoError(t, h.Run(t.Context()))
	require.NoError(t, stdout.Close())

	answer, err := io.ReadAll(host)
	require.NoError(t, err)
	assert.Equal(t, "deny", gjson.GetBytes(answer, "decision").Str)
	assert.Contains(t, gjson.GetBytes(answer, "reason").Str, "out of order")
}
