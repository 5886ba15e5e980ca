// Package xdg names signoff's folders. They follow the XDG rules on macOS too, as other terminal tools do.
package xdg

import (
	"fmt"
	"os"
	"path/filepath"
)

// ConfigFile is where named logins and settings are read from.
func ConfigFile() (string, error) { return path("XDG_CONFIG_HOME", ".config", "config.json") }

// Store is the embedded runtime's SQLite file.
func Store() (string, error) { return path("XDG_DATA_HOME", ".local/share", "signoff.db") }

// StateDir holds the journal and the drafts.
func StateDir() (string, error) { return path("XDG_STATE_HOME", ".local/state", "") }

func path(variable, underHome, name string) (string, error) {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w: set HOME or %s", err, variable)
		}
		base = filepath.Join(home, underHome)
	}
	return filepath.Join(base, "signoff", name), nil
}
