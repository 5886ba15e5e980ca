// Package tmux says which pane a program runs in, and goes to one.
package tmux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"signoff/client"
)

const patience = 3 * time.Second

// PaneOf reads a program's pane from its variables. It is zero outside tmux.
func PaneOf(variables []string) client.Pane {
	values := map[string]string{}
	for _, pair := range variables {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	// TMUX is the server's socket, its process id and a session's number, with commas between them.
	variable := values["TMUX"]
	last := strings.LastIndexByte(variable, ',')
	if last < 0 {
		return client.Pane{}
	}
	machine, _ := os.Hostname() // without it, the server alone tells machines apart
	return client.Pane{Machine: machine, Server: variable[:last], ID: values["TMUX_PANE"]}
}

// GoTo shows a pane of the server that this program runs in. Its error says why not, for a person.
func GoTo(ctx context.Context, pane client.Pane) error {
	own := PaneOf(os.Environ())
	switch {
	case pane == client.Pane{}:
		return errors.New("the agent is in no tmux pane that signoff knows of")
	case own == client.Pane{}:
		return errors.New("the agent is in tmux on " + pane.Machine + ", and this Inbox is not in tmux")
	case pane.Machine != own.Machine:
		return errors.New("the agent is on another machine, " + pane.Machine)
	case pane.Server != own.Server:
		return errors.New("the agent is in another tmux server than this Inbox")
	case !regexp.MustCompile(`^%\d{1,9}$`).MatchString(pane.ID):
		// The id is remote text, and tmux would take other text for further commands.
		return fmt.Errorf("%q is not the id of a tmux pane", pane.ID)
	}
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	cmd := exec.CommandContext(ctx, "tmux", "switch-client", "-t", pane.ID)
	// It gets only what it needs to find its server, since any other variable may hold a token.
	cmd.Env = []string{"TMUX=" + os.Getenv("TMUX"), "TMUX_PANE=" + own.ID}
	cmd.WaitDelay = patience
	if said, err := cmd.CombinedOutput(); err != nil {
		return errors.New("tmux could not go there: " + cmp.Or(strings.TrimSpace(string(said)), err.Error()))
	}
	return nil
}
