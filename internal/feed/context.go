package feed

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/crash"
	"signoff/internal/inbox"
	"signoff/internal/jsonvalue"
)

// keptMessages is how much of a conversation's end is shown.
const keptMessages = 50

var (
	errLongConversation = errors.New("it is longer than signoff reads")
	errAbsent           = errors.New("absent")
)

func contextKey(e *inbox.Entry) string {
	if e.Held() {
		return e.ID + " " + string(e.Status)
	}
	return e.ID + " " + string(e.Status) + " with its body"
}

// CachedContext makes no request. It gives nil if Context has to be called.
func (f *Feed) CachedContext(e *inbox.Entry) *inbox.Context {
	found, _ := f.contexts.get(contextKey(e))
	return found
}

// ForgetContext makes the next Context read afresh.
func (f *Feed) ForgetContext() { f.contexts.clear() }

// contextRead is one reading of what surrounds an approval. Each part fills in its own fields of found.
type contextRead struct {
	*Feed
	entry *inbox.Entry
	found *inbox.Context
}

// contextPart is one request, or one walk. Its name starts the note that says why it is missing.
type contextPart struct {
	name   string
	wanted bool
	read   func(context.Context) error
}

// Context reads what surrounds an approval, all parts at once. A part that fails becomes a note.
func (f *Feed) Context(ctx context.Context, e *inbox.Entry, viewer inbox.Viewer, names inbox.Names) *inbox.Context {
	r := contextRead{Feed: f, entry: e, found: &inbox.Context{}}
	hasRun := e.Provenance.RunID != ""
	requester, byPerson := strings.CutPrefix(e.RequestedBy, "user:")
	parts := []contextPart{
		{"The whole approval", !e.Held(), r.body},
		{"The tool's description", e.IsCall(), r.tool},
		{"The conversation", e.ConversationID != "", r.conversation},
		{"The run", hasRun, r.run},
		{"The waiting message", e.Kind.HoldsMessage && hasRun, r.waitingMessage},
		{"The promotion's record", e.Kind.HasRecord && e.Agent != "", r.promotion},
		{"The requester's name", byPerson && viewer.TenantAdmin && names.Of(requester) == "", r.requester},
	}
	failures := make([]error, len(parts))
	var reading sync.WaitGroup
	for i, part := range parts {
		switch {
		case !part.wanted:
		case time.Now().Before(f.ContextAllowedAt()):
			failures[i] = errYielding
		default:
			reading.Go(func() {
				defer crash.Guard()
				failures[i] = part.read(ctx)
			})
		}
	}
	reading.Wait()

	worthKeeping := true
	for i, err := range failures {
		if err != nil {
			why, lasting := whyUnread(err)
			r.found.Notes = append(r.found.Notes, parts[i].name+" "+why+".")
			worthKeeping = worthKeeping && lasting
		}
	}
	if worthKeeping {
		f.contexts.put(contextKey(e), r.found, bytesIn(r.found))
	}
	return r.found
}

func bytesIn(c *inbox.Context) int {
	size := len(c.Waiting.Text)
	if c.Whole != nil {
		size += c.Whole.Size
	}
	if c.Result != nil {
		size += len(c.Result.Content)
	}
	for _, message := range c.Messages {
		size += len(message.Text)
	}
	return size
}

func whyUnread(err error) (why string, lasting bool) {
	status := client.AsError(err).Status
	switch {
	case status == http.StatusForbidden:
		return "is not yours to read", true
	case status == http.StatusNotFound, status == http.StatusGone, errors.Is(err, errAbsent):
		return "was not found", true
	case errors.Is(err, errLongConversation), errors.Is(err, client.ErrTooLarge):
		return "is not shown: " + err.Error(), true
	}
	return "could not be read: " + err.Error(), false
}

func (r contextRead) body(ctx context.Context) (err error) {
	r.found.Whole, err = r.Whole(ctx, r.entry)
	return err
}

func (r contextRead) run(ctx context.Context) (err error) {
	r.found.Run, err = r.api.Run(ctx, r.entry.Provenance.RunID)
	return err
}

func (r contextRead) requester(ctx context.Context) error {
	person, err := r.api.Person(ctx, strings.TrimPrefix(r.entry.RequestedBy, "user:"))
	if err != nil {
		return err
	}
	r.found.Requester = inbox.PersonName(*person)
	return nil
}

func (r contextRead) tool(ctx context.Context) error {
	key := r.entry.Tool + "\x00" + r.entry.ToolVersion
	if tool, cached := r.tools.get(key); cached {
		r.found.Tool = tool
		return nil
	}
	tool, err := r.api.Tool(ctx, r.entry.Tool, r.entry.ToolVersion)
	if err != nil {
		return err
	}
	r.tools.put(key, tool, len(tool.Description)+len(tool.Input)+len(tool.Output))
	r.found.Tool = tool
	return nil
}

func (r contextRead) waitingMessage(ctx context.Context) error {
	input, err := r.api.RunInput(ctx, r.entry.Provenance.RunID)
	if err != nil {
		return err
	}
	if input == nil {
		return errAbsent
	}
	r.found.Waiting = jsonvalue.ParseBytes(input)
	return nil
}

func (r contextRead) promotion(ctx context.Context) error {
	promotions, err := r.api.Promotions(ctx, r.entry.Agent, r.entry.SubjectKind)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(promotions.Items, func(p client.Promotion) bool {
		return p.ApprovalID != "" && (p.ApprovalID == r.entry.ID || p.ApprovalID == r.entry.EscalatedFrom)
	})
	if at < 0 {
		return errAbsent
	}
	r.found.Promotion = &promotions.Items[at]
	return nil
}

// conversation keeps nothing of one whose end is out of reach: its middle would pass for its end.
func (r contextRead) conversation(ctx context.Context) error {
	e := r.entry
	all, err := r.api.Conversation(ctx, e.ConversationID)
	if err != nil {
		return err
	}
	messages := all.Items
	// A closed approval's conversation has gone on since.
	after := slices.IndexFunc(messages, func(m client.Message) bool {
		return e.Status.Closed() && !m.CreatedAt.Before(e.ClosedAt())
	})
	switch {
	case after >= 0:
		r.found.Result = client.ResultOf(messages, e.CallID, e.CreatedAt)
		messages = messages[:after]
	case all.Cut:
		return errLongConversation
	}
	r.found.Earlier = max(len(messages)-keptMessages, 0)
	for _, message := range messages[r.found.Earlier:] {
		r.found.Messages = append(r.found.Messages, readMessage(message))
	}
	return nil
}

func readMessage(wire client.Message) inbox.Message {
	content := jsonvalue.ParseBytes(wire.Content)
	message := inbox.Message{Role: wire.Role, Text: content.Text}
	message.Prose = content.Type == jsonvalue.String && wire.Role != "tool"
	text, calls := content.Get("text"), content.Get("toolCalls")
	if wire.Role == "agent" && (text.Type == jsonvalue.String || calls.Type == jsonvalue.Array) {
		message.Text, message.Prose = text.Text, true
		for call := range calls.Items() {
			message.Calls = append(message.Calls, call.Get("name").Text)
		}
	}
	return message
}
