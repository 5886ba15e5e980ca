// Package xdg names signoff's folders. They follow the XDG rules on macOS too, as other terminal tools do.
package xdg

import (
	"fmt"
	"os"
	"path/filepath"
)

const (
	configVariable  = "XDG_CONFIG_HOME"
	configUnderHome = ".config"
	dataUnderHome   = ".local/share"
	stateUnderHome  = ".local/state"
	rulesName       = "rules.toml"
	storeName       = "signoff.db"
)

// ConfigFile is where named logins and settings are read from.
func ConfigFile() (string, error) { return path(configVariable, configUnderHome, "config.json") }

// RulesFile is where the embedded runtime reads its rules.
func RulesFile() (string, error) { return path(configVariable, configUnderHome, rulesName) }

// Store is the embedded runtime's SQLite file.
func Store() (string, error) { return path("XDG_DATA_HOME", dataUnderHome, storeName) }

// DefaultStore is what Store gives without XDG_DATA_HOME. Agents end up there when their client drops that variable.
func DefaultStore() (string, error) { return underHome(dataUnderHome, storeName) }

// StateDir holds the journal and the drafts.
func StateDir() (string, error) { return path("XDG_STATE_HOME", stateUnderHome, "") }

func path(variable, fallback, name string) (string, error) {
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, "signoff", name), nil
	}
	found, err := underHome(fallback, name)
	if err != nil {
		return "", fmt.Errorf("%w: set HOME or %s", err, variable)
	}
	return found, nil
}

func underHome(folder, name string) (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, folder, "signoff", name), nil
}
