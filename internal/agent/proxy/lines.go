package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const maxMessageBytes = 16 << 20

var errTooLong = fmt.Errorf("a message is larger than %d MiB: send less at a time", maxMessageBytes>>20)

func newLineReader(source io.Reader) *bufio.Reader { return bufio.NewReaderSize(source, 64<<10) }

// readLine gives the next line that is not blank.
func readLine(source *bufio.Reader) ([]byte, error) {
	for {
		line, err := readAnyLine(source)
		if line = bytes.TrimSpace(line); len(line) > 0 {
			return line, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// readAnyLine gives the next line without its ending, and an error too if it has none.
// It skips one that is too long, and gives errTooLong in its place.
func readAnyLine(source *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		piece, err := source.ReadSlice('\n')
		if len(line) <= maxMessageBytes {
			line = append(line, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > maxMessageBytes {
			return nil, errTooLong
		}
		return bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), "\r\n"), err
	}
}
