package inspect

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// The letters that pass for those of another script. Others, such as the μ of "10μm", deceive nobody.
const (
	likeLatin = "аеорсухіјѕԁԛԝһӏѵкАВЕКМНОРСТУХІЈЅԚԜӀ" + "οινρυαϲϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧ" + "օոսհզցՕՍՏ" + "ᎪᎬᎻᎫᏦᎷᏢᏚᎢᏙᎳ"
	latinLike = "aceijopsxyABCEHIJKMNOPSTXYZ"
)

// lookAlike reports the names in a text that mix Latin letters with ones that only look Latin.
func (c *textCheck) lookAlike(text string) {
	const punycode = "xn--"
	if !strings.ContainsFunc(text, isForeign) && !strings.Contains(text, punycode) {
		return
	}
	isSeparator := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`.-_@\`, r)
	}
	const longestName = 320
	for name := range strings.FieldsFuncSeq(text, isSeparator) {
		name = strings.Trim(name, ".-")
		read := name
		if strings.Contains(name, punycode) && len(name) <= longestName {
			// A name that does not decode comes back as it is.
			read, _ = idna.Punycode.ToUnicode(name[strings.LastIndexByte(name, '@')+1:])
		}
		odd := oddLetter(read)
		if odd == 0 {
			continue
		}
		evidence := fmt.Sprintf("%s %c (U+%04X) among letters of another script", scriptOf(odd), odd, odd)
		if read != name {
			name += " (" + read + ")"
		}
		c.findings.add(Finding{Word: LookAlike, Evidence: evidence, Quote: quote(name)})
	}
}

func isForeign(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cyrillic, unicode.Greek, unicode.Armenian, unicode.Cherokee)
}

func scriptOf(r rune) string {
	for _, script := range []string{"Latin", "Cyrillic", "Greek", "Armenian", "Cherokee"} {
		if unicode.Is(unicode.Scripts[script], r) {
			return script
		}
	}
	return ""
}

func allIn(letters []rune, set string) bool { return strings.Trim(string(letters), set) == "" }

// oddLetter gives a letter that passes for one of the script around it, or 0.
func oddLetter(name string) rune {
	if !strings.ContainsFunc(name, isForeign) {
		return 0
	}
	var words []string
	for i, piece := range strings.Split(name, `\`) {
		if i > 0 && piece != "" && piece[0] < utf8.RuneSelf {
			piece = piece[1:] // the n of \n belongs to no word
		}
		words = append(words, strings.FieldsFunc(piece, func(r rune) bool { return !unicode.IsLetter(r) })...)
	}
	isLatin := func(r rune) bool { return unicode.Is(unicode.Latin, r) }
	isHost := strings.ContainsAny(name, ".@") && slices.ContainsFunc(words, func(word string) bool {
		return strings.ContainsFunc(word, isLatin)
	})
	for _, word := range words {
		latin, foreign := lettersOf(word, isLatin), lettersOf(word, isForeign)
		switch {
		case len(foreign) == 0:
		case len(latin) == 0:
			// A whole part of a host can be made of such letters.
			if isHost && len(foreign) > 1 && allIn(foreign, likeLatin) {
				return foreign[0]
			}
		case len(latin) < len(foreign) && allIn(latin, latinLike) && !allIn(foreign, likeLatin):
			return latin[0]
		case allIn(foreign, likeLatin) && len(latin)+len(foreign) > 2:
			return foreign[0]
		}
	}
	return 0
}

func lettersOf(word string, belongs func(rune) bool) []rune {
	return slices.DeleteFunc([]rune(word), func(r rune) bool { return !belongs(r) })
}
