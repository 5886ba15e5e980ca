package rules

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/lazy"
	"signoff/internal/rules/condition"
	"signoff/internal/secret"
)

// A text is listed in a suggested condition only if it is short, and one of a few.
const (
	fewValues    = 3
	longestValue = 200
)

// argumentRanges is what the arguments of a tool's approved calls have been.
type argumentRanges struct {
	calls  int
	ranges []*argumentRange
}

type argumentRange struct {
	key       string
	calls     int
	valueType jsonvalue.Type
	// irregular is true if it has had several types.
	irregular bool
	// decisive is true if it has held a program, or said where something goes.
	decisive bool
	// secret is true if it has held one, which no rule may spell out.
	secret bool
	// values holds the distinct ones as a condition writes them, until there are too many.
	values          []string
	varied          bool
	lowest, highest float64
	// folder holds every value, if those are paths.
	folder string
}

func (a *argumentRanges) add(arguments jsonvalue.Value) {
	a.calls++
	parts, _ := inspect.Parts(arguments, "")
	for _, part := range parts {
		isProgram := slices.Contains([]inspect.Kind{inspect.SQL, inspect.Patch, inspect.Code}, part.Kind) && part.File == ""
		for _, value := range []jsonvalue.Value{part.Value, part.With} {
			if value.Type != jsonvalue.Absent {
				a.rangeOf(value).add(value, isProgram || part.Kind == inspect.Recipient)
			}
		}
	}
}

func (a *argumentRanges) rangeOf(value jsonvalue.Value) *argumentRange {
	for _, r := range a.ranges {
		if r.key == value.Key {
			return r
		}
	}
	r := &argumentRange{
		key: value.Key, valueType: value.Type, lowest: math.Inf(1), highest: math.Inf(-1), folder: path.Dir(value.Text),
		decisive: holdsCode(value) || hasKey(value, "url", "uri", "host", "to", "account", "iban"),
	}
	a.ranges = append(a.ranges, r)
	return r
}

func (r *argumentRange) add(value jsonvalue.Value, decisive bool) {
	r.calls++
	r.decisive = r.decisive || decisive
	r.secret = r.secret || secret.FindInValue(value.Key, value.Text) != nil
	r.irregular = r.irregular || value.Type != r.valueType

	written := value.Text
	if value.Type == jsonvalue.String {
		written = strconv.Quote(value.Text)
	}
	if !r.varied && !slices.Contains(r.values, written) {
		r.values = append(r.values, written)
		r.varied = len(r.values) > fewValues || len(written) > longestValue
	}
	if number, err := strconv.ParseFloat(value.Text, 64); err == nil {
		r.lowest, r.highest = min(r.lowest, number), max(r.highest, number)
	}
	for !isEverywhere(r.folder) && !strings.HasPrefix(path.Clean(value.Text)+"/", r.folder+"/") {
		r.folder = path.Dir(r.folder)
	}
}

// isEverywhere reports whether a folder is too wide to narrow anything.
func isEverywhere(folder string) bool {
	isHome := path.Dir(folder) == "/home" || path.Dir(folder) == "/Users"
	return isHome || inspect.Among(folder, ". / ~ /home /Users /root") || path.Base(folder) == ".."
}

// condition keeps a rule to what was approved. open names the arguments that it cannot narrow.
// narrow is false if one of those decides what the call does, or if the condition would hold a secret.
func (a *argumentRanges) condition(tool string) (when string, open []string, narrow bool) {
	name := strings.ToLower(tool)
	runsText := slices.ContainsFunc([]string{"exec", "eval", "run", "python", "script", "shell", "bash", "terminal"},
		func(word string) bool { return strings.Contains(name, word) })
	var keys, tests []string
	for _, r := range a.ranges {
		keys = append(keys, strconv.Quote(r.key))
		test := r.test()
		switch {
		case test == "" && (runsText || r.decisive || r.irregular || r.valueType != jsonvalue.String),
			test == "" && condition.NamesPath(r.key), test != "" && r.secret:
			return "", nil, false
		case test == "":
			open = append(open, r.key)
		case r.calls < a.calls:
			tests = append(tests, fmt.Sprintf("(%q not in args or %s)", r.key, test))
		default:
			tests = append(tests, test)
		}
	}
	if len(keys) == 0 {
		return "len(args) == 0", nil, true
	}
	// An argument that nobody has seen, such as force, may change everything.
	tests = append(tests, fmt.Sprintf("all(keys(args), # in [%s])", strings.Join(keys, ", ")))
	return strings.Join(tests, " and "), open, true
}

// test is a condition that every value has met, or "".
func (r *argumentRange) test() string {
	name := fmt.Sprintf("args[%q]", r.key)
	if plainKey().MatchString(strings.ToLower(r.key)) {
		name = "args." + r.key
	}
	digits := func(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }
	switch {
	case r.irregular || r.valueType == jsonvalue.Object:
		return ""
	case !r.varied && len(r.values) == 1:
		return name + " == " + r.values[0]
	case r.valueType == jsonvalue.Number:
		return fmt.Sprintf("%s <= %s <= %s", digits(r.lowest), name, digits(r.highest))
	case !r.varied:
		return fmt.Sprintf("%s in [%s]", name, strings.Join(r.values, ", "))
	case r.valueType == jsonvalue.String && condition.NamesPath(r.key) && !isEverywhere(r.folder):
		return fmt.Sprintf("%s startsWith %q", name, r.folder+"/")
	}
	return ""
}

// plainKey finds a key that can follow "args." in a condition.
var plainKey = lazy.Regexp(`^[a-z][a-z0-9_]*$`)
