package cmdutil

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJSONIsIndentedAsTheStandardLibraryDoes(t *testing.T) {
	for _, text := range []string{
		`1.50`, `"a"`, `[]`, `{"a":{},"b":[[],[1,{"c":null}]],"a":true}`, `["{[,:","\"],","\\",{"\\\"":":"}]`,
	} {
		var want, got bytes.Buffer
		require.NoError(t, json.Indent(&want, []byte("["+text+","+text+"]"), "", "  "))
		element := func(text string) (json.RawMessage, error) { return json.RawMessage(text), nil }
		require.NoError(t, PrintJSONArray(&got, []string{text, text}, element))
		assert.Equal(t, want.String()+"\n", got.String())
	}
}

func TestJSONThatIndentingWouldSwellStaysOnOneLine(t *testing.T) {
	text := strings.Repeat("[", 1000) + strings.Repeat("0,", 100_000) + "1.50" + strings.Repeat("]", 1000)
	var got bytes.Buffer
	require.NoError(t, PrintJSON(&got, json.RawMessage(text)))
	assert.Equal(t, text+"\n", got.String())
}
