package local_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/testenv"
)

// partVariable makes the test binary play another process on a store.
const partVariable = "LOCAL_TEST_PART"

func TestMain(m *testing.M) {
	part, path, isChild := strings.Cut(os.Getenv(partVariable), ":")
	if !isChild {
		_ = flag.Set("rapid.checks", "40")
		testenv.Run(m)
		return
	}
	if err := play(part, path); err != nil {
		log.Fatal(err)
	}
}

// play prints one line once it is ready.
func play(part, path string) error {
	ctx := context.Background()
	if part == "die-before-commit" {
		sqlite.RegisterConnectionHook(dieBeforeCommit)
	}
	runtime, err := local.Open(path, local.Options{})
	if err != nil {
		return err
	}
	switch part {
	case "serve":
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		fmt.Println("http://" + listener.Addr().String())
		return runtime.Serve(ctx, listener, "", nil)
	case "ask":
		api := client.New("http://local", "", client.InProcess(runtime.AgentHandler("bot")))
		request, err := api.Ask(ctx, client.NewRequest{Question: "Q", LeaseMs: 1000})
		fmt.Println(request.ApprovalID)
		for err == nil {
			_, err = api.Follow(ctx, request.ID, request.ApprovalID, client.MaxChangesWait)
		}
		return err
	}
	fmt.Println("opened")
	return runtime.Close()
}

// dieBeforeCommit keeps no pages in memory, so that the unfinished change is in the log when the process dies.
func dieBeforeCommit(conn sqlite.ExecQuerierContext, _ string) error {
	conn.(sqlite.HookRegisterer).RegisterCommitHook(func() int32 {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	})
	_, err := conn.ExecContext(context.Background(), `PRAGMA cache_size = 1; PRAGMA cache_spill = 1`, nil)
	return err
}

type process struct {
	*exec.Cmd
	t      *testing.T
	output *bufio.Reader
}

func startProcess(t *testing.T, part, path string) process {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), partVariable+"="+part+":"+path)
	cmd.Stderr = os.Stderr
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return process{cmd, t, bufio.NewReader(output)}
}

func (p process) line() string {
	line, err := p.output.ReadString('\n')
	require.NoError(p.t, err)
	return strings.TrimSpace(line)
}

func (p process) signal(signal os.Signal) { require.NoError(p.t, p.Process.Signal(signal)) }

func (p process) kill() {
	p.signal(os.Kill)
	require.Error(p.t, p.Wait())
}
