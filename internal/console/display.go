package console

import (
	"bytes"
	"context"
	"os"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const (
	// frameGap merges the frames of a burst. A frame after a pause is drawn at once.
	frameGap = 4 * time.Millisecond
	// waitingSequences is far more notifications and copies than a terminal that takes output ever has waiting.
	waitingSequences = 16
)

// Position is a cell on the screen.
type Position = uv.Position

// Frame is one state of the screen.
type Frame struct {
	Width, Height int
	Content       string
	Title         string
	// Cursor is nil unless a field has the focus.
	Cursor *Position
	Widths ansi.Method
	// Seam is the column at which a second pane starts, or 0.
	Seam int
}

// display draws with Ultraviolet, as Bubble Tea's own renderer does. That one waits for a 120 Hz tick and
// parses the whole screen for each frame, which together take longer than all else that a key does.
// Drawing has its own goroutine and takes only the latest frame, so a slow link never holds up keys.
type display struct {
	out       *os.File
	frames    chan Frame
	sequences chan string

	mu sync.Mutex
	// renderer is nil while the terminal is the shell's.
	renderer *uv.TerminalRenderer
	cells    uv.ScreenBuffer
	pending  bytes.Buffer
	drawn    Frame
	lines    []string
}

func newDisplay(out *os.File) *display {
	return &display{out: out, frames: make(chan Frame, 1), sequences: make(chan string, waitingSequences)}
}

// Show replaces any frame that still waits. Only one goroutine may call it.
func (d *display) Show(next Frame) {
	select {
	case <-d.frames:
	default:
	}
	d.frames <- next
}

// Notify rings the bell, and sends a desktop notification where the terminal has them.
func (d *display) Notify(text string) { d.send(noticeSequence(text) + "\a") }

// Copy asks the terminal to put text on its clipboard.
func (d *display) Copy(text string) { d.send(ansi.SetSystemClipboard(text)) }

func (d *display) send(sequence string) {
	select {
	case d.sequences <- sequence:
	default:
	}
}

// Run writes to the terminal until ctx ends, or until the terminal fails.
func (d *display) Run(ctx context.Context) error {
	for {
		var err error
		select {
		case next := <-d.frames:
			var wrote bool
			wrote, err = d.draw(next)
			if wrote {
				time.Sleep(frameGap)
			}
		case sequence := <-d.sequences:
			_, err = d.out.WriteString(sequence)
		case <-ctx.Done():
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (d *display) enter() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.drawn = Frame{}
	d.renderer = uv.NewTerminalRenderer(&d.pending, os.Environ())
	d.renderer.SetColorProfile(ColorProfile())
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
	if d.drawn.Widths == ansi.GraphemeWidth {
		modes = ansi.ResetModeUnicodeCore + modes
	}
	d.renderer = nil
	_, _ = d.out.WriteString(modes) // a terminal that has gone needs no restoring
}

func (d *display) draw(next Frame) (wrote bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.renderer == nil {
		return false, nil
	}
	d.render(next)
	hadCursor, hasCursor := d.drawn.Cursor != nil, next.Cursor != nil
	d.drawn = next
	if d.pending.Len() == 0 && hadCursor == hasCursor {
		return false, nil
	}

	// A terminal with synchronized output shows the frame all at once. Others ignore the two sequences.
	var out bytes.Buffer
	if !windowless() {
		out.WriteString(ansi.SetModeSynchronizedOutput)
	}
	if hadCursor {
		out.WriteString(ansi.HideCursor)
	}
	_, _ = d.pending.WriteTo(&out) // into a buffer
	if hasCursor {
		out.WriteString(ansi.ShowCursor)
	}
	if !windowless() {
		out.WriteString(ansi.ResetModeSynchronizedOutput)
	}
	_, err = out.WriteTo(d.out)
	return true, err
}

// render puts what differs from the drawn frame in pending.
func (d *display) render(next Frame) {
	if next.Width != d.drawn.Width || next.Height != d.drawn.Height || next.Widths != d.drawn.Widths {
		d.reset(next)
	}
	lines := strings.Split(next.Content, "\n")
	lines = append(lines, make([]string, max(next.Height-len(lines), 0))...)
	// The renderer rewrites all between a line's first change and its last. Going pane by pane spares it that.
	if next.Seam > 0 && d.drawn.Seam == next.Seam {
		d.renderUpTo(next.Seam, lines, next.Widths)
	}
	d.renderUpTo(next.Width, lines, next.Widths)
	copy(d.lines, lines)
	if next.Cursor != nil {
		d.renderer.MoveTo(next.Cursor.X, next.Cursor.Y)
	}
	if next.Title != d.drawn.Title && !windowless() {
		d.pending.WriteString(ansi.SetWindowTitle(next.Title))
	}
	_ = d.renderer.Flush() // into a buffer
}

func (d *display) renderUpTo(right int, lines []string, widths ansi.Method) {
	for y, before := range d.lines {
		if lines[y] == before {
			continue
		}
		same := sameStart(before, lines[y])
		x := widths.StringWidth(same)
		if x < right {
			uv.NewStyledString(lines[y][len(same):]).Draw(d.cells, uv.Rect(x, y, right-x, 1))
		}
	}
	d.renderer.Render(d.cells.RenderBuffer)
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
func (d *display) reset(next Frame) {
	if next.Widths == ansi.GraphemeWidth {
		d.pending.WriteString(ansi.SetModeUnicodeCore)
	}
	d.cells = uv.NewScreenBuffer(next.Width, next.Height)
	d.cells.Method = next.Widths
	d.lines = make([]string, next.Height)
	d.renderer.SetWidthMethod(next.Widths)
	d.renderer.Resize(next.Width, next.Height)
	d.renderer.Erase()
}
