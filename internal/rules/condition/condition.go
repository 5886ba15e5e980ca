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

	"signoff/internal/jsonvalue"
)

// Condition is a `when`. A nil one always holds.
type Condition struct {
	judge expression
	// keys names the arguments that it reads, and searched those that it does not only compare whole.
	keys, searched []string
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
	return &Condition{judge: judge, keys: c.keys, searched: c.searched}, nil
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
	facts.cleanAll, facts.sawUnclean = false, false
	holds, err := truthOf(c.judge, facts)
	if err != nil || !facts.sawUnclean {
		return holds, err
	}
	// Nothing says whether such a text is used as a path, so both readings have to agree.
	facts.cleanAll = true
	holdsIfCleaned, err := truthOf(c.judge, facts)
	if err == nil && holds != holdsIfCleaned {
		return false, errors.New("it depends on whether a text with .. or // in it is a path")
	}
	return holds, err
}

// Facts is one call, as conditions see it. It serves one goroutine.
type Facts struct {
	args, tool, agent, server, project *value
	// item is what # stands for.
	item *value
	// sawUnclean is set on reading a text that may be a path, and is not a clean one. cleanAll takes it for one.
	sawUnclean, cleanAll bool
}

// NewFacts holds a call.
func NewFacts(arguments jsonvalue.Value, tool, agent, server, project string) *Facts {
	return &Facts{
		args: fromJSON(arguments, "args", false),
		tool: text(tool), agent: text(agent), server: text(server), project: text(project),
	}
}
