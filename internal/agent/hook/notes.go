package hook

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"signoff/internal/xdg"
)

// Some events give an approval no way to the model. Its note then waits in a file for the hook after the tool.

// noteLife is how long a note is kept whose session ended before it was collected.
const noteLife = 7 * 24 * time.Hour

// notesOf gives the folder of all notes, and how the names of this agent's begin.
func notesOf(in input) (folder, prefix string, err error) {
	state, err := xdg.StateDir()
	agentID := sha256.Sum256([]byte(in.Session + "\n" + in.SubagentID))
	return filepath.Join(state, "notes"), fmt.Sprintf("%x-", agentID[:16]), err
}

func leaveNote(in input, note string) (path string, err error) {
	folder, prefix, err := notesOf(in)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	removeOldFiles(folder, noteLife)
	path = filepath.Join(folder, fmt.Sprint(prefix, time.Now().UnixNano()))
	return path, renameio.WriteFile(path, []byte(note), 0o600)
}

// removeOldFiles does what it can. What it misses is tried again the next time.
func removeOldFiles(folder string, life time.Duration) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		info, err := file.Info()
		if err == nil && time.Since(info.ModTime()) > life {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}

// collectNotes takes all that wait for an agent, oldest first. Of two hooks that run at once, one gets each note.
func collectNotes(in input) (string, error) {
	folder, prefix, err := notesOf(in)
	if err != nil {
		return "", err
	}
	files, err := os.ReadDir(folder)
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	var notes []string
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), prefix) {
			continue
		}
		path := filepath.Join(folder, file.Name())
		note, readErr := os.ReadFile(path)
		removeErr := os.Remove(path)
		if readErr == nil && removeErr == nil {
			notes = append(notes, string(note))
		}
	}
	return strings.Join(notes, "\n"), err
}
