package login

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"signoff/internal/textfile"
)

const maxFileBytes = 1 << 20

// Config is signoff's own config file.
type Config struct {
	Profiles map[string]Profile `json:"profiles"`
	// Quiet turns the bell and notifications off.
	Quiet bool `json:"quiet"`

	Path string `json:"-"`
}

// Profile is a named login.
type Profile struct {
	URL        string `json:"url"`
	Token      string `json:"token"`
	ConsoleURL string `json:"consoleUrl"`
	AllowHTTP  bool   `json:"allowHttp"`
}

// ReadConfig reads the config file, which need not exist.
func ReadConfig(path string) (Config, error) {
	config := Config{Path: path}
	if err := readJSON(path, &config); err != nil {
		return Config{}, err
	}
	for _, name := range config.names() {
		if profile := config.Profiles[name]; firstSet(profile.URL) == "" || firstSet(profile.Token) == "" {
			return Config{}, fmt.Errorf(`profile %q in %s needs both "url" and "token": add what is missing`, name, path)
		}
	}
	return config, nil
}

// readJSON leaves into untouched if the file is missing or blank. Its errors never quote the file, which holds tokens.
func readJSON[T any](path string, into *T) error {
	data, err := textfile.ReadFile(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	err = json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s is not valid JSON at line %d: mend it, or move it away", path, lineAt(data, syntax.Offset))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s holds the wrong type of value at line %d: mend it, or move it away", path, lineAt(data, mismatch.Offset))
	}
	return err
}

func lineAt(data []byte, offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
