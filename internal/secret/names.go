package secret

import (
	"slices"
	"strings"
)

// nameKind is how surely a name says that its value is a secret.
type nameKind int

const (
	namesNothing nameKind = iota
	// namesKey, as MAILGUN_KEY, is believed only of a long and random value.
	namesKey
	// mayNameSecret, as auth or pin, has other meanings in code.
	mayNameSecret
	namesToken
	// namesPassword is believed even of a plain word.
	namesPassword
)

// Named reports whether a key, or a path that ends in one, names a password or a token.
func Named(key string) bool { return kindOf(key) >= mayNameSecret }

// SurelyNamed is Named for the name of a file or a subcommand, where a word such as auth or pin seldom means a secret.
func SurelyNamed(name string) bool {
	_, last := cutLastNoun(name)
	return kindOf(name) >= namesToken || slices.Contains([]string{"secrets", "passwords", "credentials", "creds"}, last)
}

// kindOf goes by the last word that says what a value is: password_file is a file, and SECRET_KEY_BASE a key.
func kindOf(name string) nameKind {
	const longest = 96
	rest, last := cutLastNoun(name[max(len(name)-longest, 0):])
	switch last {
	case "pass", "pwd", "pw", "auth", "authorization", "credential", "credentials", "creds", "cookie",
		"cvv", "cvc", "pin", "otp":
		return mayNameSecret
	case "salt", "sig", "signature", "pat":
		return namesKey
	case "key":
		_, before := cutLastWord(rest)
		return kindOfKey(before)
	case "token":
		_, before := cutLastWord(rest)
		if slices.Contains([]string{"page", "next", "continuation", "pagination", "cancellation", "per"}, before) {
			return namesNothing
		}
		return namesToken
	}
	endsIn := func(end string) bool { return strings.HasSuffix(last, end) }
	switch {
	case endsIn("password") || endsIn("passwd") || endsIn("passphrase") || endsIn("secret"):
		return namesPassword
	case endsIn("token"):
		return namesToken
	case endsIn("key") && kindOfKey(strings.TrimSuffix(last, "key")) == namesToken:
		return namesToken
	}
	// A variable may end in whose secret it is, as API_KEY_MAIL does.
	isVariable := strings.HasSuffix(rest, "_") && strings.ToUpper(name) == name
	if isVariable && !slices.Contains([]string{"id", "name", "file", "path", "hash"}, last) && kindOf(rest) >= namesToken {
		return namesKey
	}
	return namesNothing
}

func kindOfKey(before string) nameKind {
	switch before {
	case "api", "access", "secret", "private", "signing", "encryption", "license", "auth", "master", "account":
		return namesToken
	case "public", "pub", "host", "cache", "idempotency", "dedup", "primary", "foreign", "sort", "partition", "row",
		"object", "issue", "project":
		return namesNothing
	}
	return namesKey
}

// cutLastNoun is cutLastWord for the last word that is no qualifier.
func cutLastNoun(name string) (rest, noun string) {
	rest, noun = cutLastWord(name)
	for isQualifier(noun) {
		rest, noun = cutLastWord(rest)
	}
	return rest, noun
}

// isQualifier knows the words that say which secret it is, or how it is written.
func isQualifier(word string) bool {
	switch word {
	case "base", "value", "data", "string", "b", "hex", "raw", "plain", "plaintext", "old", "new", "confirmation",
		"prod", "production", "staging", "dev", "live":
		return true
	}
	return false
}

// cutLastWord splits "lines[].unitPrice2" into "lines[].unit" and "price".
func cutLastWord(name string) (rest, word string) {
	end := len(name)
	for end > 0 && !isLower(name[end-1]) && !isUpper(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLower(name[start-1]) {
		start--
	}
	if start == end {
		for start > 0 && isUpper(name[start-1]) {
			start--
		}
	} else if start > 0 && isUpper(name[start-1]) {
		start--
	}
	return name[:start], strings.ToLower(name[start:end])
}
