package crash_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every goroutine that can run while the Inbox has the terminal must defer Guard.
func TestEveryGoroutineUnderTheInboxIsGuarded(t *testing.T) {
	const format = `{{if not .Standard}}{{if eq .Module.Path "signoff"}}{{.Dir}}{{end}}{{end}}`
	listing, err := exec.Command("go", "list", "-deps", "-f", format, "signoff/tui", "signoff/internal/local/demo").
		Output()
	require.NoError(t, err)
	checked := 0
	var unguarded []string
	for dir := range strings.Lines(string(listing)) {
		paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(dir), "*.go"))
		require.NoError(t, err)
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			files := token.NewFileSet()
			file, err := parser.ParseFile(files, path, nil, 0)
			require.NoError(t, err)
			for node := range ast.Preorder(file) {
				if body := goroutineOf(node); body != nil {
					checked++
					if !guarded(body) {
						unguarded = append(unguarded, files.Position(body.Pos()).String())
					}
				}
			}
		}
	}
	assert.NotZero(t, checked)
	assert.Empty(t, unguarded, "these must start with defer crash.Guard()")
}

// goroutineOf gives the function that a node runs on a goroutine of its own, if it does.
func goroutineOf(node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.GoStmt:
		return node.Call.Fun
	case *ast.CallExpr:
		name := types.ExprString(node.Fun)
		// These guard what they run.
		guards := name == "crash.Go" || name == "on.Go" || name == "l.Go" || strings.HasSuffix(name, "loop.Go")
		if strings.HasSuffix(name, ".Go") && !guards || strings.HasSuffix(name, ".AfterFunc") {
			return node.Args[len(node.Args)-1]
		}
	}
	return nil
}

func guarded(function ast.Expr) bool {
	if call, isCall := function.(*ast.CallExpr); isCall {
		return types.ExprString(call.Fun) == "crash.Guarded"
	}
	literal, isLiteral := function.(*ast.FuncLit)
	if !isLiteral || len(literal.Body.List) == 0 {
		return false
	}
	first, defers := literal.Body.List[0].(*ast.DeferStmt)
	return defers && strings.TrimPrefix(types.ExprString(first.Call.Fun), "crash.") == "Guard"
}
