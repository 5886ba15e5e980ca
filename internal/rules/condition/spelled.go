package condition

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// spelling is a text that a condition wants an argument to be.
type spelling struct{ key, text string }

// Spells reports whether the condition names an argument's whole text, as args.key == "text" does.
func (c *Condition) Spells(key, text string) bool {
	return c.isParsed() && slices.Contains(c.spelled, spelling{key, text})
}

// spellings looks through and and or, but never under a not.
func spellings(node ast.Node) []spelling {
	binary, isBinary := node.(*ast.BinaryNode)
	if !isBinary {
		return nil
	}
	switch binary.Operator {
	case "and", "&&", "or", "||":
		return append(spellings(binary.Left), spellings(binary.Right)...)
	case "==":
		return append(spell(binary.Left, binary.Right), spell(binary.Right, binary.Left)...)
	case "in":
		if list, isList := binary.Right.(*ast.ArrayNode); isList {
			return spell(binary.Left, list.Nodes...)
		}
	}
	return nil
}

func spell(argument ast.Node, texts ...ast.Node) (spelled []spelling) {
	key, isArgument := argumentKey(argument)
	for _, node := range texts {
		if text, isText := node.(*ast.StringNode); isText && isArgument {
			spelled = append(spelled, spelling{key, text.Value})
		}
	}
	return spelled
}

// argumentKey gives the key of args.key or args["key"].
func argumentKey(node ast.Node) (key string, isArgument bool) {
	if member, isMember := node.(*ast.MemberNode); isMember {
		holder, isName := member.Node.(*ast.IdentifierNode)
		property, isText := member.Property.(*ast.StringNode)
		if isName && isText && holder.Value == "args" {
			return property.Value, true
		}
	}
	return "", false
}
