// Package condition reads and judges the `when` of a rule.
//
// The syntax is expr-lang's. Its virtual machine is not used: that works on maps and floats, and takes a missing key
// for nil, so that `args.force != true` would hold for a call that it knows nothing about.
package condition

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// Condition is a `when`. A nil one always holds.
type Condition struct {
	judge expression
	// keys names the arguments that it reads, and searched those that it does not only compare whole.
	keys, searched []string
	// spelled holds the texts that it wants an argument to be.
	spelled []spelling
}

// Parse reads one condition.
func Parse(source string) (*Condition, error) {
	tree, err := parser.Parse(source)
	if mistake, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("%s, at character %d", mistake.Message, mistake.From+1)
	}
	if err != nil {
		return nil, err
	}
	if !mayBeTruth(tree.Node) {
		return nil, errors.New("it is not true or false: compare it with something")
	}
	var c compiler
	judge := c.compile(tree.Node)
	if c.err != nil {
		return nil, c.err
	}
	return &Condition{judge: judge, keys: c.keys, searched: c.searched, spelled: spellings(tree.Node)}, nil
}

func mayBeTruth(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.NilNode, *ast.ArrayNode, *ast.IdentifierNode:
		return false
	case *ast.BinaryNode:
		return !isArithmetic(node.Operator)
	}
	return true
}

// Reads reports whether the condition looks at an argument.
func (c *Condition) Reads(key string) bool { return c != nil && slices.Contains(c.keys, key) }

// Searches reports whether the condition may hold for an argument of which it has seen only a part.
func (c *Condition) Searches(key string) bool { return c != nil && slices.Contains(c.searched, key) }

// Holds judges the condition. An error says why it cannot be judged.
func (c *Condition) Holds(facts *Facts) (bool, error) {
	if c == nil {
		return true, nil
	}
	facts.takeForPaths, facts.sawMaybePath = false, false
	holds, err := truthOf(c.judge, facts)
	if err != nil || !facts.sawMaybePath {
		return holds, err
	}
	// Nothing says whether such a text is used as a path, so both readings have to agree.
	facts.takeForPaths = true
	holdsAsPaths, err := truthOf(c.judge, facts)
	if err == nil && holds != holdsAsPaths {
		return false, errors.New("it depends on whether a text is used as a path")
	}
	return holds, err
}

// Call is what a condition can read.
type Call struct {
	Arguments                    jsonvalue.Value
	Tool, Agent, Server, Project string
	Place                        client.Place
	// LinksOn finds the links on the way to a path. It is nil where the caller's disk is out of reach.
	LinksOn func(absolute string) []client.Link
}

// Facts is one call, as conditions see it. It serves one goroutine.
type Facts struct {
	Call
	args *value
	// item is what # stands for.
	item *value
	// sawMaybePath is set on reading a text that may be a path. takeForPaths takes each such text for one.
	sawMaybePath, takeForPaths bool
}

// NewFacts holds a call.
func NewFacts(call Call) *Facts {
	return &Facts{Call: call, args: fromJSON(call.Arguments, "args", false)}
}
