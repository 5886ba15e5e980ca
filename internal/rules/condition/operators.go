package condition

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp/syntax"
	"slices"
	"strings"

	"signoff/internal/lazy"

	"github.com/expr-lang/expr/ast"
)

type operator func(f *Facts, a, b *value) (*value, error)

func isArithmetic(name string) bool { return slices.Contains([]string{"+", "-", "*", "/", "%"}, name) }

// operatorNamed gives nil for one that rules do not have.
func operatorNamed(name string) operator {
	switch name {
	case "==", "!=":
		return func(f *Facts, a, b *value) (*value, error) {
			same, err := equal(f, a, b)
			return truth(same == (name == "==")), err
		}
	case "<", "<=", ">", ">=":
		return ordering(name)
	case "in":
		return isIn
	case "contains", "startsWith", "endsWith":
		return textTest(name)
	}
	if isArithmetic(name) {
		return arithmetic(name)
	}
	return nil
}

// alike refuses two kinds of value, and blames the one that came with the call.
func alike(a, b *value) error {
	if a.name == "" {
		return b.mustBe(a.kind)
	}
	return a.mustBe(b.kind)
}

func equal(f *Facts, a, b *value) (bool, error) {
	if a == null || b == null {
		return a.kind == b.kind, nil
	}
	if err := alike(a, b); err != nil {
		return false, err
	}
	switch {
	case a.kind == objectKind:
		return false, errors.New("objects cannot be compared")
	case a.kind == listKind:
		return equalLists(f, a.members(), b.members())
	case a.isPath || b.isPath:
		return f.samePath(a, b)
	}
	return a.text == b.text && a.number == b.number && a.truth == b.truth, nil
}

func equalLists(f *Facts, a, b []*value) (bool, error) {
	if len(a) != len(b) {
		return false, nil
	}
	for i := range a {
		if same, err := equalItems(f, a[i], b[i]); err != nil || !same {
			return false, err
		}
	}
	return true, nil
}

func equalItems(f *Facts, a, b *value) (bool, error) {
	a, errA := f.use(a)
	b, errB := f.use(b)
	if err := cmp.Or(errA, errB); err != nil {
		return false, err
	}
	return equal(f, a, b)
}

func ordering(name string) operator {
	return func(_ *Facts, a, b *value) (*value, error) {
		if err := alike(a, b); err != nil {
			return nil, err
		}
		if a.kind != textKind && a.kind != numberKind {
			return nil, a.mustBe(numberKind)
		}
		order := cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text))
		return truth(order < 0 && name[0] == '<' || order > 0 && name[0] == '>' || order == 0 && len(name) == 2), nil
	}
}

func isIn(f *Facts, wanted, holder *value) (*value, error) {
	if holder.kind == objectKind {
		_, err := lookUp(holder, wanted)
		if _, isMissing := errors.AsType[*missingError](err); isMissing {
			return no, nil
		}
		return yes, err
	}
	if err := holder.mustBe(listKind); err != nil {
		return nil, err
	}
	isAmong, err := holdsForAny(holder.members(), func(item *value) (bool, error) { return equalItems(f, wanted, item) })
	return truth(isAmong), err
}

// inRange is `n in low..high`, a range of whole numbers.
func inRange(_ *Facts, operands []*value) (*value, error) {
	n, low, high := operands[0], operands[1], operands[2]
	if err := cmp.Or(n.mustBe(numberKind), low.mustBe(numberKind), high.mustBe(numberKind)); err != nil {
		return nil, err
	}
	if n.number != float64(int64(n.number)) {
		return nil, fmt.Errorf("%s is not a whole number", cmp.Or(n.name, "a value"))
	}
	return truth(low.number <= n.number && n.number <= high.number), nil
}

func textTest(name string) operator {
	return func(f *Facts, a, b *value) (*value, error) {
		if err := cmp.Or(a.mustBe(textKind), b.mustBe(textKind)); err != nil {
			return nil, err
		}
		var holds bool
		var err error
		switch {
		case a.isPath && name == "startsWith":
			holds, err = f.pathStartsWith(a, b.asWritten())
		case a.isPath && name == "endsWith":
			holds, err = f.pathEndsWith(a, b.text)
		case a.isPath:
			holds, err = f.pathContains(a, b.text)
		case name == "startsWith":
			holds = strings.HasPrefix(a.text, b.asWritten())
		case name == "endsWith":
			holds = strings.HasSuffix(a.text, b.text)
		default:
			holds = strings.Contains(a.text, b.text)
		}
		return truth(holds), err
	}
}

func arithmetic(name string) operator {
	return func(_ *Facts, a, b *value) (*value, error) {
		if name == "+" && a.kind == textKind && b.kind == textKind {
			return joined(a, b), nil
		}
		if err := cmp.Or(a.mustBe(numberKind), b.mustBe(numberKind)); err != nil {
			return nil, err
		}
		x, y := decimal(a.number), decimal(b.number)
		switch {
		case name == "+":
			return fromDecimal(x.Add(x, y))
		case name == "-":
			return fromDecimal(x.Sub(x, y))
		case name == "*":
			return fromDecimal(x.Mul(x, y))
		case b.number == 0:
			return nil, errors.New("it divides by zero")
		case name == "/":
			return fromDecimal(x.Quo(x, y))
		case !x.IsInt() || !y.IsInt():
			return nil, errors.New("% needs whole numbers")
		}
		return fromDecimal(x.SetInt(new(big.Int).Rem(x.Num(), y.Num())))
	}
}

// joined keeps what is made from a path a path.
func joined(a, b *value) *value {
	switch {
	case a.isPath && a.name == "":
		// It was joined itself, and may end in the slash that cleaning drops.
		return text(a.written + b.text).cleaned()
	case a.isPath || b.isPath:
		return text(a.text + b.text).cleaned()
	}
	return text(a.text + b.text)
}

func (c *compiler) matches(operand expression, node ast.Node) expression {
	pattern, ok := node.(*ast.StringNode)
	if !ok {
		return c.fail("matches needs a pattern in quotes")
	}
	if _, err := syntax.Parse(pattern.Value, syntax.Perl); err != nil {
		return c.fail("%w", err)
	}
	// Most rules are for other tools, and compiling costs more than checking.
	compiled := lazy.Regexp(pattern.Value)
	return both(operand, constant(text(pattern.Value)), func(f *Facts, operand, pattern *value) (*value, error) {
		if err := operand.mustBe(textKind); err != nil || !operand.isPath {
			return truth(compiled().MatchString(operand.text)), err
		}
		holds, err := f.pathMatches(operand, pattern.text, compiled())
		return truth(holds), err
	})
}
