package feed

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// keptMessages is how much of a conversation's end is shown.
const keptMessages = 50

var errLongConversation = fmt.Errorf(
	"it is longer than the %d messages, or the 16 MiB, that signoff reads", client.MaxConversation)

// conversation is one reading of a conversation, up to the moment of some approvals.
type conversation struct {
	messages []client.Message
	// result is the tool's answer to a closed approval's call.
	result *client.Message
	// readFor is the approvals that existed before it was read, so that it has their calls.
	readFor []string
	bytes   int
}

// readConversation reads the conversation that some approvals share, unless it was just read for the first of them.
// It keeps nothing of one whose end is out of reach: its middle would pass for its end.
func (f *Feed) readConversation(ctx context.Context, entries []*approval.Entry) (*conversation, error) {
	e := entries[0]
	cached, found := f.conversations.get(e.ConversationID)
	if found && len(entries) == 1 && !e.Status.Closed() && slices.Contains(cached.readFor, e.ID) {
		return cached, nil
	}
	all, err := f.api.Conversation(ctx, e.ConversationID)
	if err != nil {
		return nil, err
	}

	read := &conversation{messages: all.Items}
	for _, message := range all.Items {
		read.bytes += len(message.Content)
	}
	// A closed approval's conversation has gone on since.
	after := slices.IndexFunc(all.Items, func(m client.Message) bool {
		return e.Status.Closed() && !m.CreatedAt.Before(e.ClosedAt())
	})
	switch {
	case after >= 0:
		read.messages, read.result = all.Items[:after], client.ResultOf(all.Items, e.CallID, e.CreatedAt)
	case all.Cut:
		return nil, errLongConversation
	case !e.Status.Closed():
		for _, entry := range entries {
			read.readFor = append(read.readFor, entry.ID)
		}
		f.conversations.put(e.ConversationID, read, read.bytes)
	}
	return read, nil
}

// check compares calls with the conversation. The entries must have their bodies.
func (c *conversation) check(entries []*approval.Entry) []inspect.Report {
	var indexed inspect.Conversation
	for _, message := range c.messages {
		indexed.Add(message)
	}
	reports := make([]inspect.Report, len(entries))
	for i, e := range entries {
		reports[i] = indexed.Check(e.Tool, e.Details, e.CallID, !e.Extras.ConversationCut)
	}
	return reports
}

func checksOf(report inspect.Report) conversationChecks {
	return conversationChecks{approval.Checks{Findings: report.Findings, Unchecked: report.Unchecked}, true}
}

func checksAfter(failure error) conversationChecks {
	why, lasting := whyUnread(failure)
	return conversationChecks{approval.Checks{Unchecked: []string{"The conversation " + why + "."}}, lasting}
}

// byConversation groups entries, in the order of each conversation's first.
func byConversation(entries []*approval.Entry) [][]*approval.Entry {
	var groups [][]*approval.Entry
	groupAt := map[string]int{}
	for _, entry := range entries {
		at, known := groupAt[entry.ConversationID]
		if !known {
			at = len(groups)
			groupAt[entry.ConversationID] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], entry)
	}
	return groups
}

// checkConversations reads each group's conversation, and keeps only what it says about the calls.
// It gives the first failure that may pass. After a rate limit it asks for no more.
func (f *Feed) checkConversations(ctx context.Context, groups [][]*approval.Entry) error {
	const readsAtOnce = 4
	var reads errgroup.Group
	reads.SetLimit(readsAtOnce)
	for _, group := range groups {
		reads.Go(func() error {
			defer crash.Guard()
			if !f.mayRead() {
				return errYielding
			}
			return f.checkConversation(ctx, group)
		})
	}
	return reads.Wait()
}

func (f *Feed) checkConversation(ctx context.Context, group []*approval.Entry) error {
	read, err := f.readConversation(ctx, group)
	if err == nil {
		for i, report := range read.check(group) {
			f.known.checked(group[i].ID, checksOf(report))
		}
		return nil
	}
	checks := checksAfter(err)
	for _, entry := range group {
		f.known.checked(entry.ID, checks)
	}
	if checks.final {
		return nil
	}
	return err
}

// end gives the last messages as they are shown, and counts those before them.
func (c *conversation) end() (messages []approval.Message, earlier int) {
	earlier = max(len(c.messages)-keptMessages, 0)
	for _, message := range c.messages[earlier:] {
		messages = append(messages, readMessage(message))
	}
	return messages, earlier
}

func readMessage(wire client.Message) approval.Message {
	content := jsonvalue.ParseBytes(wire.Content)
	message := approval.Message{Role: wire.Role, Text: content.Text}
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
