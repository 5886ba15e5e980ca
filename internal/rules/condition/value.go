package condition

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// mostItems bounds the memory that one list or object can take.
const mostItems = 20_000

// kind reads on from "is".
type kind string

const (
	textKind   kind = "a text"
	numberKind kind = "a number"
	truthKind  kind = "true or false"
	nullKind   kind = "null"
	listKind   kind = "a list"
	objectKind kind = "an object"
)

// value is an argument, a literal or a result.
type value struct {
	kind kind
	// name is where it is in the call, such as args.cents.
	name string
	// flaw says why it cannot be used.
	flaw error

	text string
	// number is one that a float stands for exactly, so that it compares as its digits do.
	number float64
	truth  bool

	// isPath is true for a cleaned path, and for a list under a key such as "paths". written is the path as it came.
	isPath  bool
	written string
	// asPath is the other reading of a text that may be a path. guessed is true of that reading.
	asPath  *value
	guessed bool
	// recase is what lower or upper has done to a path, and must do to its other spellings. It may be nil.
	recase func(string) string

	// items is read from source when it is first needed.
	source jsonvalue.Value
	items  []*value
}

var (
	yes, no = &value{kind: truthKind, truth: true}, &value{kind: truthKind}
	null    = &value{kind: nullKind}
)

func text(s string) *value { return &value{kind: textKind, text: s} }

func count(n int) *value { return &value{kind: numberKind, number: float64(n)} }

func list(items []*value) *value { return &value{kind: listKind, items: items} }

func truth(holds bool) *value {
	if holds {
		return yes
	}
	return no
}

func fromJSON(source jsonvalue.Value, name string, isPath bool) *value {
	v := &value{name: name, source: source}
	if len(source.Text) > mostItems && source.Len() > mostItems {
		v.flaw = fmt.Errorf("%s has more than %d items", name, mostItems)
	}
	switch source.Type {
	case jsonvalue.String:
		v.kind, v.text = textKind, source.Text
		if isPath && !strings.Contains(v.text, "://") {
			return v.cleaned()
		}
		if MayBePath(source.Key, v.text) {
			v.asPath = v.cleaned()
			v.asPath.guessed = true
		}
	case jsonvalue.Number:
		number, exact := exactNumber(source.Text)
		v.kind, v.number = numberKind, number
		if !exact {
			v.flaw = fmt.Errorf("%s is a number past exact range", name)
		}
	case jsonvalue.Literal:
		v.kind, v.truth = truthKind, source.Text == "true"
		if source.Text == "null" {
			v.kind = nullKind
		}
	case jsonvalue.Array:
		v.kind, v.isPath = listKind, isPath
	case jsonvalue.Object:
		v.kind = objectKind
	case jsonvalue.Absent, jsonvalue.Nested:
		v.flaw = fmt.Errorf("%s cannot be read", name)
	}
	return v
}

// members gives the items of a list, or the values of an object.
func (v *value) members() []*value {
	if v.items != nil {
		return v.items
	}
	const longestKey = 40
	for item := range v.source.Items() {
		if v.kind == objectKind {
			v.items = append(v.items, fromJSON(item, v.name+"."+safetext.Clip(item.Key, longestKey), NamesPath(item.Key)))
		} else {
			v.items = append(v.items, fromJSON(item, v.name+"["+strconv.Itoa(len(v.items))+"]", v.isPath))
		}
	}
	return v.items
}

// missingError is the one failure that ?? makes up for.
type missingError struct{ holder, key string }

func (e *missingError) Error() string { return fmt.Sprintf("%s has no %s", e.holder, e.key) }

// member refuses a key that is also there in another case, since Go and .NET programs take that for the same key.
func (v *value) member(key string) (*value, error) {
	var found *value
	for _, member := range v.members() {
		switch {
		case !strings.EqualFold(member.source.Key, key):
		case found != nil:
			return nil, fmt.Errorf("%s repeats the key %s", v.name, key)
		default:
			found = member
		}
	}
	switch {
	case found == nil:
		return nil, &missingError{v.name, key}
	case found.source.Key != key:
		return nil, fmt.Errorf("%s has %s in place of %s", v.name, found.source.Key, key)
	}
	return found, nil
}

// use is the one way from a member of the call into a condition.
func (f *Facts) use(v *value) (*value, error) {
	if v.asPath != nil {
		f.sawMaybePath = true
		if f.takeForPaths {
			return v.asPath, nil
		}
	}
	return v, v.flaw
}

func (v *value) mustBe(wanted kind) error {
	if v.kind == wanted {
		return nil
	}
	return fmt.Errorf("%s is %s, not %s", cmp.Or(v.name, "a value"), v.kind, wanted)
}

// exactNumber refuses a number that programs would read in different ways, as JavaScript and Go do 2^53 + 1.
func exactNumber(digits string) (float64, bool) {
	const longest, largest = 64, 1<<53 - 1
	number, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil || len(digits) > longest || math.Abs(number) > largest:
		return 0, false
	case number == 0:
		mantissa, _, _ := strings.Cut(strings.ToLower(digits), "e")
		return 0, !strings.ContainsAny(mantissa, "123456789")
	case !strings.ContainsAny(digits, ".eE"):
		return number, true
	}
	written, ok := new(big.Rat).SetString(digits)
	return number, ok && written.Cmp(decimal(number)) == 0
}

// decimal is the number as a person writes it: 0.1 is a tenth.
func decimal(number float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(number, 'g', -1, 64)) // a finite float always reads back
	return exact
}

func fromDecimal(exact *big.Rat) (*value, error) {
	number, _ := exact.Float64()
	if math.Abs(number) >= 1<<53 || decimal(number).Cmp(exact) != 0 {
		return nil, errors.New("a result is past exact range")
	}
	return &value{kind: numberKind, number: number}, nil
}
