package inspect

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Masked stands for a password or a token.
const Masked = "•••"

// secretPatterns each have the secret as their one group. None takes in a $ or a backquote at its start,
// so that a command cannot hide behind a mask.
var secretPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const (
		name  = `(?:password|passwd|pwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)`
		bare  = "[^\\s\"'$`;&|,<>(){}]+"
		value = `("[^"$` + "`" + `]+"|'[^']+'|` + bare + `)`
	)
	var patterns []*regexp.Regexp
	for _, pattern := range []string{
		"://[^\\s/:@]*:([^\\s/$`]+)@",
		`(?i)` + name + `["']?\s*[=:]\s*` + value,
		`(?i)--[a-z-]*` + name + `\s+` + value,
		`(?i)(?:\bbearer|authorization["']?:\s*["']?(?:basic|token))\s+([\w.~+/=-]{8,})`,
		`(?i)(?:identified by|password)\s+('[^']+')`,
		`(?:\s-u|--user)[ =]?["']?[^\s:]+:(` + bare + `)`,
		`(?:\b(?:mysql|mariadb)\w*\b[^;|&]*\s-p|\bsshpass\s+-p\s*)` + value,
		`\b((?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|kgi_|npm_|hf_|AIza)[\w-]{16,})`,
		`\b((?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)`,
		`hooks\.slack\.com/services/([\w/]+)`,
		`PRIVATE KEY-----((?:[\w+/=\s]|\\n)+)`,
	} {
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

// secretSigns spares the patterns nearly all text: each of them needs one of these, in lower case.
var secretSigns = []string{
	"://", "pass", "pwd", "secret", "token", "key", "bearer", "authorization", "identified", "-u", "-p",
	"k-", "k_", "gh", "github_", "glpat", "xox", "kgi_", "npm_", "hf_", "aiza", "akia", "asia", "eyj", "hooks.",
}

// Mask hides the passwords and tokens in a value, for a row or a list. key is its key or its path, or "".
// It keeps only the start of a long text, with a mark where it cuts.
func Mask(key, text string) string {
	const longest = 2 << 10
	if text != "" && !Among(text, "true false null") && isSecret(keyWords(key)) {
		return Masked
	}
	if len(text) > longest {
		// A secret that is cut short may no longer look like one, so the last word goes too.
		head := text[:longest]
		if space := strings.LastIndexAny(head, " \n"); space > longest/2 {
			head = head[:space]
		}
		text = strings.ToValidUTF8(head, "") + "…"
	}
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(secretSigns, func(sign string) bool { return strings.Contains(lower, sign) }) {
		return text
	}
	for _, pattern := range secretPatterns() {
		for _, match := range slices.Backward(pattern.FindAllStringSubmatchIndex(text, -1)) {
			text = text[:match[2]] + Masked + text[match[3]:]
		}
	}
	return text
}
