package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"
)

var errClientLeft = errors.New("the MCP client left")

// readClient passes on the client's lines until its input ends.
func (p *proxy) readClient(in io.Reader) {
	lines := newLineReader(in)
	for p.session.Err() == nil {
		line, err := readLine(lines)
		if err != nil && !errors.Is(err, errTooLong) {
			p.end(errClientLeft)
			return
		}
		var value gjson.Result
		if err == nil {
			value, err = compact(line)
		}
		p.locked(func() {
			switch {
			case p.session.Err() != nil:
			case err != nil:
				p.refuseLine("", codeParseError, err)
			default:
				p.takeLine(value)
			}
		})
		p.toServer.waitForRoom(p.session)
		p.toClient.waitForRoom(p.session)
	}
}

// takeLine gates each message of a batch by itself.
func (p *proxy) takeLine(line gjson.Result) {
	values := []gjson.Result{line}
	if line.IsArray() && line.Raw != "[]" {
		values = line.Array()
	}
	var messages []message
	for _, value := range values {
		m, err := decode(value)
		if err != nil {
			p.refuseLine(m.id, codeInvalidRequest, err)
			continue
		}
		messages = append(messages, m)
	}
	if line.IsArray() && !slices.ContainsFunc(messages, func(m message) bool { return !m.isRequest() }) {
		answers := &answerBatch{responses: map[identifier][]byte{}}
		for _, m := range messages {
			if p.answerBatches[m.id] == nil {
				p.answerBatches[m.id] = answers
				answers.order = append(answers.order, m.id)
				answers.missing++
			}
		}
	}
	for _, m := range messages {
		p.fromClient(m)
	}
}

func (p *proxy) refuseLine(id identifier, code int, cause error) {
	p.gate.Log(fmt.Sprintf("A line from the MCP client was refused (%v). In a shell, use signoff ask.", cause))
	id = cmp.Or(id, "null")
	p.writeClient(errorResponse(id, code, "signoff could not read the message: "+cause.Error()).encode())
}

// answerBatch gathers the responses to a JSON-RPC batch, which go back as one array.
type answerBatch struct {
	order     []identifier
	responses map[identifier][]byte
	missing   int
}

// tell sends the client a message.
func (p *proxy) tell(m message) {
	// A request that the client has cancelled ends without a response.
	if m.isResponse() && m.result == "" && m.failure == "" {
		return
	}
	if batch := p.answerBatches[m.id]; batch != nil && m.isResponse() {
		batch.responses[m.id] = m.encode()
		p.leaveBatch(m.id)
		return
	}
	p.writeClient(m.encode())
}

// leaveBatch stops a batch from waiting for a request that has been answered or cancelled.
func (p *proxy) leaveBatch(id identifier) {
	batch := p.answerBatches[id]
	if batch == nil {
		return
	}
	delete(p.answerBatches, id)
	batch.missing--
	if batch.missing > 0 || len(batch.responses) == 0 {
		return
	}
	var responses [][]byte
	for _, id := range batch.order {
		if response, answered := batch.responses[id]; answered {
			responses = append(responses, response)
		}
	}
	p.writeClient(slices.Concat([]byte("["), bytes.Join(responses, []byte(",")), []byte("]")))
}

func (p *proxy) writeClient(line []byte) {
	p.toClient.Add(func() {
		if _, err := p.out.Write(append(line, '\n')); err != nil {
			p.end(errClientLeft)
		}
	})
}
