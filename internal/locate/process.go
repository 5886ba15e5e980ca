package locate

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// Process is a running program.
type Process struct {
	ID, Parent int
	// Args is empty if it cannot be read.
	Args []string
}

// Host finds the program that started this one, past the `sh -c` with which it may have done so.
func Host() Process {
	process := readProcess(os.Getppid())
	for len(process.Args) > 2 && process.Args[1] == "-c" && strings.HasSuffix(process.Args[0], "sh") {
		process = readProcess(process.Parent)
	}
	return process
}

func readProcess(id int) Process {
	process := Process{ID: id}
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", id)); err == nil {
		_, parent, _ := strings.Cut(string(status), "\nPPid:")
		_, _ = fmt.Sscan(parent, &process.Parent) // it stays 0, which is no process
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id))
		process.Args = strings.FieldsFunc(string(line), func(r rune) bool { return r == 0 })
		return process
	}
	// macOS has no /proc.
	line, _ := exec.Command("/bin/ps", "-ww", "-o", "ppid=,args=", "-p", strconv.Itoa(id)).Output()
	if words := strings.Fields(string(line)); len(words) > 0 {
		process.Parent, _ = strconv.Atoi(words[0])
		process.Args = words[1:]
	}
	return process
}
