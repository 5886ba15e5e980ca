package safetext_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/safetext"
)

var hidden = map[string]string{
	"\x1b[2J\a\x7f":                   "<U+001B>[2J<U+0007><U+007F>",
	"a\rb":                            "a<U+000D>b",
	"\u009b\u0085\x9b":                "<U+009B><U+0085><0x9B>",
	"a\u202eb\u2066\u2028":            "a<U+202E>b<U+2066><U+2028>",
	"pay\u200bpal\u200dx":             "pay<U+200B>pal<U+200D>x",
	"ok\U000e0041\U000e0100":          "ok<U+E0041><U+E0100>",
	"a\ufe0f\u3164\u00ad":             "a<U+FE0F><U+3164><U+00AD>",
	"❤\ufe0f\ufe0f":                   "❤\ufe0f<U+FE0F>",
	"\u0301a":                         "<U+0301>a",
	"e\u0301\u0301\u0301\u0301\u0301": "e\u0301\u0301\u0301\u0301<U+0301>",
}

func TestHiddenCharactersAreSpelledOutAndFlagged(t *testing.T) {
	for text, want := range hidden {
		assert.Equal(t, want, safetext.Line(text))
		assert.True(t, safetext.HasHidden(text), want)
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"Zürich", "東京", "שלום", "می\u200cخواهم", "नमस्ते", "น้ำ", "ｶﾞ", "\u1112\u1161\u11ab\u1100\u1173\u11af",
		"👩\u200d👩\u200d👧 ❤\ufe0f 1\ufe0f\u20e3 👍🏽 🇳🇴", "a\tb\nc", strings.Repeat("é👍🏽", 2000),
	} {
		assert.Equal(t, text, safetext.Block(text))
		assert.False(t, safetext.HasHidden(text), text)
	}
	assert.Equal(t, "a↵b→c↵", safetext.Line("a\r\nb\tc\n"))
}

func FuzzNoControlGetsThrough(f *testing.F) {
	for text := range hidden {
		f.Add(text)
	}
	dangerous := func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) ||
			r == '\u200b' || r >= 0xe0000 && r <= 0xe0fff
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := safetext.Line(text)
		require.True(t, utf8.ValidString(line))
		require.False(t, strings.ContainsFunc(line, dangerous), "%q", line)
		if !safetext.HasHidden(text) {
			require.Equal(t, strings.ReplaceAll(text, "\r\n", "\n"), safetext.BlockWithSecrets(text))
		}

		encoded, err := json.Marshal(text)
		require.NoError(t, err)
		safe := safetext.JSON(encoded)
		require.False(t, strings.ContainsFunc(string(safe), dangerous), "%q", safe)
		require.JSONEq(t, string(encoded), string(safe))
	})
}
