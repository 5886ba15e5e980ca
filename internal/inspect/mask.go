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
var secretPatterns = sync.OnceValue(func() []secretPattern {
	const (
		name  = `(?:password|passwd|pwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)`
		bare  = "[^\\s\"'$`;&|,<>(){}]+"
		value = `("[^"$` + "`" + `]+"|'[^']+'|` + bare + `)`
	)
	const names = "pass pwd secret token key"
	var patterns []secretPattern
	for _, row := range [][2]string{
		{"://", "://[^\\s/:@]*:([^\\s/$`]+)@"},
		{names, `(?i)` + name + `["']?\s*[=:]\s*` + value},
		{names, `(?i)--[a-z-]*` + name + `\s+` + value},
		{"bearer authorization", `(?i)(?:\bbearer|authorization["']?:\s*["']?(?:basic|token))\s+([\w.~+/=-]{8,})`},
		{"identified password", `(?i)(?:identified by|password)\s+('[^']+')`},
		{"-u", `(?:\s-u|--user)[ =]?["']?[^\s:]+:(` + bare + `)`},
		{"mysql mariadb sshpass", `(?:\b(?:mysql|mariadb)\w*\b[^;|&]*\s-p|\bsshpass\s+-p\s*)` + value},
		{
			"sk- sk_ rk- rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_ glpat xox kgi_ npm_ hf_ aiza",
			`\b((?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|kgi_|npm_|hf_|AIza)[\w-]{16,})`,
		},
		{"akia asia eyj", `\b((?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)`},
		{"hooks.slack", `hooks\.slack\.com/services/([\w/]+)`},
		{"key-----", `BEGIN[A-Z0-9 ]*PRIVATE KEY-----((?:[\w+/=\s]|\\n)+)`},
	} {
		compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(row[1]) })
		patterns = append(patterns, secretPattern{signs: strings.Fields(row[0]), compiled: compiled})
	}
	return patterns
})

type secretPattern struct {
	// signs spare the pattern nearly all text: it needs one of these, in lower case.
	signs    []string
	compiled func() *regexp.Regexp
}

// Mask hides the passwords and tokens in a value, for a row or a list. key is its key or its path, or "".
// It keeps only the start of a long text, with a mark where it cuts.
func Mask(key, text string) string {
	const longest = 2 << 10
	if namesSecret(key, text) {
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
	return maskPatterns(text, "")
}

// MaskWhole is Mask for a text of any length, which it does not cut. A secret that is also in shown stays.
func MaskWhole(key, text, shown string) string {
	if namesSecret(key, text) && !strings.Contains(shown, text) {
		return Masked
	}
	if strings.Contains(text, "PRIVATE KEY-----") {
		return maskPatterns(text, shown)
	}
	// Only a key spans lines, and few lines have a sign.
	var masked strings.Builder
	for line := range strings.Lines(text) {
		masked.WriteString(maskPatterns(line, shown))
	}
	return masked.String()
}

func namesSecret(key, text string) bool {
	return text != "" && !Among(text, "true false null") && isSecret(keyWords(key))
}

func maskPatterns(text, shown string) string {
	lower := strings.ToLower(text)
	for _, pattern := range secretPatterns() {
		if !slices.ContainsFunc(pattern.signs, func(sign string) bool { return strings.Contains(lower, sign) }) {
			continue
		}
		for _, match := range slices.Backward(pattern.compiled().FindAllStringSubmatchIndex(text, -1)) {
			if shown == "" || !strings.Contains(shown, strings.Trim(text[match[2]:match[3]], `"'`)) {
				text = text[:match[2]] + Masked + text[match[3]:]
			}
		}
	}
	return text
}
