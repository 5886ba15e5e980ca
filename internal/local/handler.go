package local

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/local/store"
)

// identifier says whom a request comes from.
type identifier func(*store.Tx, *http.Request) (store.Caller, error)

// endpoint answers a call whose caller may make it.
type endpoint func(*call) (reply, error)

// operation is the part of an endpoint that runs in a transaction.
type operation[T any] func(*store.Tx, *call) (T, error)

// call is one request, with its caller and its checked body.
type call struct {
	*http.Request
	*handler
	caller store.Caller
	body   []byte
}

// authorize finds the caller as of tx, and refuses one who may not use the route.
func (c *call) authorize(tx *store.Tx) (err error) {
	c.caller, err = c.identify(tx, c.Request)
	if err != nil {
		return err
	}
	return c.allowed(c.caller)
}

// id is the path's UUID, which may come in any letter case.
func (c *call) id() string { return strings.ToLower(c.PathValue("id")) }

type reply struct {
	status   int
	body     []byte
	replayed bool
}

func (r reply) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if r.replayed {
		w.Header().Set("X-Idempotent-Replay", "true")
	}
	if r.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // a caller who left cannot be told
}

// replyOK encodes an answer, unless finding it has failed.
func replyOK[T any](answer T, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	body, err := jsonvalue.Encode(answer)
	return reply{status: http.StatusOK, body: body}, err
}

// handler serves one route.
type handler struct {
	runtime  *Runtime
	identify identifier
	allowed  access
	answer   endpoint
}

func (h *handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	requestID := cmp.Or(request.Header.Get("X-Request-Id"), "req-"+uuid.NewString())
	w.Header().Set("X-Request-Id", requestID)
	answer, err := h.serve(w, &call{Request: request, handler: h})
	if err != nil {
		answer = refusal(err, requestID)
	}
	answer.send(w)
}

// serve reads no body until it knows that the caller may send one.
func (h *handler) serve(w http.ResponseWriter, c *call) (reply, error) {
	err := h.runtime.Store.Peek(c.Context(), c.authorize)
	if err == nil && c.Method == http.MethodPost {
		c.body, err = readBody(w, c.Request)
	}
	if err != nil {
		return reply{}, err
	}
	if c.caller.Agent != "" {
		c.Request = c.WithContext(store.AheadOfBacklog(c.Context()))
	}
	return h.answer(c)
}

func refusal(err error, requestID string) reply {
	refused := *client.AsError(err)
	switch {
	case refused.Status != 0:
	case store.Busy(err) || errors.Is(err, store.ErrClosed):
		refused.Status = http.StatusServiceUnavailable
		refused.Code = "database-busy"
		refused.Message = "The store cannot be used just now: " + err.Error()
	default:
		refused.Status = http.StatusInternalServerError
		refused.Code = "persistence-error"
		refused.Message = "The store failed: " + err.Error()
	}
	refused.RequestID = requestID
	body, _ := jsonvalue.Encode(map[string]client.Error{"error": refused}) // its details were encoded here
	return reply{status: refused.Status, body: body}
}

// view runs an operation that changes nothing.
func view[T any](c *call, find operation[T]) (answer T, err error) {
	err = c.runtime.Store.View(c.Context(), func(tx *store.Tx) (err error) {
		answer, err = find(tx, c)
		return err
	})
	return answer, err
}

// read makes an endpoint of an operation that changes nothing.
func read[T any](find operation[T]) endpoint {
	return func(c *call) (reply, error) { return replyOK(view(c, find)) }
}

// write makes an endpoint of a change, which honours Idempotency-Key and is answered only once it is on disk.
func write[T any](status int, change operation[T]) endpoint {
	return func(c *call) (reply, error) {
		answer := reply{status: status}
		err := c.runtime.Store.Update(c.Context(), func(tx *store.Tx) (err error) {
			// The token or the roster may have changed while the body arrived.
			if err := c.authorize(tx); err != nil {
				return err
			}
			apply := func() ([]byte, error) {
				result, err := change(tx, c)
				if err != nil {
					return nil, err
				}
				return jsonvalue.Encode(result)
			}
			key := c.Header.Get("Idempotency-Key")
			if key == "" {
				answer.body, err = apply()
				return err
			}
			scope := c.caller.Actor() + "\n" + c.URL.EscapedPath() + "\n" + key
			answer.body, answer.replayed, err = tx.Once(scope, c.body, apply)
			return err
		})
		return answer, err
	}
}

// withBody makes an operation of one that takes the decoded body.
func withBody[Body, T any](run func(*store.Tx, *call, Body) (T, error)) operation[T] {
	return func(tx *store.Tx, c *call) (answer T, err error) {
		body, err := decode[Body](c)
		if err != nil {
			return answer, err
		}
		return run(tx, c, body)
	}
}

// onID makes an operation of a method that takes only the caller and the path's id.
func onID[T any](method func(*store.Tx, store.Caller, string) (T, error)) operation[T] {
	return func(tx *store.Tx, c *call) (T, error) { return method(tx, c.caller, c.id()) }
}
