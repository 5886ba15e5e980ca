package tui

import (
	"bytes"
	"os"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"signoff/views"
)

// frameGap merges the frames of a burst. A frame after a pause is drawn at once.
const frameGap = 4 * time.Millisecond

// frame is one state of the screen.
type frame struct {
	size    views.Size
	content string
	title   string
	// cursor is nil unless a field has the focus.
	cursor *uv.Position
	widths ansi.Method
}

// display draws with Ultraviolet, as Bubble Tea's own renderer does. That one waits for a 120 Hz tick and
// parses the whole screen for each frame, which together take longer than all else that a key does.
// Drawing has its own goroutine and takes only the latest frame, so a slow link never holds up keys.
type display struct {
	out    *os.File
	frames chan frame

	mu sync.Mutex
	// renderer is nil while the terminal is the shell's.
	renderer *uv.TerminalRenderer
	cells    uv.ScreenBuffer
	pending  bytes.Buffer
	drawn    frame
	lines    []string
}

func newDisplay(out *os.File) *display { return &display{out: out, frames: make(chan frame, 1)} }

// show replaces any frame that still waits. Only the Update goroutine calls it.
func (d *display) show(next frame) {
	select {
	case <-d.frames:
	default:
	}
	d.frames <- next
}

// run draws until done, or until the terminal fails.
func (d *display) run(done <-chan struct{}) error {
	for {
		select {
		case next := <-d.frames:
			if wrote, err := d.draw(next); err != nil {
				return err
			} else if wrote {
				time.Sleep(frameGap)
			}
		case <-done:
			return nil
		}
	}
}

func (d *display) enter() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.renderer, d.drawn = uv.NewTerminalRenderer(&d.pending, os.Environ()), frame{}
	d.renderer.SetColorProfile(colorProfile())
	d.renderer.SetFullscreen(true)
	d.renderer.SetRelativeCursor(false)
	d.renderer.SetScrollOptim(true)
	d.renderer.SetTabStops(-1)
	_, err := d.out.WriteString(enterModes())
	return err
}

func (d *display) leave() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.renderer == nil {
		return
	}
	modes := leaveModes()
	if d.drawn.widths == ansi.GraphemeWidth {
		modes = ansi.ResetModeUnicodeCore + modes
	}
	d.renderer = nil
	_, _ = d.out.WriteString(modes) // a terminal that has gone needs no restoring
}

func (d *display) draw(next frame) (wrote bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.renderer == nil {
		return false, nil
	}
	if next.size != d.drawn.size || next.widths != d.drawn.widths {
		d.reset(next)
	}
	lines := strings.Split(next.content, "\n")
	lines = append(lines, make([]string, max(next.size.Height-len(lines), 0))...)
	for y := range d.lines {
		if lines[y] != d.lines[y] {
			same := sameStart(d.lines[y], lines[y])
			x := next.widths.StringWidth(same)
			uv.NewStyledString(lines[y][len(same):]).Draw(d.cells, uv.Rect(x, y, next.size.Width-x, 1))
			d.lines[y] = lines[y]
		}
	}
	if d.renderer.Render(d.cells.RenderBuffer); next.cursor != nil {
		d.renderer.MoveTo(next.cursor.X, next.cursor.Y)
	}
	if next.title != d.drawn.title {
		d.pending.WriteString(ansi.SetWindowTitle(next.title))
	}
	_ = d.renderer.Flush() // into a buffer
	hadCursor, hasCursor := d.drawn.cursor != nil, next.cursor != nil
	if d.drawn = next; d.pending.Len() == 0 && hadCursor == hasCursor {
		return false, nil
	}

	// The cursor is hidden while it moves about.
	var out bytes.Buffer
	if hadCursor {
		out.WriteString(ansi.HideCursor)
	}
	if _, _ = d.pending.WriteTo(&out); hasCursor {
		out.WriteString(ansi.ShowCursor)
	}
	_, err = out.WriteTo(d.out)
	return true, err
}

// sameStart is what two lines begin with alike, up to a point where no style is in force.
// Beside a changing detail, that is the whole of the list's row.
func sameStart(a, b string) string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return a[:max(strings.LastIndex(a[:same], ansi.ResetStyle), 0)]
}

// reset starts from a blank screen.
func (d *display) reset(next frame) {
	if next.widths == ansi.GraphemeWidth {
		d.pending.WriteString(ansi.SetModeUnicodeCore)
	}
	d.cells, d.lines = uv.NewScreenBuffer(next.size.Width, next.size.Height), make([]string, next.size.Height)
	d.cells.Method = next.widths
	d.renderer.SetWidthMethod(next.widths)
	d.renderer.Resize(next.size.Width, next.size.Height)
	d.renderer.Erase()
}
