package xdg

import (
	"fmt"
	"os"
	"path/filepath"

	"signoff/internal/textfile"
)

// rulesPlaces gives the rules file without XDG_CONFIG_HOME, and the link to the one that the variable names.
// Both go by HOME alone, which is all that an MCP client is sure to pass on.
func rulesPlaces() (usual, link string) {
	// Without a home both are empty, and name no file.
	usual, _ = underHome(configUnderHome, rulesName)
	link, _ = underHome(stateUnderHome, "moved-rules")
	return usual, link
}

// NoteMovedRules leaves word for CheckMovedRules, if XDG_CONFIG_HOME moves the rules file.
func NoteMovedRules() {
	own, _ := RulesFile()
	usual, link := rulesPlaces()
	noted, _ := os.Readlink(link)
	if own == usual || own == noted || exists(link) && !exists(own) {
		return
	}
	// A home that cannot be written must not stop a process that has its rules.
	_ = os.MkdirAll(filepath.Dir(link), 0o700)
	_ = os.Remove(link)
	_ = os.Symlink(own, link)
}

// CheckMovedRules fails if this process would miss the user's rules only because it did not get XDG_CONFIG_HOME.
func CheckMovedRules() error {
	usual, link := rulesPlaces()
	if filepath.IsAbs(os.Getenv(configVariable)) || !exists(link) || textfile.Same(usual, link) {
		return nil
	}
	moved, _ := os.Readlink(link)
	return fmt.Errorf("your rules in %s would not hold, since %s is not set here: "+
		"set it in the MCP client's env, or delete %s if you no longer use them", moved, configVariable, link)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
