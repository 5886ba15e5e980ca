package shell

import (
	"path"
	"strings"
)

// scratchFolders is where any program may leave files, on Linux and on macOS.
const scratchFolders = "/tmp /var/tmp /dev/shm $TMPDIR /private/tmp /private/var/tmp /var/folders/*/*/T " +
	"/private/var/folders/*/*/T"

// ScratchFolderOf gives the scratch folder that a path is or starts with, or "". It goes by the text alone.
func ScratchFolderOf(file string) string {
	for pattern := range strings.FieldsSeq(scratchFolders) {
		depth := strings.Count(pattern, "/") + 1
		parts := strings.SplitN(file, "/", depth+1)
		start := strings.Join(parts[:min(depth, len(parts))], "/")
		matches, _ := path.Match(pattern, start) // the patterns are well formed
		if matches && !strings.Contains(start, "..") {
			return start
		}
	}
	return ""
}
