package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/config"
)

func read(t *testing.T, text string) (config.Config, error) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("config.json", []byte(text), 0o600))
	return config.Read("config.json")
}

func TestAFileAsPeopleWriteIt(t *testing.T) {
	const text = `// On call
{
  "profiles": {
    "prod": {"URL": " https://prod.test ", "tokenEnv": "${PROD_TOKEN}", "color": "Red"}, /* "old": {}, */
    "lab": {"url": "http://lab.test", "token": "a//b", "allowHttp": true, "colour": "blue", "consoleUrl": null,},
  },
  "searches": {"small": "cents<5000", "risky": "is:flagged"},
  "keys": {"approve": "A", "reject": ["R", "ctrl+x",], "withdraw": []},
  "quiet": true, // at night
  "takeBack": 0,
  "pruneAfter": "2 Weeks",
}`
	want := config.Config{
		Path: "config.json",
		Profiles: []config.Profile{
			{Name: "prod", URL: "https://prod.test", TokenEnv: "PROD_TOKEN", Colour: "Red"},
			{Name: "lab", URL: "http://lab.test", Token: "a//b", AllowHTTP: true, Colour: "blue"},
		},
		Searches:   []config.Search{{Name: "small", Terms: "cents<5000"}, {Name: "risky", Terms: "is:flagged"}},
		Keys:       map[string][]string{"approve": {"A"}, "reject": {"R", "ctrl+x"}, "withdraw": {}},
		Quiet:      true,
		TakeBack:   new(time.Duration(0)),
		PruneAfter: 14 * 24 * time.Hour,
	}
	inUTF16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), inUTF16} {
		got, err := read(t, saved)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAMissingOrBlankFileSetsNothing(t *testing.T) {
	_, err := config.Read(filepath.Join(t.TempDir(), "none.json"))
	require.NoError(t, err)
	for _, text := range []string{"", " \n", "// nothing yet", "{}"} {
		got, err := read(t, text)
		require.NoError(t, err)
		assert.Equal(t, config.Config{Path: "config.json"}, got)
	}
}

func TestAMistakeIsNamedWithItsLineAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"\n/* a\nb */ {\n\"quite\": true}":                     `config.json, line 4: unknown key "quite"`,
		"\n{\"profiles\":\n{\"p\": {\n\"tokn\": \"secret\"}}}": `line 4: unknown key "tokn": a profile has url, token`,
		"{\"profiles\": {\"p\": {},\n\"p\": {}}}":              `line 2: "p" is there twice`,
		"{\n\"token\": secret}":                                "not valid JSON at line 2",
		"{\"quiet\": \"secret\n}":                              "not valid JSON at line 1",
		`{"profiles": {"p": "secret"}}`:                        "a profile must be an object",
		`{"profiles": {"p": {"token": ["secret"]}}}`:           `"token" takes text in quotes`,
		`{"quiet": "true"}`:                                    "true or false",
		`{"takeBack": 5}`:                                      `such as "5s"`,
		`{"takeBack": "1h"}`:                                   "up to a minute",
		`{"pruneAfter": "3m"}`:                                 "an age of a day or more",
		`{"pruneAfter": 90}`:                                   `such as "90d"`,
		`{"keys": {"approve": 1}}`:                             `"approve" takes a key in quotes`,
		`{"searches": {"all": " "}}`:                           "needs a name and terms",
		`["secret"]`:                                           "the file must be an object",
	} {
		_, err := read(t, text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}
