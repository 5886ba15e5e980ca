package tui

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

// Alternate scroll turns the wheel into arrow keys without capturing the mouse, so text can still be selected.
// That mode and the window's title are saved, and put back as they were.
const (
	enterModes = "\x1b[?1007s\x1b[?1007h\x1b[22;2t"
	leaveModes = "\x1b[?1007r\x1b[23;2t"
)

// windowless reports whether the terminal would print a title or a notification as text.
func windowless() bool {
	term := os.Getenv("TERM")
	return term == "linux" || strings.HasPrefix(term, "vt") && !strings.HasPrefix(term, "vte")
}

func setModes(out io.Writer, modes string) {
	if !windowless() {
		_, _ = io.WriteString(out, modes) // a terminal that fails here fails the program too
	}
}

func colorProfile() colorprofile.Profile {
	if os.Getenv("NO_COLOR") != "" || windowless() && os.Getenv("TERM") != "linux" {
		return colorprofile.ASCII
	}
	return max(colorprofile.Env(os.Environ()), colorprofile.ANSI)
}

// asciiOnly trusts an unset locale to be UTF-8, as it nearly always is in containers and over SSH.
func asciiOnly() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf8"))
	return !strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
}

// noticeSequence is a desktop notification in the dialect of this terminal.
func noticeSequence(text string) string {
	sequence := ansi.Notify("signoff: " + text)
	if strings.HasPrefix(os.Getenv("TERM"), "rxvt") || os.Getenv("VTE_VERSION") != "" {
		sequence = ansi.URxvtExt("notify", "signoff", text)
	}
	switch {
	case windowless():
		return ""
	case os.Getenv("TMUX") != "":
		return ansi.TmuxPassthrough(sequence)
	}
	return sequence
}

// underJobControl reports whether a shell could resume the process. Without one, as under
// `ssh -t host signoff`, the kernel drops the stop signal and Bubble Tea would wait for ever.
func underJobControl() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != unix.Getpgrp()
}
