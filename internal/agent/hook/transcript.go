package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

const (
	// tailBytes is how much of the end of a transcript is read. Most of it is the host's own bookkeeping.
	tailBytes = 4 << 20
	// maxPartBytes bounds one text, or the arguments of one call.
	maxPartBytes = 32 << 10
	// maxRequestBytes is what a call and its conversation may take together, within the runtime's 2 MiB.
	maxRequestBytes = 1536 << 10
	tokenMark       = "[the agent's token]"
)

// The roles of a conversation, as Kindgi names them.
const (
	roleUser  = "user"
	roleAgent = "agent"
	roleTool  = "tool"
)

// row is one line of a transcript.
type row = gjson.Result

// transcript is the end of a host's record of its conversation.
type transcript struct {
	// size is that of the file when it was read.
	size int64
	// whole is true if the file was read from its start.
	whole bool
	turns []turn
	calls map[string]toolCall
	// settled has the ids of the calls that have started, or have a result.
	settled map[string]bool
	// endings says more about those, for Claude Code.
	endings map[string]ending
	// endedTurns has the ids of Codex's turns that are over.
	endedTurns map[string]bool
	// cancelledAt is when Gemini CLI's latest turn to be interrupted was so.
	cancelledAt time.Time
	// endsInError is true if Gemini CLI has written only notices since a request to its model failed.
	endsInError bool
	// rows has the ids of the rows seen, for a host that writes a row again when it changes.
	rows map[string]bool
}

// ending is when a call stopped waiting for permission, and how it was answered.
type ending struct {
	at time.Time
	// because is one of the client's reasons for leaving a request, or "" if the transcript does not say.
	because string
}

// turn is something said, a call, or the result of a call.
type turn struct {
	role string
	at   time.Time
	text string
	// callID is set on a call, whose role is roleAgent, and on its result.
	callID string
	failed bool
}

// toolCall is a call in the shape of Kindgi's messages.
type toolCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	// workdir is where Codex starts a shell line, if not in the session's folder.
	workdir string
}

// readTranscript gives an empty transcript for a file that is missing or in an unknown format.
func readTranscript(host *Host, path, token string, most int64) *transcript {
	t := &transcript{
		calls: map[string]toolCall{}, settled: map[string]bool{}, endings: map[string]ending{},
		endedTurns: map[string]bool{}, rows: map[string]bool{},
	}
	text, size, err := readTail(path, most)
	if err != nil {
		return t
	}
	t.size = size
	t.whole = size <= most
	if token != "" {
		text = strings.ReplaceAll(text, token, tokenMark)
	}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		// The first line may be cut, and the last may still be on its way.
		if gjson.Valid(line) {
			host.readRow(t, gjson.Parse(line))
		}
	}
	return t
}

func readTail(path string, most int64) (text string, size int64, err error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	length := min(info.Size(), most)
	tail, err := io.ReadAll(io.NewSectionReader(file, info.Size()-length, length))
	return strings.ToValidUTF8(string(tail), "\ufffd"), info.Size(), err
}

func (t *transcript) addText(r row, role, text string) {
	if strings.TrimSpace(text) != "" {
		t.turns = append(t.turns, turn{role: role, at: timeOf(r), text: text})
	}
}

// addCall ignores a call that it has seen, since a host may write one again each time its state changes.
func (t *transcript) addCall(r row, id, tool, arguments string) {
	if _, seen := t.calls[id]; seen || id == "" || !gjson.Valid(arguments) {
		return
	}
	t.calls[id] = toolCall{ID: id, Name: tool, Arguments: json.RawMessage(arguments)}
	t.turns = append(t.turns, turn{role: roleAgent, at: timeOf(r), callID: id})
}

func (t *transcript) addResult(r row, id, text string, failed bool) {
	if id != "" {
		t.settled[id] = true
		t.turns = append(t.turns, turn{role: roleTool, at: timeOf(r), text: text, callID: id, failed: failed})
	}
}

// addEnding keeps the first that it is told of: a call that has started was allowed, whatever its result.
func (t *transcript) addEnding(r row, id, because string) {
	if !t.settled[id] && id != "" {
		t.settled[id] = true
		t.endings[id] = ending{at: timeOf(r), because: because}
	}
}

func timeOf(r row) time.Time { return r.Get("timestamp").Time().UTC() }

// conversation is as much of the end as fits beside the held arguments, or nil if there is none.
// It leaves out the calls that are still open: the held call would pass for a repeat of itself.
func (t *transcript) conversation(held string) *client.Transcript {
	conversation := &client.Transcript{Whole: t.whole}
	room := min(client.MaxTranscriptBytes, maxRequestBytes-len(held))
	mask, withheld := newMasker(held), t.withheld()
	// After a long run the task lies further back than the end reaches, so its room is kept for it.
	task, taskAt := t.task(mask)
	room -= len(task.Content)
	if room < 0 {
		return nil
	}
	var notSent []string
	for at, turn := range slices.Backward(t.turns) {
		// Nobody can tell what a result shows, if its call is before the part that was read.
		_, isKnown := t.calls[turn.callID]
		if turn.callID != "" && (!t.settled[turn.callID] || !isKnown && !t.whole) {
			continue
		}
		if turn.role == roleTool && withheld[turn.callID] {
			notSent = append(notSent, turn.text)
			turn.text = credentialsMark
		}
		message, cut := t.message(turn, mask)
		most := client.MaxTranscriptMessages
		if at != taskAt {
			room -= len(message.Content)
		}
		lacksTask := at > taskAt && taskAt >= 0
		if lacksTask {
			most--
		}
		if room < 0 || len(conversation.Messages) == most {
			conversation.Whole = false
			if lacksTask {
				conversation.Messages = append(conversation.Messages, task)
			}
			break
		}
		conversation.Whole = conversation.Whole && !cut
		conversation.Messages = append(conversation.Messages, message)
	}
	if len(conversation.Messages) == 0 {
		return nil
	}
	// What the call took from a result that is not sent would pass for something that the agent made up.
	if notSent != nil && inspect.MayDrawOn(jsonvalue.Parse(held), strings.Join(notSent, "\n")) {
		conversation.Whole = false
	}
	slices.Reverse(conversation.Messages)
	return conversation
}

// task is the last message in which the user says what they want, and its turn. That is -1 if there is none.
func (t *transcript) task(mask masker) (client.Message, int) {
	for at, turn := range slices.Backward(t.turns) {
		if turn.role != roleUser {
			continue
		}
		if message, _ := t.message(turn, mask); inspect.StatesTask(message) {
			return message, at
		}
	}
	return client.Message{}, -1
}

func (t *transcript) message(turn turn, mask masker) (message client.Message, cut bool) {
	message = client.Message{Role: turn.role, CreatedAt: turn.at}
	// A secret is masked first, since it could not be told once it is cut.
	masked := mask.output(turn.text)
	text := shorten(masked)
	cut = text != masked
	call := t.calls[turn.callID]
	var content any = text
	switch {
	case turn.role == roleTool:
		message.ToolCall = client.ToolCallRef{ToolID: call.Name, InvocationID: turn.callID}
		if turn.failed {
			content = map[string]string{"error": cmp.Or(text, "failed")}
		}
	case turn.callID != "":
		size := len(call.Arguments)
		call.Arguments = mask.arguments(call.Arguments)
		cut = call.Arguments == nil
		if cut {
			call.Arguments = fmt.Appendf(nil, `{"leftOut":"%d bytes"}`, size)
		}
		content = map[string]any{"text": "", "toolCalls": []toolCall{call}}
	}
	message.Content, _ = jsonvalue.Encode(content) // the arguments were checked as they were read
	return message, cut
}

// shorten keeps both ends of a long text, since an error or a summary tends to come last.
func shorten(text string) string {
	if len(text) <= maxPartBytes {
		return text
	}
	const half = maxPartBytes / 2
	mark := fmt.Sprintf("\n[%d bytes left out]\n", len(text)-maxPartBytes)
	return strings.ToValidUTF8(text[:half]+mark+text[len(text)-half:], "")
}
