package local

import (
	"slices"
	"strconv"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/local/store"
)

func getRun(tx *store.Tx, c *call) (*client.Run, error) {
	if uuid.Validate(c.id()) != nil {
		return nil, store.BadInput("A run's id is a UUID")
	}
	return tx.Run(c.id())
}

func listJournal(tx *store.Tx, c *call) (page client.Page[client.JournalEntry], err error) {
	if _, err := getRun(tx, c); err != nil {
		return page, err
	}
	query, entries := c.URL.Query(), tx.Journal(c.id())
	if query.Has("since") {
		since, err := strconv.Atoi(query.Get("since"))
		if err != nil {
			return page, store.BadInput("since must be an entry's sequence")
		}
		entries = slices.DeleteFunc(entries, func(entry client.JournalEntry) bool { return entry.Sequence <= since })
	}
	// A journal comes whole unless paging is asked for.
	if !query.Has("limit") && !query.Has("cursor") {
		return client.Page[client.JournalEntry]{Data: entries}, nil
	}
	return paginate(c, entries)
}

func getConversation(tx *store.Tx, c *call) (*store.Conversation, error) {
	return tx.Conversation(c.id())
}

func listMessages(tx *store.Tx, c *call) (page client.Page[client.Message], err error) {
	refs, err := tx.MessageRefs(c.id())
	if err != nil {
		return page, err
	}
	wanted, err := paginate(c, refs)
	page = client.Page[client.Message]{
		Data: tx.Messages(wanted.Data), HasMore: wanted.HasMore, NextCursor: wanted.NextCursor,
	}
	return page, err
}

func getTool(tx *store.Tx, c *call) (*client.Tool, error) {
	return tx.Tool(c.PathValue("tool"), c.PathValue("version"))
}

func listPromotions(tx *store.Tx, c *call) (client.Page[client.Promotion], error) {
	return paginate(c, tx.Promotions(c.PathValue("agent")))
}
