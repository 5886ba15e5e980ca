package client

import (
	"encoding/hex"
	"strings"
)

// tokenMark stands where a runtime sent the token back. It says whose it was, since a call that
// carries a reviewer's real token must not look like one that carries a placeholder.
const tokenMark = "[your token, hidden by signoff]"

const (
	// A token shorter than this is part of too many words to be looked for.
	minSecretLength = 6
	// From this length on, no token occurs in a text by chance.
	unmistakableLength = 16
)

// secret is text that no answer may carry on to a screen, a log or a file. The empty secret hides nothing.
type secret string

// secretsOf gives what to hide in a failure, and what to hide in a good answer. They differ for a token such as
// "password" or "123456": good answers hold the arguments under review, where that is just a word or a number.
func secretsOf(token string) (inFailures, inAnswers secret) {
	if len(token) < minSecretLength {
		return "", ""
	}
	isWord := strings.Trim(strings.ToLower(token), "abcdefghijklmnopqrstuvwxyz") == ""
	isNumber := strings.Trim(token, "0123456789") == ""
	if len(token) < unmistakableLength && (isWord || isNumber) {
		return secret(token), secret("Bearer " + token)
	}
	return secret(token), secret(token)
}

// HideToken marks another service's token wherever a text spells it, and leaves JSON valid.
func HideToken(text, token string) string {
	_, inAnswers := secretsOf(token)
	return inAnswers.hideIn(text)
}

// hide marks the secret, whether it is spelled plainly or with the escapes of JSON or of a URL.
// Every other byte stays as it is, and without the secret nothing is copied.
func (s secret) hide(data []byte) []byte {
	if s == "" {
		return data
	}
	var hidden []byte
	copied := 0
	for i := 0; i < len(data); {
		if c := data[i]; c != s[0] && c != '\\' && c != '%' {
			i++
			continue
		}
		length := s.lengthAt(data[i:])
		switch {
		case length > 0:
			hidden = append(hidden, data[copied:i]...)
			hidden = append(hidden, tokenMark...)
			i += length
			copied = i
		case data[i] == '\\':
			// A match that began inside an escape would leave broken JSON.
			_, size := unescape(data[i:])
			i += size
		default:
			i++
		}
	}
	if hidden == nil {
		return data
	}
	return append(hidden, data[copied:]...)
}

func (s secret) hideIn(text string) string { return string(s.hide([]byte(text))) }

// lengthAt is how many bytes at the start of data spell the secret, or 0.
func (s secret) lengthAt(data []byte) int {
	length := 0
	for _, want := range []byte(s) {
		if length == len(data) {
			return 0
		}
		got, size := unescape(data[length:])
		switch {
		case got == want:
			length += size
		case data[length] == want:
			length++
		default:
			return 0
		}
	}
	return length
}

// unescape reads the first character of data: A, %41, \u0041 or \A. It gives 0 for one past Latin-1.
func unescape(data []byte) (char byte, size int) {
	var code [2]byte
	isHex := func(from, to int) bool {
		if len(data) < to {
			return false
		}
		_, err := hex.Decode(code[:], data[from:to])
		return err == nil
	}
	switch {
	case data[0] == '%' && isHex(1, 3):
		return code[0], 3
	case data[0] != '\\' || len(data) == 1:
		return data[0], 1
	case data[1] != 'u' || !isHex(2, 6):
		return data[1], 2
	case code[0] != 0:
		return 0, 6
	}
	return code[1], 6
}
