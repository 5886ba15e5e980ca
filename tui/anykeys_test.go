package tui

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

// Keys come at random while requests arrive and leave and the window changes size.
func TestAnyKeysLeaveAScreenThatFitsAndThatEscLeaves(t *testing.T) {
	t.Parallel()
	keys := []tea.KeyPressMsg{
		enter, enter, enter, esc, esc, esc, esc, tab, tab, down, {Code: tea.KeyUp}, {Code: tea.KeyPgDown},
		{Code: tea.KeyBackspace}, ctrl('y'), ctrl('y'), ctrl('o'), ctrl('n'), ctrl('p'), ctrl('r'), ctrl('d'),
	}
	for _, letter := range "aaaarrewTxxX*jjkgGlstou[]vinN/fSmE1111234Rd?zzz" {
		keys = append(keys, tea.KeyPressMsg{Code: letter, Text: string(letter)})
	}
	commands := []string{
		"go test ./a", "go test ./b", "rm -rf /srv && sudo reboot", "echo 日本語 " + strings.Repeat("x", 300),
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			withOwnRuntime(t, func(s *testInbox, agent asker) {
				s.takeBack = DefaultTakeBack
				s.restart()
				random := rand.New(rand.NewPCG(seed, 0))
				var asked []*client.Request
				for range 400 {
					s.pace = time.Duration(1+random.IntN(900)) * time.Millisecond
					switch roll := random.IntN(100); {
					case roll < 6 || len(asked) < 3:
						asked = append(asked, agent.run(commands[random.IntN(len(commands))]))
					case roll < 7:
						asked = append(asked, agent.ask(client.NewRequest{Question: "Where?", Choices: []string{"eu", "us"}}))
					case roll < 12:
						_, _ = agent.api.Leave(s.t.Context(), asked[random.IntN(len(asked))].ID, client.Leaving{}) // it may be decided
					case roll < 16:
						s.resize(38+random.IntN(100), 13+random.IntN(30))
					default:
						s.press(keys[random.IntN(len(keys))])
					}
					lines := strings.Split(s.screen(), "\n")
					require.LessOrEqual(t, len(lines), s.terminal.height, s.screen())
					for _, line := range lines {
						require.LessOrEqual(t, ansi.StringWidth(line), s.terminal.width, s.screen())
					}
				}
				// A screen may take one Esc for its search, and one to close.
				for range 2 * len(s.app.stack) {
					s.press(esc)
				}
				require.Empty(t, s.app.stack)
			})
		})
	}
}
