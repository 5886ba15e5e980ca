package session

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// bootID makes a start, which counts from the boot, differ from one before it.
var bootID = sync.OnceValue(func() string { return readText("/proc/sys/kernel/random/boot_id") })

func readText(path string) string {
	text, _ := os.ReadFile(path) // a process that has gone has no files
	return strings.TrimSpace(string(text))
}

func readProcess(id int, withWords bool) (info processInfo, runs bool) {
	// These count from the end of the program's name, which may hold anything. See proc_pid_stat(5).
	const state, parent, start = 0, 1, 19
	stat := readText(fmt.Sprintf("/proc/%d/stat", id))
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= start || fields[state] == "Z" {
		return processInfo{}, false
	}
	info.Process = Process{ID: id, Start: bootID() + "/" + fields[start]}
	info.parent, _ = strconv.Atoi(fields[parent])
	if withWords {
		info.words = strings.Split(readText(fmt.Sprintf("/proc/%d/cmdline", id)), "\x00")
	}
	return info, true
}

// TerminalEnv gives the variables of a program that runs in a terminal, in a folder, if there is just one such.
func TerminalEnv(program, folder string) []string {
	var found []string
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		workingFolder, _ := os.Readlink(process + "/cwd")
		input, _ := os.Readlink(process + "/fd/0")
		if workingFolder == folder && strings.HasPrefix(input, "/dev/pts/") && readText(process+"/comm") == program {
			found = append(found, process)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return strings.Split(readText(found[0]+"/environ"), "\x00")
}
