package secret

import "strings"

// tokenStarts is how the tokens of well-known services begin, by first byte.
var tokenStarts = byFirstByte(
	// signoff and Kindgi
	"signoff_person_ signoff_agent_ kgi_",
	// Models
	"sk- hf_ api_org_ pplx- gsk_ xai- r8_ nvapi- ABSK bedrock-api-key-",
	// Code and packages
	"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- "+
		"glsoat- GR1348941 ATATT ATBB npm_ pypi- rubygems_ CLOJARS_ dckr_pat_ AKCp cmVmd sgp_ squ_ sqp_ sqa_",
	// Clouds and hosting
	"AKIA ASIA ABIA ACCA A3T AIza ya29. GOCSPX- LTAI dop_v1_ doo_v1_ dor_v1_ HRKU- fo1_ fm1a_ fm1r_ fm2_ nfp_ "+
		"pscale_ sbp_ sb_secret_ dapi tk-us- sha256~ pul- tskey- AQVN",
	// Stores of secrets, and keys in base64
	"hvs. hvb. hvr. dp.pt. dp.st. dp.sa. ops_ A3- AGE-SECRET-KEY- LS0tLS1CRUdJTi b3BlbnNzaC1rZXk",
	// Payments and shops
	"sk_ rk_ whsec_ sq0atp- sq0csp- EAAA FLWSECK shpat_ shpca_ shppa_ shpss_ shippo_ EZAK EZTK duffel_",
	// Messages
	"xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- SG. xkeysib- EAAC EAAM",
	// Monitoring and other tools
	"glc_ glsa_ sntrys_ sntryu_ dt0c01. NRAK- NRII- PMAK- lin_api_ ntn_ figd_ pnu_ rdme_ p8e- fio-u- ico- "+
		"sm_aat_ sm_pat_ sm_sat_ s-s4t2 pat. sat. dnkey-",
	// Signed JSON, also in base64
	"eyJ ZXlK",
)

func byFirstByte(lists ...string) *[256][]string {
	var table [256][]string
	for start := range strings.FieldsSeq(strings.Join(lists, " ")) {
		table[start[0]] = append(table[start[0]], start)
	}
	return &table
}

// cutMark ends a text that signoff has shortened, where only the start of a secret may be left.
const cutMark = "…"

// token finds a token by how it begins.
func (s *scanner) token(word Span) Span {
	const judged = 96
	start := word.Start
	// A line that a diff removes has a dash before it.
	if s.text[start] == '-' {
		start++
	}
	head := s.ahead(start, judged)
	if head == "" {
		return Span{}
	}
	for _, prefix := range tokenStarts[head[0]] {
		if len(head) < 2 || head[1] != prefix[1] || !strings.HasPrefix(head, prefix) {
			continue
		}
		body := head[len(prefix):]
		length := tokenBytes.span(body)
		if isTokenBody(prefix, body[:length], strings.HasPrefix(body[length:], cutMark)) {
			return s.tokenFrom(start)
		}
	}
	if hasTokenShape(head, word.End-start) {
		return s.tokenFrom(start)
	}
	// A Telegram bot's token is its number, a colon and the secret.
	if strings.HasPrefix(s.text[word.End:], ":AA") && digits[s.text[word.End-1]] && isRandom(s.ahead(word.End, 32)) {
		return Span{word.End + 1, s.skip(word.End+1, wordBytes)}
	}
	return Span{}
}

// tokenFrom leaves out the full stop of a sentence that ends in a token.
func (s *scanner) tokenFrom(start int) Span {
	return Span{start, start + len(strings.TrimRight(s.text[start:s.skip(start, tokenBytes)], "."))}
}

// isTokenBody tells a token from a name that starts alike, such as npm_config_registry.
func isTokenBody(prefix, body string, isCut bool) bool {
	const shortest, shortestCut = 16, 4
	if isCut && len(body) >= shortestCut && (strings.ContainsAny(body, "0123456789") || strings.ToLower(body) != body) {
		return true
	}
	if len(body) < shortest {
		return false
	}
	if alphanumerics[prefix[len(prefix)-1]] {
		// With no sign to end the prefix, a word may start so by chance.
		return isRandom(body) || strings.ToUpper(body[:shortest]) == body[:shortest] && alphanumerics.span(body) >= shortest
	}
	if isRandom(body) {
		return true
	}
	// What follows a full stop may be a method's long name.
	if strings.HasSuffix(prefix, ".") {
		return false
	}
	const longNumber = 9
	for part := range strings.FieldsFuncSeq(body, func(r rune) bool { return !alphanumerics[byte(r)] }) {
		if len(part) >= shortest && !isWords(part) || digits.span(part) >= longNumber {
			return true
		}
	}
	return false
}

// isWords knows a name such as installDependencies: it has no digit, few capitals, and is shorter than most tokens.
func isWords(text string) bool {
	const longest = 29
	capitals := 0
	for i := range len(text) {
		if isUpper(text[i]) {
			capitals++
		}
	}
	return len(text) <= longest && 5*capitals < len(text) && !strings.ContainsAny(text, "0123456789")
}

// hasTokenShape knows the tokens that are marked further in, or by too little to go by without their length.
// head starts with a word of the given length.
func hasTokenShape(head string, length int) bool {
	if length < 3 || length > len(head) {
		return false
	}
	word, rest := head[:length], head[length:]
	switch {
	case length == 14: // Terraform Cloud
		return strings.HasPrefix(rest, ".atlasv1.")
	case length == 17 && strings.HasPrefix(word, "pat"): // Airtable
		return strings.HasPrefix(rest, ".") && isRandom(rest)
	case length == 34 && strings.HasPrefix(word, "SK"), // Twilio
		length == 30 && strings.HasPrefix(word, "API-"),                     // Octopus
		length == 36 && strings.HasPrefix(word, "key-"),                     // Mailgun
		length == 40 && strings.HasSuffix(word, "_mmk"),                     // MaxMind
		length >= 36 && length <= 37 && strings.HasPrefix(word[32:], "-us"): // Mailchimp
		return isRandom(word)
	}
	// Microsoft Entra
	return length <= 5 && digits[word[length-2]] && word[length-1] == 'Q' && strings.HasPrefix(rest, "~") && isRandom(rest)
}
