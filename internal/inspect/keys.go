package inspect

import (
	"slices"
	"strings"
	"unicode"
)

// PlainKey drops what differs between old_string, oldString and Old-String.
func PlainKey(key string) string {
	const longestKnown = 32
	if len(key) > longestKnown {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// keyWords splits the last key of a path into lower-case words: "lines[].unitPrice" gives "unit" and "price".
func keyWords(path string) []string {
	return nameWords(path[strings.LastIndexByte(path, '.')+1:])
}

func nameWords(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return Among(word, list) })
}

func lastAmong(words []string, list string) bool { return Among(lastOf(words), list) }

// IsMoney reports whether a path names a sum of money, which is worth a total in a batch.
func IsMoney(path string) bool {
	return lastAmong(keyWords(path), "amount amounts cents price total subtotal sum cost fee balance usd eur gbp dollars")
}

// namesID reports whether a key says that its value identifies something.
func namesID(words []string) bool {
	return lastAmong(words, "id ids uuid guid arn sku iban account accounts acct ref reference phone card wallet") ||
		len(words) > 1 && lastAmong(words, "number numbers no")
}

// isQuantity reports whether a number at a path measures something, as opposed to naming or locating it.
func isQuantity(path string) bool {
	words := keyWords(path)
	return !namesID(words) && !anyAmong(words,
		"order invoice ticket issue number zip code pin port pid line offset page index version seed "+
			"timestamp time date year at ts timeout")
}
