package hook

import (
	"os"
	"strings"
	"time"
)

// Some events give an approval no way to the model. Its note then waits in a file for the hook after the tool.

// noteLife is how long a note is kept whose session ended before it was collected.
const noteLife = 7 * 24 * time.Hour

func (in input) notes() sharedFiles { return in.sharedFiles("notes", noteLife) }

// collectNotes takes all that wait for an agent, oldest first. Of two hooks that run at once, one gets each note.
func collectNotes(in input) (string, error) {
	paths, err := in.notes().since(time.Time{})
	var notes []string
	for _, path := range paths {
		note, readErr := os.ReadFile(path)
		removeErr := os.Remove(path)
		if readErr == nil && removeErr == nil {
			notes = append(notes, string(note))
		}
	}
	return strings.Join(notes, "\n"), err
}
