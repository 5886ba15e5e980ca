// Package condition reads and judges the `when` of a rule.
//
// The syntax is expr-lang's. Its virtual machine is not used: that works on maps and floats, and takes a missing key
// for nil, so that `args.force != true` would hold for a call that it knows nothing about.
package condition

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// Condition is a `when`. It is parsed when it is first needed, since most rules are for other tools than the one
// that a hook was started for. A nil one always holds, and one with a mistake never does.
type Condition struct {
	Source string

	once    sync.Once
	mistake error
	judge   expression
	// keys names the arguments that it reads, and searched those that it does not only compare whole.
	keys, searched []string
	// spelled holds the texts that it wants an argument to be.
	spelled []spelling
}

// Mistake parses the condition if that is still to do, and says what is wrong with it.
func (c *Condition) Mistake() error {
	if c == nil {
		return nil
	}
	c.once.Do(func() { c.mistake = c.parse() })
	return c.mistake
}

func (c *Condition) parse() error {
	tree, err := parser.Parse(c.Source)
	if mistake, ok := errors.AsType[*file.Error](err); ok {
		return fmt.Errorf("%s, at character %d", mistake.Message, mistake.From+1)
	}
	if err != nil {
		return err
	}
	if !mayBeTruth(tree.Node) {
		return errors.New("it is not true or false: compare it with something")
	}
	var compiled compiler
	c.judge = compiled.compile(tree.Node)
	c.keys, c.searched, c.spelled = compiled.keys, compiled.searched, spellings(tree.Node)
	return compiled.err
}

func (c *Condition) isParsed() bool { return c != nil && c.Mistake() == nil }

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
func (c *Condition) Reads(key string) bool { return c.isParsed() && slices.Contains(c.keys, key) }

// Searches reports whether the condition may hold for an argument of which it has seen only a part.
func (c *Condition) Searches(key string) bool {
	return c.isParsed() && slices.Contains(c.searched, key)
}

// HoldsForAll is the test of a rule that allows. The facts are only gathered if there is a condition.
// An error says why it cannot be judged.
func (c *Condition) HoldsForAll(facts func() []*Facts) (bool, error) {
	if !c.isParsed() {
		return c == nil, c.Mistake()
	}
	for _, each := range facts() {
		if holds, err := c.holds(each); err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}

// HoldsForAny is the test of a rule that denies or asks.
func (c *Condition) HoldsForAny(facts func() []*Facts) (bool, error) {
	if !c.isParsed() {
		return c == nil, c.Mistake()
	}
	return holdsForAny(facts(), c.holds)
}

// holdsForAny gives the first error only if the test holds for no item.
func holdsForAny[T any](items []T, test func(T) (bool, error)) (bool, error) {
	var doubt error
	for _, item := range items {
		holds, err := test(item)
		if holds && err == nil {
			return true, nil
		}
		doubt = cmp.Or(doubt, err)
	}
	return false, doubt
}

func (c *Condition) holds(facts *Facts) (bool, error) {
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
