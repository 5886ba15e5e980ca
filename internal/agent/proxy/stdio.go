package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// Stdio is the transport over a process's own standard streams.
func Stdio(in io.Reader, out io.Writer) mcp.Transport {
	return &mcp.IOTransport{Reader: Messages(in, func([]byte) bool { return true }), Writer: unclosed{out}}
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// Messages reads the lines of source that keep accepts, in a form that the SDK can answer.
func Messages(source io.Reader, keep func(line []byte) bool) io.ReadCloser {
	lines := bufio.NewScanner(source)
	lines.Buffer(make([]byte, 64<<10), mcp.DefaultMaxLineLength)
	return io.NopCloser(&messages{lines: lines, keep: keep})
}

type messages struct {
	lines   *bufio.Scanner
	keep    func([]byte) bool
	pending bytes.Buffer
}

func (m *messages) Read(p []byte) (int, error) {
	for m.pending.Len() == 0 && m.lines.Scan() {
		if line := bytes.TrimSpace(bytes.TrimPrefix(m.lines.Bytes(), []byte("\ufeff"))); len(line) > 0 && m.keep(line) {
			m.add(line)
		}
	}
	switch err := m.lines.Err(); {
	case err == nil || m.pending.Len() > 0:
		return m.pending.Read(p)
	case errors.Is(err, bufio.ErrTooLong):
		return 0, fmt.Errorf("a message is larger than %d MiB: send less at a time", mcp.DefaultMaxLineLength>>20)
	default:
		return 0, err
	}
}

// add takes apart a batch that holds a notification. The SDK would wait for
// an answer to that too, and so never answer the rest.
func (m *messages) add(line []byte) {
	if line[0] == '[' {
		batch := gjson.ParseBytes(line).Array()
		if slices.ContainsFunc(batch, func(message gjson.Result) bool { return message.Get("id").Type == gjson.Null }) {
			for _, message := range batch {
				m.pending.WriteString(message.Raw + "\n")
			}
			return
		}
	}
	m.pending.Write(line)
	m.pending.WriteByte('\n')
}
