package setup

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"signoff/internal/textfile"
	"signoff/internal/xdg"
)

// SavedEnvFlag gives a hook the file of its SavedEnv.
const SavedEnvFlag = "saved-env"

// SavedEnv is variables as they were when a hook was installed. They win over those that its host gives it, and an
// empty one counts as not set. They may hold a token, so they are kept in a private file, and never shown.
type SavedEnv map[string]string

// ReadSavedEnv refuses a file that is open to other accounts.
func ReadSavedEnv(path string) (SavedEnv, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s, which held the hook's address and token or its folders, is gone", path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Mode().Perm()&0o077 != 0:
		return nil, fmt.Errorf("%s is open to other accounts, though it may hold a token", path)
	}
	text, err := textfile.ReadFile(path, maxSettingsBytes)
	if err != nil {
		return nil, err
	}
	return parseSavedEnv(path, document(text))
}

func parseSavedEnv(path string, text document) (saved SavedEnv, err error) {
	// The decoder's error is left out, since it can quote the token.
	if json.Unmarshal([]byte(text), &saved) != nil || saved == nil {
		return nil, fmt.Errorf("%s is not a JSON object of variables and their values", path)
	}
	return saved, nil
}

// savedEnvFiles gives the file that belongs to these settings, and then any that their hooks name in another
// folder. As they are returned, the changes remove them.
func (s *settings) savedEnvFiles() ([]*change, error) {
	// One account can have several sets of a host's settings, each with a token of its own.
	digest := sha256.Sum256([]byte(s.path))
	name := fmt.Sprintf("%s-%x.json", s.host.Name, digest[:4])
	// People keep their config folder in a dotfiles repository, where a token must not go.
	state, err := xdg.StateDir()
	if err != nil {
		return nil, err
	}
	paths := []string{filepath.Join(state, "hooks", name)}
	for _, hook := range s.ownHooks() {
		path, _ := hook.command.savedEnv()
		if filepath.Base(path) == name && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	var changes []*change
	for _, path := range paths {
		file, err := readChange(path)
		if err != nil {
			return nil, err
		}
		changes = append(changes, &change{path: path, saved: file.saved, private: true})
	}
	return changes, nil
}
