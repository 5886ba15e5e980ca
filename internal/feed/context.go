package feed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/internal/jsonvalue"
)

const (
	// The API lists a conversation only from its start, so its end costs a request for each hundred messages.
	conversationPages = 10
	keptMessages      = 50
)

var errLongConversation = fmt.Errorf("it is longer than the %d messages that signoff reads", conversationPages*client.PageSize)

func contextKey(e *inbox.Entry) string { return e.ID + " " + string(e.Status) }

// CachedContext makes no request. It gives nil if Context has to be called.
func (f *Feed) CachedContext(e *inbox.Entry) *inbox.Context {
	found, _ := f.contexts.get(contextKey(e))
	return found
}

// ForgetContext makes the next Context read afresh.
func (f *Feed) ForgetContext() { f.contexts.clear() }

// Context reads what surrounds an approval, all parts at once. A part that fails becomes a note.
func (f *Feed) Context(ctx context.Context, e *inbox.Entry, viewer inbox.Viewer, names inbox.Names) *inbox.Context {
	found := &inbox.Context{}
	runID := e.Provenance.RunID
	requester, byPerson := strings.CutPrefix(e.RequestedBy, "user:")
	parts := []struct {
		name   string
		wanted bool
		read   func() error
	}{
		{"The tool's description", e.IsCall(), func() (err error) { found.Tool, err = f.tool(ctx, e); return err }},
		{"The conversation", e.ConversationID != "", func() error { return f.conversation(ctx, e, found) }},
		{"The run", runID != "", func() (err error) { found.Run, err = f.api.Run(ctx, runID); return err }},
		{"The waiting message", e.Kind.HoldsMessage && runID != "", func() error { return f.waitingMessage(ctx, runID, found) }},
		{"The promotion's record", e.Kind.HasRecord && e.Agent != "", func() error { return f.promotion(ctx, e, found) }},
		{"The requester's name", byPerson && viewer.TenantAdmin && names.Of(requester) == "", func() error {
			person, err := f.api.Person(ctx, requester)
			if err == nil {
				found.Requester = inbox.PersonName(*person)
			}
			return err
		}},
	}
	failures := make([]error, len(parts))
	var reading sync.WaitGroup
	for i, part := range parts {
		if part.wanted && time.Now().Before(f.ContextAllowedAt()) {
			failures[i] = errYielding
		} else if part.wanted {
			reading.Go(func() { failures[i] = part.read() })
		}
	}
	reading.Wait()

	worthKeeping := true
	for i, err := range failures {
		if err != nil {
			why, lasting := whyUnread(err)
			found.Notes = append(found.Notes, parts[i].name+" "+why+".")
			worthKeeping = worthKeeping && lasting
		}
	}
	if worthKeeping {
		size := len(found.Waiting.Text)
		for _, message := range found.Messages {
			size += len(message.Text)
		}
		f.contexts.put(contextKey(e), found, size)
	}
	return found
}

var errAbsent = errors.New("absent")

func whyUnread(err error) (why string, lasting bool) {
	switch status := client.AsError(err).Status; {
	case status == http.StatusForbidden:
		return "is not yours to read", true
	case status == http.StatusNotFound, status == http.StatusGone, errors.Is(err, errAbsent):
		return "was not found", true
	case errors.Is(err, errLongConversation), errors.Is(err, client.ErrTooLarge):
		return "is not shown: " + err.Error(), true
	}
	return "could not be read: " + err.Error(), false
}

func (f *Feed) tool(ctx context.Context, e *inbox.Entry) (*client.Tool, error) {
	key := e.Tool + "\x00" + e.ToolVersion
	if tool, ok := f.tools.get(key); ok {
		return tool, nil
	}
	tool, err := f.api.Tool(ctx, e.Tool, e.ToolVersion)
	if err == nil {
		f.tools.put(key, tool, len(tool.Description)+len(tool.Input)+len(tool.Output))
	}
	return tool, err
}

func (f *Feed) waitingMessage(ctx context.Context, runID string, found *inbox.Context) error {
	input, err := f.api.RunInput(ctx, runID)
	if found.Waiting = jsonvalue.ParseBytes(input); err == nil && input == nil {
		return errAbsent
	}
	return err
}

func (f *Feed) promotion(ctx context.Context, e *inbox.Entry, found *inbox.Context) error {
	promotions, err := f.api.Promotions(ctx, e.Agent, e.SubjectKind)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(promotions.Items, func(p client.Promotion) bool {
		return p.ApprovalID != "" && (p.ApprovalID == e.ID || p.ApprovalID == e.EscalatedFrom)
	})
	if at < 0 {
		return errAbsent
	}
	found.Promotion = &promotions.Items[at]
	return nil
}

// conversation keeps nothing of one whose end is out of reach: its middle would pass for its end.
func (f *Feed) conversation(ctx context.Context, e *inbox.Entry, found *inbox.Context) error {
	var tail []client.Message
	earlier := 0
	pager := f.api.Messages(e.ConversationID)
	for pages, reached := 0, false; !reached; pages++ {
		if pages == conversationPages || pager.Gap() {
			return errLongConversation
		}
		page, err := pager.Next(ctx)
		if err != nil {
			return err
		}
		// A closed approval's conversation has gone on since.
		after := slices.IndexFunc(page.Data, func(m client.Message) bool { return e.Status.Closed() && !m.CreatedAt.Before(e.ClosedAt()) })
		if after >= 0 {
			page.Data = page.Data[:after]
		}
		reached = after >= 0 || pager.Done() && !pager.Gap()
		tail = append(tail, page.Data...)
		surplus := max(len(tail)-keptMessages, 0)
		tail, earlier = slices.Delete(tail, 0, surplus), earlier+surplus
	}
	found.Earlier = earlier
	for _, message := range tail {
		found.Messages = append(found.Messages, readMessage(message))
	}
	return nil
}

func readMessage(wire client.Message) inbox.Message {
	content := jsonvalue.ParseBytes(wire.Content)
	message := inbox.Message{Role: wire.Role, Text: content.Text, Prose: content.Type == jsonvalue.String && wire.Role != "tool"}
	if text, calls := content.Get("text"), content.Get("toolCalls"); wire.Role == "agent" && (text.Type == jsonvalue.String || calls.Type == jsonvalue.Array) {
		message.Text, message.Prose = text.Text, true
		for call := range calls.Items() {
			message.Calls = append(message.Calls, call.Get("name").Text)
		}
	}
	return message
}
