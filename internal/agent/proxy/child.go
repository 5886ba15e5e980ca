package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// Command is a server that starts as a child process on each Connect, without signoff's settings or
// a Kindgi token in its environment. Unlike the SDK's CommandTransport, it survives a stray print.
type Command struct {
	Words []string
	// Stderr also takes whatever the server writes to stdout that is not JSON-RPC.
	Stderr io.Writer
}

// Connect starts the server. Closing the connection stops it, and more gently than ctx would.
func (c Command) Connect(ctx context.Context) (mcp.Connection, error) {
	// Wait would close a StdoutPipe with the server's last answers still in it.
	output, outputEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer outputEnd.Close()
	life, terminate := context.WithCancel(context.WithoutCancel(ctx))
	command := exec.CommandContext(life, c.Words[0], c.Words[1:]...)
	command.Stdout, command.Stderr, command.WaitDelay = outputEnd, c.Stderr, stopPatience
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "SIGNOFF_") || strings.HasPrefix(entry, "KINDGI_API_TOKEN=")
	})
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		terminate()
		return nil, errors.Join(err, output.Close())
	}
	server := &child{WriteCloser: input, output: output, command: command, terminate: terminate}
	server.reading, server.doneReading = context.WithCancel(life)
	return (&mcp.IOTransport{Reader: Messages(server, c.isMessage), Writer: server}).Connect(ctx)
}

func (c Command) isMessage(line []byte) bool {
	first := gjson.ParseBytes(line)
	if first.IsArray() {
		first = first.Get("0")
	}
	if first.Get("jsonrpc").Str == "2.0" && (first.Get("id").Type != gjson.Null || first.Get("method").Exists()) && json.Valid(line) {
		return true
	}
	fmt.Fprintf(c.Stderr, "%s\n", line)
	return false
}

// child is a running server's standard streams.
type child struct {
	io.WriteCloser
	output  *os.File
	command *exec.Cmd
	// reading ends with the server's output, or when it is told to terminate.
	reading                context.Context
	doneReading, terminate context.CancelFunc
}

func (c *child) Read(p []byte) (int, error) {
	n, err := c.output.Read(p)
	if err != nil {
		c.doneReading()
	}
	return n, err
}

// Close stops the server as MCP says: by closing its input, then with SIGTERM, then with SIGKILL.
func (c *child) Close() error {
	defer c.terminate()
	defer time.AfterFunc(stopPatience, c.terminate).Stop()
	err := errors.Join(c.WriteCloser.Close(), c.command.Wait())
	<-c.reading.Done()
	return errors.Join(err, c.output.Close())
}
