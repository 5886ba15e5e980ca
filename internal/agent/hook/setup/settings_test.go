package setup

import (
	"strings"
	"testing"
	"time"

	"signoff/internal/testenv"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) { testenv.Run(m) }

// layOut joins the tokens of a JSON text, which are given with spaces between them, by all that people put there.
// A middle dot stands for a space inside a token.
func layOut(t *rapid.T, tokens string) document {
	gaps := rapid.SampledFrom([]string{"", " ", "\n", "\r\n\t", "\n\n    ", " // a, }\n", "/* ] \" */"})
	var text strings.Builder
	for token := range strings.FieldsSeq(tokens) {
		text.WriteString(gaps.Draw(t, "gap") + strings.ReplaceAll(token, "·", " "))
	}
	return document(text.String() + gaps.Draw(t, "gap"))
}

func TestInstallingAndUninstallingKeepEveryOtherSettingInAnyLayout(t *testing.T) {
	const (
		ours   = `{ "hooks" : [ { "command" : "signoff·hook·gemini" } ] }`
		theirs = `{ "hooks" : [ { "command" : "lint" } ] }`
		others = `"a" : [ 1 , 2 ] , "hooks" : { "BeforeTool" : [ ` + theirs + ` ] }`
	)
	// Each file, with what must be left of it in the end.
	files := [][2]string{
		{`{ }`, `{}`},
		{`{ ` + others + ` }`, `{` + others + `}`},
		{`{ "hooks" : { "AfterTool" : [ ` + ours + ` ] } , "a" : 1 }`, `{"a":1}`},
		{`{ ` + strings.Replace(others, theirs, ours+" , "+theirs+" , "+ours, 1) + ` }`, `{` + others + `}`},
	}
	host := Gemini
	hooks, err := host.plannedHooks(Installation{Program: "/bin/signoff", Wait: time.Hour})
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SampledFrom(files).Draw(t, "file")
		s := &settings{host: host, change: change{edited: layOut(t, file[0])}}
		require.NoError(t, s.setHooks(hooks))
		require.NoError(t, checkShape(s.edited))
		require.Len(t, s.ownHooks(), 2)

		installed := s.edited
		require.NoError(t, s.setHooks(hooks))
		require.Equal(t, installed, s.edited)
		require.NoError(t, s.setHooks(nil))
		require.JSONEq(t, file[1], s.edited.plain())
	})
}
