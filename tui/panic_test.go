package tui

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/e2e/ptytest"
	"signoff/internal/local/demo"
)

// panicVariable makes the test binary run an Inbox that panics on requests whose path has this ending.
const panicVariable = "SIGNOFF_TEST_PANIC"

func theFaultyFunction() { panic("a planted fault") }

// faultyTransport panics on the goroutine that makes a request.
type faultyTransport struct{ http.RoundTripper }

func (f faultyTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.HasSuffix(r.URL.Path, os.Getenv(panicVariable)) {
		theFaultyFunction()
	}
	return f.RoundTripper.RoundTrip(r)
}

func runAndPanic() {
	handler, _, err := demo.Start(context.Background())
	if err == nil {
		d := deployment.New(deployment.Config{
			API:  client.New("http://demo.invalid", "", faultyTransport{client.InProcess(handler)}),
			Name: "demo", Title: "demo", StateDir: os.Getenv("HOME"), Poll: time.Minute,
			Link: func(string) string {
				theFaultyFunction()
				return ""
			},
		})
		_, err = Run(context.Background(), Options{Deployments: []*deployment.Deployment{d}, Limit: 50}, os.Stdin, os.Stdout)
	}
	fmt.Println("no panic came", err)
	os.Exit(0)
}

func TestAPanicAnywhereRestoresTheTerminalAndKeepsItsTrace(t *testing.T) {
	for name, scenario := range map[string]struct{ path, keys string }{
		"while a key is handled":   {"/nothing", "y"},
		"in a poll":                {"/approvals", ""},
		"in a read beside another": {"/reviewers", ""},
		"in a screen's command":    {"/standing", "4"},
		"while a decision is sent": {"/complete", "a"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			self, err := os.Executable()
			require.NoError(t, err)
			cmd := exec.Command("sh", "-c", `"$0"; echo "exit $?"; stty -a`, self)
			cmd.Env = []string{
				panicVariable + "=" + scenario.path, "HOME=" + t.TempDir(), "TERM=xterm-256color", "PATH=" + os.Getenv("PATH"),
			}
			term := ptytest.Start(t, cmd, ptytest.Options{Width: 120, Height: 40})
			if scenario.keys != "" {
				term.Sees("(senior)", "waiting,").Press(scenario.keys)
			}
			if scenario.keys == "a" {
				term.Enter()
			}
			term.ExitCode()
			assert.True(t, term.Restored())
			_, afterwards, _ := strings.Cut(term.Output(), "\x1b[?1049l")
			for _, text := range []string{"a planted fault", "theFaultyFunction", "exit 2", " icanon", " echo "} {
				assert.Contains(t, afterwards, text)
			}
		})
	}
}
