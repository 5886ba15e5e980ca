package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var errTooLong = fmt.Errorf("a message is larger than %d MiB: send less at a time", mcp.DefaultMaxLineLength>>20)

func newLineReader(source io.Reader) *bufio.Reader { return bufio.NewReaderSize(source, 64<<10) }

// readLine gives the next line that is not blank. It skips one that is too long, and gives errTooLong in its place.
func readLine(source *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		piece, err := source.ReadSlice('\n')
		if len(line) <= mcp.DefaultMaxLineLength {
			line = append(line, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > mcp.DefaultMaxLineLength {
			return nil, errTooLong
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if len(line) > 0 {
			return line, nil
		}
		if err != nil {
			return nil, err
		}
	}
}
