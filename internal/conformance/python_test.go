//go:build conformance

package conformance

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// The checks with Kindgi's Python client and the MCP Python SDK are written in Python.
func TestPythonClients(t *testing.T) {
	folder, err := filepath.Abs("python")
	require.NoError(t, err)
	for _, module := range []string{"test_kindgi", "test_mcp"} {
		t.Run(module, func(t *testing.T) {
			m := newMachine(t)
			m.setenv("CONFORMANCE_BIN="+filepath.Dir(signoff), "PYTHONPATH="+folder, "PYTHONDONTWRITEBYTECODE=1")
			m.start(m.command(filepath.Join(tools, "python/bin/python"), "-m", "unittest", "-v", module)).output()
		})
	}
}
