package jsonvalue_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/internal/jsonvalue"
)

func TestKeepsDigitsOrderAndRepeatedKeys(t *testing.T) {
	value := jsonvalue.Parse(` {"b":9007199254740993, "a":[1.50,{ }], "b":"\ud800x"} `)
	var seen []string
	for item := range value.Walk() {
		if item.Empty() {
			seen = append(seen, item.Key+"="+item.Text)
		}
	}
	assert.Equal(t, []string{"b=9007199254740993", "=1.50", "={ }", "b=\ufffdx"}, seen)
	assert.Equal(t, map[string]bool{"b": true}, value.Repeats())
	assert.Equal(t, "\ufffdx", value.Get("b").Text)
	assert.Equal(t, 3, value.Len())

	first, all := value.List(2)
	assert.Len(t, first, 2)
	assert.False(t, all)
}

func TestDeepNestingStaysText(t *testing.T) {
	var last jsonvalue.Value
	for last = range jsonvalue.Parse(strings.Repeat("[", 26) + "1" + strings.Repeat("]", 26)).Walk() {
		assert.NotEqual(t, jsonvalue.Number, last.Type)
	}
	assert.Equal(t, jsonvalue.Nested, last.Type)
	assert.Equal(t, "[[1]]", last.Text)
}

func TestAStringNeverReadsAsAnotherType(t *testing.T) {
	for _, text := range []string{"", " a", "true", "12", strings.Repeat("7", 70), "[x"} {
		assert.Equal(t, `"`+text+`"`, jsonvalue.Parse(`"`+text+`"`).Shown())
	}
	assert.Equal(t, "B-77", jsonvalue.Parse(`"B-77"`).Shown())
}
