package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"signoff/client"
	"signoff/internal/rules"
	"signoff/internal/textfile"
)

// settleTime is how long after its last change a file may still be half written.
const settleTime = 2 * time.Second

// RulesFile is where a runtime's rules are written. Without a Path everything is asked.
type RulesFile struct {
	Path string
	// Required makes a file that is not there a broken one. It suits a file that somebody named.
	Required bool
	// Own marks the file of the account that runs the process, to which an approval may add a rule. A server's is not.
	Own bool
	// LinksOn finds the symbolic links on the way to a path. It is set where the agents share the runtime's disk.
	LinksOn func(absolute string) []client.Link
}

// read gives no text for a file that is not there and need not be.
func (f RulesFile) read() (string, error) {
	text, err := textfile.ReadFile(f.Path, rules.MaxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		dangling := textfile.DanglingLink(f.Path)
		if dangling == nil && !f.Required {
			return "", nil
		}
		err = cmp.Or(dangling, err)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", filepath.Base(f.Path), err)
	}
	return string(text), nil
}

// readOnceFilled gives a file that has just been emptied a moment to be written again, as cp and many editors do.
// Its time cannot be relied on before that: the system empties a file first, and notes the time afterwards.
func (f RulesFile) readOnceFilled() (text string, err error) {
	const tries, pause = 40, 5 * time.Millisecond
	for try := 0; try < tries && text == "" && err == nil; try++ {
		time.Sleep(pause)
		text, err = f.read()
	}
	return text, err
}

// settled reports whether the file has been left alone for a while. Ask after reading it, since it may change between.
func (f RulesFile) settled() bool {
	info, err := os.Stat(f.Path)
	if err != nil {
		// Some editors move the file away before they write the new one, and its folder tells when.
		info, err = os.Stat(filepath.Dir(f.Path))
	}
	return err != nil || time.Since(info.ModTime()).Abs() > settleTime
}
