package login

import (
	"errors"
	"strings"
)

// CleanToken takes a token as it gets copied: with a line end, or with the header's "Bearer".
// Its error reads on from words that name the token, and never quotes it.
func CleanToken(token string) (string, error) {
	words := strings.Fields(token)
	if len(words) == 2 && strings.EqualFold(words[0], "bearer") {
		words = words[1:]
	}
	if len(words) == 0 {
		return "", errors.New("is empty: set it")
	}
	if len(words) > 1 || strings.ContainsFunc(words[0], func(r rune) bool { return r < '!' || r > '~' }) {
		return "", errors.New("holds a space or a character that no token has: copy it again")
	}
	return words[0], nil
}
