package feed

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
	"signoff/internal/jsonvalue"
)

var errAbsent = errors.New("absent")

func contextKey(e *approval.Entry) string {
	if e.HasBody() {
		return e.ID + " " + string(e.Status)
	}
	return e.ID + " " + string(e.Status) + " with its body"
}

// CachedContext makes no request. It gives nil if Context has to be called.
func (f *Feed) CachedContext(e *approval.Entry) *approval.Context {
	found, _ := f.contexts.get(contextKey(e))
	return found
}

// CacheContext reads a context before it is needed. It leaves one that would bring a large body into memory.
func (f *Feed) CacheContext(ctx context.Context, e *approval.Entry, viewer approval.Viewer, names approval.Names) {
	if e.HasBody() && f.CachedContext(e) == nil {
		f.Context(ctx, e, viewer, names)
	}
}

// ForgetContext makes the next Context read afresh.
func (f *Feed) ForgetContext() {
	f.contexts.clear()
	f.conversations.clear()
}

// contextRead is one reading of what surrounds an approval. Each part fills in its own fields of found.
type contextRead struct {
	*Feed
	entry        *approval.Entry
	found        *approval.Context
	conversation *conversation
}

// contextPart is one request, or one walk. Its name starts the note that says why it is missing.
type contextPart struct {
	name   string
	wanted bool
	read   func(context.Context) error
}

// Context reads what surrounds an approval, all parts at once. A part that fails becomes a note.
func (f *Feed) Context(
	ctx context.Context, e *approval.Entry, viewer approval.Viewer, names approval.Names,
) *approval.Context {
	r := &contextRead{Feed: f, entry: e, found: &approval.Context{}}
	hasRun := e.Provenance.RunID != ""
	requester, byPerson := strings.CutPrefix(e.RequestedBy, "user:")
	parts := []contextPart{
		{"The whole approval", !e.HasBody(), r.body},
		{"The approval that it was sent on from", e.EscalatedFrom != "", r.handOver},
		{"The tool's description", e.IsCall(), r.tool},
		{"The conversation", e.ConversationID != "", r.messages},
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
		case !f.mayRead():
			failures[i] = errYielding
		default:
			reading.Go(crash.Guarded(func() { failures[i] = part.read(ctx) }))
		}
	}
	reading.Wait()
	if r.conversation != nil {
		r.useConversation()
	}

	worthKeeping := true
	for i, err := range failures {
		if err != nil {
			why, lasting := whyUnread(err)
			r.found.Notes = append(r.found.Notes, parts[i].name+" "+why+".")
			worthKeeping = worthKeeping && lasting
		}
	}
	if worthKeeping {
		f.contexts.put(contextKey(e), r.found, r.bytes())
	}
	return r.found
}

func (r *contextRead) bytes() int {
	size := len(r.found.Waiting.Text)
	if r.found.Whole != nil {
		size += r.found.Whole.Size
	}
	if r.conversation != nil {
		// The sources of ids point into a copy of it, and the meaning of a call into its arguments.
		size += 2*r.conversation.bytes + len(r.entry.Details.Text)
	}
	return size
}

func whyUnread(err error) (why string, lasting bool) {
	status := client.AsError(err).Status
	switch {
	case status == http.StatusForbidden:
		return "is not yours to read", true
	case client.AsError(err).Code == client.CodeConversationRemoved:
		return "was removed by signoff prune", true
	case status == http.StatusNotFound, status == http.StatusGone, errors.Is(err, errAbsent):
		return "was not found", true
	case errors.Is(err, errLongConversation), errors.Is(err, client.ErrTooLarge):
		return "is not shown: " + err.Error(), true
	}
	return "could not be read: " + err.Error(), false
}

func (r *contextRead) body(ctx context.Context) (err error) {
	r.found.Whole, err = r.Whole(ctx, r.entry)
	return err
}

func (r *contextRead) run(ctx context.Context) (err error) {
	r.found.Run, err = r.api.Run(ctx, r.entry.Provenance.RunID)
	return err
}

func (r *contextRead) requester(ctx context.Context) error {
	person, err := r.api.Person(ctx, strings.TrimPrefix(r.entry.RequestedBy, "user:"))
	if err != nil {
		return err
	}
	r.found.Requester = approval.PersonName(*person)
	return nil
}

func (r *contextRead) tool(ctx context.Context) error {
	key := r.entry.Tool + "\x00" + r.entry.ToolVersion
	if tool, cached := r.tools.get(key); cached {
		r.found.Tool = tool
		return nil
	}
	tool, err := r.api.Tool(ctx, r.entry.Tool, r.entry.ToolVersion)
	if err != nil && client.AsError(err).Status == http.StatusNotFound {
		// A tool need not be in the registry. Then it has no description, and none is missing.
		return nil
	}
	if err != nil {
		return err
	}
	r.tools.put(key, tool, len(tool.Description)+len(tool.Input)+len(tool.Output))
	r.found.Tool = tool
	return nil
}

func (r *contextRead) waitingMessage(ctx context.Context) error {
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

func (r *contextRead) promotion(ctx context.Context) error {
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

func (r *contextRead) messages(ctx context.Context) (err error) {
	r.conversation, err = r.readConversation(ctx, []*approval.Entry{r.entry})
	if err != nil && r.entry.IsCall() {
		r.found.Checks = new(checksAfter(err).Checks)
	}
	return err
}

// useConversation shows the conversation's end, and checks the call against all of it.
func (r *contextRead) useConversation() {
	found := r.found
	found.Result = r.conversation.result
	found.ReadConversation(cmp.Or(found.Whole, r.entry), r.conversation.messages)
	if found.Checks != nil {
		r.known.checked(r.entry.ID, conversationChecks{*found.Checks, true})
	}
}
