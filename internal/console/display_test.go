package console

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/stretchr/testify/require"
)

// Only differences are written, so one wrong difference would spoil every frame after it.
func TestTheTerminalEndsUpShowingEachFrame(t *testing.T) {
	const width, height, seam = 40, 8, 18
	t.Setenv("TERM", "xterm-256color")
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"a", "order", "…", "▲", "東京", "  ", "------", "\x1b[1mbold\x1b[m", "\x1b[38;5;246mdim…\x1b[m"}
	pane := func(cells int) string {
		var text string
		for range random.IntN(6) {
			if longer := text + words[random.IntN(len(words))]; ansi.StringWidth(longer) < cells {
				text = longer
			}
		}
		return text + strings.Repeat(" ", cells-1-ansi.StringWidth(text)) + "\x1b[38;5;240m│\x1b[m"
	}
	out, err := os.Create(filepath.Join(t.TempDir(), "terminal"))
	require.NoError(t, err)
	defer out.Close()
	d := newDisplay(out)
	require.NoError(t, d.enter())
	emulator := vt.NewEmulator(width, height)

	left, right, seen := make([]string, height), make([]string, height), 0
	for frame := range 300 {
		lines := make([]string, height)
		for y := range lines {
			if frame == 0 || random.IntN(4) == 0 {
				left[y] = pane(seam)
			}
			if frame == 0 || random.IntN(2) == 0 {
				right[y] = pane(width - seam)
			}
			lines[y] = left[y] + right[y]
		}
		content := strings.Join(lines, "\n")
		_, err := d.draw(Frame{Width: width, Height: height, Content: content, Seam: seam})
		require.NoError(t, err)
		written, err := os.ReadFile(out.Name())
		require.NoError(t, err)
		_, err = emulator.Write(written[seen:])
		require.NoError(t, err)
		seen = len(written)
		require.Equal(t, ansi.Strip(content), emulator.String(), fmt.Sprint("frame ", frame))
	}
}

func TestANotificationMasksASecret(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	require.Contains(t, noticeSequence("1 new on https://ada:hunter2@shop.test"), "1 new on https://ada:•••@shop.test")
}
