package console

import (
	"cmp"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"signoff/internal/safetext"
)

// windowless reports whether the terminal would print a title or a notification as text.
func windowless() bool {
	term := os.Getenv("TERM")
	return term == "linux" || strings.HasPrefix(term, "vt") && !strings.HasPrefix(term, "vte")
}

// Alternate scroll turns the wheel into arrow keys without capturing the mouse, so text can still be selected.
// That mode and the window's title are saved, and put back as they were.
const (
	saveWindow    = "\x1b[?1007s\x1b[?1007h\x1b[22;2t"
	restoreWindow = "\x1b[?1007r\x1b[23;2t"
	steadyBar     = 6
)

func enterModes() string {
	modes := ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.SetModeBracketedPaste
	if windowless() {
		return modes
	}
	// The two keyboard protocols are how terminals tell Shift+Enter from Enter.
	return modes + saveWindow + ansi.SetModeFocusEvent + ansi.SetCursorStyle(steadyBar) +
		ansi.SetModifyOtherKeys2 + ansi.PushKittyKeyboard(ansi.KittyDisambiguateEscapeCodes)
}

func leaveModes() string {
	modes := ansi.ResetStyle + ansi.ResetModeBracketedPaste + ansi.EraseEntireScreen +
		ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor
	if windowless() {
		return modes
	}
	return ansi.PopKittyKeyboard(1) + ansi.ResetModifyOtherKeys + ansi.SetCursorStyle(0) +
		ansi.ResetModeFocusEvent + restoreWindow + modes
}

// questions ends with the one that every terminal answers. signoff never waits for a reply to draw.
func questions() string {
	if windowless() {
		return ansi.RequestPrimaryDeviceAttributes
	}
	questions := ansi.RequestKittyKeyboard + ansi.RequestBackgroundColor + ansi.RequestForegroundColor
	// Apple's Terminal prints a mode request as text, and over SSH it does not give its name.
	program := os.Getenv("TERM_PROGRAM")
	if program != "Apple_Terminal" && (program != "" || os.Getenv("SSH_TTY") == "") {
		questions += ansi.RequestModeUnicodeCore
	}
	return questions + ansi.RequestPrimaryDeviceAttributes
}

// ColorProfile goes by the environment alone, since detecting more would start tmux as a child process.
func ColorProfile() colorprofile.Profile {
	if os.Getenv("NO_COLOR") != "" || windowless() && os.Getenv("TERM") != "linux" {
		return colorprofile.ASCII
	}
	return max(colorprofile.Env(os.Environ()), colorprofile.ANSI)
}

// ASCIIOnly trusts an unset locale to be UTF-8, as it nearly always is in containers and over SSH.
func ASCIIOnly() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf8"))
	return !strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
}

// noticeSequence is a desktop notification in the dialect of this terminal.
func noticeSequence(text string) string {
	// A semicolon would end a field of the sequence.
	text = strings.ReplaceAll(safetext.Line(text), ";", ",")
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
