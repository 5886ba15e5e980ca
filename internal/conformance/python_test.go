//go:build conformance

package conformance

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func (m *machine) python(args ...string) *exec.Cmd {
	return m.command(filepath.Join(tools, "python/bin/python"), args...)
}

// The checks with Kindgi's Python client and the MCP Python SDK are written in Python.
func TestPythonClients(t *testing.T) {
	folder, err := filepath.Abs("python")
	require.NoError(t, err)
	for _, module := range []string{"test_kindgi", "test_mcp"} {
		t.Run(module, func(t *testing.T) {
			m := newMachine(t)
			m.setenv("CONFORMANCE_BIN="+filepath.Dir(signoff), "PYTHONPATH="+folder, "PYTHONDONTWRITEBYTECODE=1")
			m.start(m.python("-m", "unittest", "-v", module)).output()
		})
	}
}
