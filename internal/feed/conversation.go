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
	"signoff/internal/lists"
)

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
		read.readFor = lists.Map(entries, func(entry *approval.Entry) string { return entry.ID })
		f.conversations.put(e.ConversationID, read, read.bytes)
	}
	return read, nil
}

func checksAfter(failure error) conversationChecks {
	why, lasting := whyUnread(failure)
	return conversationChecks{approval.Checks{Unchecked: []string{"The conversation " + why + "."}}, lasting}
}

// byConversation groups entries, in the order of each conversation's first.
func byConversation(entries []*approval.Entry) [][]*approval.Entry {
	return lists.Group(entries, func(e *approval.Entry) string { return e.ConversationID })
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
		indexed := inspect.NewConversation(read.messages)
		for _, entry := range group {
			f.known.checked(entry.ID, conversationChecks{approval.ChecksOf(entry.Check(indexed)), true})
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
