package condition

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"signoff/internal/lists"
)

const functionNames = "len, lower, upper, trim, split, hasPrefix, hasSuffix, abs, keys, all, any, none, one, count, " +
	"filter, map and sum"

func (c *compiler) function(name string, nodes []ast.Node) expression {
	operands := c.compileAll(nodes)
	wanted := 2
	switch name {
	case "len", "lower", "upper", "trim", "abs", "keys":
		wanted = 1
	case "sum", "count":
		if len(operands) == 1 {
			operands = append(operands, c.compile(&ast.PointerNode{}))
		}
	case "split", "hasPrefix", "hasSuffix", "all", "any", "none", "one", "filter", "map":
	default:
		return c.fail("rules have no function %s: they have %s", name, functionNames)
	}
	if len(operands) != wanted {
		return c.fail("%s takes %d in its brackets, and has %d", name, wanted, len(operands))
	}
	switch {
	case wanted == 1:
		return applied(operands, func(_ *Facts, values []*value) (*value, error) { return ofOne(name, values[0]) })
	case name == "split":
		return both(operands[0], operands[1], split)
	case name == "hasPrefix":
		return both(operands[0], operands[1], textTest("startsWith"))
	case name == "hasSuffix":
		return both(operands[0], operands[1], textTest("endsWith"))
	}
	return overItems(name, operands[0], operands[1])
}

func ofOne(name string, v *value) (*value, error) {
	switch name {
	case "lower":
		return v.recased(strings.ToLower), v.mustBe(textKind)
	case "upper":
		return v.recased(strings.ToUpper), v.mustBe(textKind)
	case "trim":
		return v.trimmed(), v.mustBe(textKind)
	case "abs":
		return &value{kind: numberKind, number: math.Abs(v.number)}, v.mustBe(numberKind)
	case "keys":
		keys := lists.Map(v.members(), func(member *value) *value { return text(member.source.Key) })
		return list(keys), v.mustBe(objectKind)
	}
	if v.kind == listKind || v.kind == objectKind {
		return count(len(v.members())), nil
	}
	return count(utf8.RuneCountInString(v.text)), v.mustBe(textKind)
}

// recased keeps a path as it was written, since only that spelling leads through its links.
func (v *value) recased(recase func(string) string) *value {
	changed := *v
	changed.text = recase(v.text)
	changed.recase = recase
	return &changed
}

func (v *value) trimmed() *value {
	changed := *v
	changed.text = strings.TrimSpace(v.text)
	changed.written = strings.TrimSpace(v.written)
	return &changed
}

func split(_ *Facts, whole, separator *value) (*value, error) {
	var pieces []*value
	for piece := range strings.SplitSeq(whole.text, separator.text) {
		pieces = append(pieces, text(piece))
	}
	return list(pieces), cmp.Or(whole.mustBe(textKind), separator.mustBe(textKind))
}

// overItems judges every item, so that one which cannot be judged is never passed over.
func overItems(name string, holder, each expression) expression {
	if name != "map" && name != "sum" {
		each = asTruth(each)
	}
	return func(f *Facts) (*value, error) {
		whole, err := holder(f)
		if err != nil {
			return nil, err
		}
		if err := whole.mustBe(listKind); err != nil {
			return nil, err
		}
		outer := f.item
		defer func() { f.item = outer }()
		var results, passed []*value
		for _, item := range whole.members() {
			f.item = item
			result, err := each(f)
			if err != nil {
				return nil, err
			}
			results = append(results, result)
			if result == yes {
				passed = append(passed, item)
			}
		}
		return summary(name, results, passed)
	}
}

func summary(name string, results, passed []*value) (*value, error) {
	switch name {
	case "all":
		return truth(!slices.Contains(results, no)), nil
	case "any":
		return truth(len(passed) > 0), nil
	case "none":
		return truth(len(passed) == 0), nil
	case "one":
		return truth(len(passed) == 1), nil
	case "count":
		return count(len(passed)), nil
	case "filter":
		return list(passed), nil
	case "map":
		return list(results), nil
	}
	total := decimal(0)
	for _, result := range results {
		if err := result.mustBe(numberKind); err != nil {
			return nil, err
		}
		total.Add(total, decimal(result.number))
	}
	return fromDecimal(total)
}
