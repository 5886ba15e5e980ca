package session

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

func readProcess(id int, withWords bool) (info processInfo, runs bool) {
	const zombie = 5
	process, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil || id <= 0 || process.Proc.P_stat == zombie {
		return processInfo{}, false
	}
	info.Process = Process{ID: id, Start: fmt.Sprint(process.Proc.P_starttime.Nano())}
	info.parent = int(process.Eproc.Ppid)
	if withWords {
		// After a count come the program's path, its arguments and its variables.
		raw, _ := unix.SysctlRaw("kern.procargs2", id)
		rest := strings.Split(string(raw[min(4, len(raw)):]), "\x00")
		info.words = append([]string{unix.ByteSliceToString(process.Proc.P_comm[:])}, rest...)
	}
	return info, true
}

// TerminalEnv finds no other program's variables on macOS.
func TerminalEnv(_, _ string) []string { return nil }
