package inspect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// conditionAt gives the condition that some words start with: up to the next clause, or the end of its parentheses.
func conditionAt(words []string) []string {
	depth := 0
	for i, word := range words {
		depth += nesting(word)
		if depth < 0 || depth == 0 && Among(word, "returning order limit option") {
			return words[:i]
		}
	}
	return words
}

func nesting(word string) int {
	switch word {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

// splitAt cuts a condition at each of an operator's places outside parentheses.
func splitAt(condition []string, operator string) (parts [][]string) {
	depth, start := 0, 0
	for i, word := range condition {
		depth += nesting(word)
		if depth == 0 && word == operator {
			parts, start = append(parts, condition[start:i]), i+1
		}
	}
	return append(parts, condition[start:])
}

const deepestCondition = 16

// alwaysTrue knows the conditions that are written to match every row, such as 1 = 1.
func alwaysTrue(condition []string, depthLeft int) bool {
	if depthLeft == 0 || len(condition) == 0 {
		return false
	}
	holds := func(part []string) bool { return alwaysTrue(part, depthLeft-1) }
	if parts := splitAt(condition, "or"); len(parts) > 1 {
		return slices.ContainsFunc(parts, holds)
	}
	if parts := splitAt(condition, "and"); len(parts) > 1 {
		return !slices.ContainsFunc(parts, func(part []string) bool { return !holds(part) })
	}
	if condition[0] == "(" && len(conditionAt(condition[1:])) == len(condition)-len("()") {
		return holds(condition[1 : len(condition)-1])
	}
	const longestComparison = 16
	return len(condition) <= longestComparison && isTruism(condition)
}

func isTruism(words []string) bool {
	text := strings.Join(words, "")
	if number, err := strconv.ParseFloat(text, 64); err == nil && isDigit(text[0]) {
		return number != 0
	}
	if Among(strings.Join(words, "_"), "true not_false not_0 true_is_true 1_is_not_null null_is_null") ||
		slices.Equal(words[1:], []string{"like", "'%'"}) {
		return true
	}
	start := slices.IndexFunc(words, isComparisonSign)
	if start < 1 {
		return false
	}
	end := start + 1
	if end < len(words) && isComparisonSign(words[end]) {
		end++
	}
	left, right := strings.Join(words[:start], ""), strings.Join(words[end:], "")
	order, isKnown := compareConstants(left, right)
	operators := map[int]string{-1: "< <= <> !=", 0: "= == <= >=", 1: "> >= <> !="}
	return isKnown && Among(strings.Join(words[start:end], ""), operators[order])
}

func isComparisonSign(word string) bool { return Among(word, "= < > !") }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// compareConstants orders two numbers. Anything else is only known to equal itself, unless it is a placeholder.
func compareConstants(left, right string) (order int, isKnown bool) {
	if left == right {
		return 0, !strings.ContainsAny(left, "?%") && left != "null"
	}
	one, firstErr := strconv.ParseFloat(strings.Trim(left, "()"), 64)
	other, secondErr := strconv.ParseFloat(strings.Trim(right, "()"), 64)
	return cmp.Compare(one, other), firstErr == nil && secondErr == nil
}
