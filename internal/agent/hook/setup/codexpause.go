package setup

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// In Codex's code mode, a call is made by a script. After 30 seconds Codex lets the model go on without the script's
// result, even if a hook still waits for a person. One line in config.toml makes that time as long as any wait.

const (
	pauseTable = "[features.code_mode]"
	pauseKey   = "default_exec_yield_time_ms"
	pauseMark  = "# signoff: the model waits for your answer"
)

var (
	pauseHeader = regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(pauseTable) + `.*\n`)
	pauseLine   = regexp.MustCompile(`(?m)^` + pauseKey + ` = \d+ ` + pauseMark + `\r?\n`)
	// pauseAlone is the table with only that line in it, and then whatever follows the table.
	pauseAlone = regexp.MustCompile(`(\r?\n)?` + pauseHeader.String() + pauseLine.String() + `((?:\s|#.*)*(?:\[|\z))`)
)

// pauseCodex plans to add the line, or to remove it. It leaves a config alone that has the key or cannot take it.
func pauseCodex(folder string, installing bool) *change {
	c, err := readChange(filepath.Join(folder, "config.toml"))
	if err != nil {
		return c // status says what is wrong with it
	}
	// A diff would show the lines around it, where a token may be.
	c.summary = "to take " + pauseKey + " out of " + pauseTable
	edited := pauseLine.ReplaceAllString(pauseAlone.ReplaceAllString(string(c.saved), "$2"), "")
	if installing {
		c.summary = "to set " + pauseKey + " in " + pauseTable + ", so that the model waits for your answer"
		edited = withPause(string(c.saved))
	}
	var values map[string]any
	if toml.Unmarshal([]byte(edited), &values) == nil {
		c.edited = document(edited)
	}
	return c
}

// withPause gives TOML that is invalid if the key is there already, or if its table is written in another way.
func withPause(config string) string {
	newline := "\n"
	if strings.Contains(config, "\r\n") {
		newline = "\r\n"
	}
	if config != "" && !strings.HasSuffix(config, "\n") {
		config += newline
	}
	line := fmt.Sprintf("%s = %d %s%s", pauseKey, MaxWait.Milliseconds(), pauseMark, newline)
	if header := pauseHeader.FindStringIndex(config); header != nil {
		return config[:header[1]] + line + config[header[1]:]
	}
	if config != "" {
		config += newline
	}
	return config + pauseTable + newline + line
}
