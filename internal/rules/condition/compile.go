package condition

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/expr-lang/expr/ast"

	"signoff/internal/lists"
)

// expression gives a value, or says why it cannot be judged.
type expression func(*Facts) (*value, error)

// compiler turns syntax into expressions, and keeps its first mistake.
type compiler struct {
	keys, searched []string
	// whole is the operand of an == or an in that is being compiled.
	whole ast.Node
	err   error
}

func (c *compiler) fail(format string, args ...any) expression {
	c.err = cmp.Or(c.err, fmt.Errorf(format, args...))
	return nil
}

func constant(v *value) expression { return func(*Facts) (*value, error) { return v, nil } }

func (c *compiler) compile(node ast.Node) expression {
	switch node := node.(type) {
	case *ast.NilNode:
		return constant(null)
	case *ast.BoolNode:
		return constant(truth(node.Value))
	case *ast.StringNode:
		return constant(text(node.Value))
	case *ast.IntegerNode:
		return c.number(strconv.Itoa(node.Value))
	case *ast.FloatNode:
		return c.number(strconv.FormatFloat(node.Value, 'g', -1, 64))
	case *ast.IdentifierNode:
		return c.variable(node.Value)
	case *ast.ArrayNode:
		return applied(c.compileAll(node.Nodes), func(_ *Facts, items []*value) (*value, error) { return list(items), nil })
	case *ast.ChainNode:
		return c.compile(node.Node)
	case *ast.MemberNode:
		return c.member(node)
	case *ast.UnaryNode:
		return c.unary(node)
	case *ast.BinaryNode:
		return c.binary(node)
	case *ast.ConditionalNode:
		return choice(c.compile(node.Cond), c.compile(node.Exp1), c.compile(node.Exp2))
	case *ast.BuiltinNode:
		return c.function(node.Name, node.Arguments)
	case *ast.CallNode:
		return c.function(node.Callee.String(), node.Arguments)
	case *ast.PredicateNode:
		return c.compile(node.Node)
	case *ast.PointerNode:
		if node.Name == "" {
			return func(f *Facts) (*value, error) { return f.use(f.item) }
		}
	}
	return c.fail("rules do not support `%s`", node)
}

func (c *compiler) compileAll(nodes []ast.Node) []expression {
	return lists.Map(nodes, c.compile)
}

func (c *compiler) number(digits string) expression {
	number, exact := exactNumber(digits)
	if !exact {
		return c.fail("%s is past exact range", digits)
	}
	return constant(&value{kind: numberKind, number: number})
}

func (c *compiler) variable(name string) expression {
	switch name {
	case "args":
		return func(f *Facts) (*value, error) { return f.use(f.args) }
	case "tool":
		return func(f *Facts) (*value, error) { return text(f.Tool), nil }
	case "agent":
		return func(f *Facts) (*value, error) { return text(f.Agent), nil }
	case "server":
		return func(f *Facts) (*value, error) { return text(f.Server), nil }
	case "project":
		return func(f *Facts) (*value, error) { return text(f.Project), nil }
	case "folder":
		return func(f *Facts) (*value, error) { return folderValue(name, f.Place.Folder) }
	case "root":
		return func(f *Facts) (*value, error) { return folderValue(name, f.Place.Root) }
	case "null":
		return constant(null)
	}
	return c.fail("unknown name %s: write args.%s for an argument, or put a text in quotes", name, name)
}

func (c *compiler) member(node *ast.MemberNode) expression {
	if key, isArgument := argumentKey(node); isArgument {
		c.keys = append(c.keys, key)
		if c.whole != node {
			c.searched = append(c.searched, key)
		}
	}
	return both(c.compile(node.Node), c.compile(node.Property), func(f *Facts, holder, key *value) (*value, error) {
		member, err := lookUp(holder, key)
		if err != nil {
			return nil, err
		}
		return f.use(member)
	})
}

func lookUp(holder, key *value) (*value, error) {
	if holder.kind == objectKind && key.kind == textKind {
		return holder.member(key.text)
	}
	if key.kind == textKind {
		return nil, holder.mustBe(objectKind)
	}
	if err := cmp.Or(holder.mustBe(listKind), key.mustBe(numberKind)); err != nil {
		return nil, err
	}
	items, index := holder.members(), int(key.number)
	if index < 0 {
		index += len(items)
	}
	if index < 0 || index >= len(items) || key.number != float64(int(key.number)) {
		return nil, &missingError{cmp.Or(holder.name, "a list"), fmt.Sprint("item ", key.number)}
	}
	return items[index], nil
}

func (c *compiler) unary(node *ast.UnaryNode) expression {
	operand := c.compile(node.Node)
	if node.Operator == "not" || node.Operator == "!" {
		return choice(operand, constant(no), constant(yes))
	}
	return both(constant(count(0)), operand, arithmetic(node.Operator))
}

func (c *compiler) binary(node *ast.BinaryNode) expression {
	if node.Operator == "==" || node.Operator == "in" {
		c.whole = node.Left
	}
	left := c.compile(node.Left)
	if span, ok := node.Right.(*ast.BinaryNode); ok && node.Operator == "in" && span.Operator == ".." {
		return applied([]expression{left, c.compile(span.Left), c.compile(span.Right)}, inRange)
	}
	if node.Operator == "matches" {
		return c.matches(left, node.Right)
	}
	right := c.compile(node.Right)
	switch node.Operator {
	case "and", "&&":
		return choice(left, asTruth(right), constant(no))
	case "or", "||":
		return choice(left, constant(yes), asTruth(right))
	case "??":
		return orElse(left, right)
	}
	if operator := operatorNamed(node.Operator); operator != nil {
		return both(left, right, operator)
	}
	return c.fail("rules do not support the operator %s", node.Operator)
}

func truthOf(e expression, f *Facts) (bool, error) {
	result, err := e(f)
	if err != nil {
		return false, err
	}
	return result.truth, result.mustBe(truthKind)
}

func asTruth(e expression) expression { return choice(e, constant(yes), constant(no)) }

// choice judges only the side that it takes, so that a test on the left can guard what is on the right.
func choice(test, ifTrue, ifFalse expression) expression {
	return func(f *Facts) (*value, error) {
		holds, err := truthOf(test, f)
		switch {
		case err != nil:
			return nil, err
		case holds:
			return ifTrue(f)
		}
		return ifFalse(f)
	}
}

func orElse(first, fallback expression) expression {
	return func(f *Facts) (*value, error) {
		result, err := first(f)
		if _, isMissing := errors.AsType[*missingError](err); isMissing || err == nil && result.kind == nullKind {
			return fallback(f)
		}
		return result, err
	}
}

func both(left, right expression, apply operator) expression {
	return applied([]expression{left, right}, func(f *Facts, values []*value) (*value, error) {
		return apply(f, values[0], values[1])
	})
}

func applied(operands []expression, apply func(*Facts, []*value) (*value, error)) expression {
	return func(f *Facts) (*value, error) {
		values := make([]*value, len(operands))
		for i, operand := range operands {
			result, err := operand(f)
			if err != nil {
				return nil, err
			}
			values[i] = result
		}
		return apply(f, values)
	}
}
