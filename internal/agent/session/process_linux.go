package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// bootID makes a start, which counts from the boot, differ from one before it.
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

func readProc(id int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id, name)) // a process that has gone has no files
	return string(text)
}

func readProcess(id int, withWords bool) (info processInfo, runs bool) {
	// These count from the end of the program's name, which may hold anything. See proc_pid_stat(5).
	const state, parent, start = 0, 1, 19
	stat := readProc(id, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= start || fields[state] == "Z" {
		return processInfo{}, false
	}
	info.Process = Process{ID: id, Start: bootID() + "/" + fields[start]}
	info.parent, _ = strconv.Atoi(fields[parent])
	if withWords {
		info.words = strings.Split(readProc(id, "cmdline"), "\x00")
	}
	return info, true
}

// TerminalEnv gives the variables of a program that runs in a terminal, in a folder, if there is just one such.
// Otherwise each is empty.
func TerminalEnv(program, folder string) (getenv func(string) string) {
	var found []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil || strings.TrimSpace(readProc(id, "comm")) != program {
			continue
		}
		workingFolder, _ := os.Readlink(filepath.Join("/proc", entry.Name(), "cwd"))
		input, _ := os.Readlink(filepath.Join("/proc", entry.Name(), "fd/0"))
		if workingFolder == folder && strings.HasPrefix(input, "/dev/pts/") {
			found = append(found, id)
		}
	}
	var variables []string
	if len(found) == 1 {
		variables = strings.Split(readProc(found[0], "environ"), "\x00")
	}
	return func(name string) string {
		at := slices.IndexFunc(variables, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
		if at < 0 {
			return ""
		}
		return variables[at][len(name)+1:]
	}
}
