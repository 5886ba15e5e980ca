// Package layers_test keeps imports running one way.
package layers_test

import (
	"go/build"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers is the reviewer's side, from the bottom up. A package imports none of its own layer or of a later one.
var layers = [][]string{
	{"client"},
	{"internal/inspect", "internal/journal"},
	{"internal/approval"},
	{"internal/query"},
	{"internal/inbox", "internal/feed", "internal/decide"},
	{"internal/deployment", "views"},
	{"tui"},
	{"internal/cli/review", "internal/cli/admin"},
}

func importsOf(t *testing.T, folder string) []string {
	t.Helper()
	pkg, err := build.ImportDir(path.Join("..", "..", folder), 0)
	require.NoError(t, err)
	return pkg.Imports
}

func TestImportsRunOneWay(t *testing.T) {
	for at, layer := range layers {
		forbidden := slices.Concat(layers[at:]...)
		for _, folder := range layer {
			for _, imported := range importsOf(t, folder) {
				assert.NotContains(t, forbidden, strings.TrimPrefix(imported, "signoff/"), "imported by %s", folder)
			}
		}
	}
}

func TestPurePackagesImportNothingThatReadsOrWrites(t *testing.T) {
	impure := []string{"os", "os/exec", "net", "net/http", "signoff/internal/feed", "signoff/internal/decide"}
	for _, folder := range []string{"internal/journal", "internal/approval", "internal/query", "internal/inbox", "views"} {
		for _, imported := range importsOf(t, folder) {
			assert.NotContains(t, impure, imported, "imported by %s", folder)
		}
	}
}

func TestOnlyDeploymentReachesTheFeed(t *testing.T) {
	for _, folder := range []string{"tui", "internal/cli/review", "internal/cli/admin", "internal/cli/cmdutil"} {
		assert.NotContains(t, importsOf(t, folder), "signoff/internal/feed", "imported by %s", folder)
	}
}
