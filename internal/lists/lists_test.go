package lists_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/internal/lists"
)

func TestEachLoopKeepsTheOrderAndItsInput(t *testing.T) {
	words := []string{"bb", "a", "cc", "d", "eee"}
	length := func(word string) int { return len(word) }
	isShort := func(word string) bool { return len(word) == 1 }

	assert.Equal(t, []string{"BB", "A", "CC", "D", "EEE"}, lists.Map(words, strings.ToUpper))
	assert.Equal(t, []string{"a", "d"}, lists.Filter(words, isShort))
	assert.Nil(t, lists.Filter(words[:1], isShort))
	assert.Equal(t, 2, lists.Count(words, isShort))
	assert.Equal(t, []string{"bb", "a", "eee"}, lists.Distinct(words, length))
	assert.Equal(t, [][]string{{"bb", "cc"}, {"a", "d"}, {"eee"}}, lists.Group(words, length))
	assert.Equal(t, []string{"bb", "a", "cc", "d", "eee"}, words)
}
