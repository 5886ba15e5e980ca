package localtest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
)

// Fault answers in the runtime's place. It may call the runtime, before or after doing harm.
type Fault func(w http.ResponseWriter, r *http.Request, runtime http.Handler)

// Request is one request that reached the wrapper.
type Request struct {
	Method, Path   string
	Query          url.Values
	Body           string
	IdempotencyKey string
}

// Intercept replaces the fault, or removes it if nil. It is safe while serving.
func (w *World) Intercept(fault Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fault = fault
}

// Requests lists what has reached the wrapper, in order of arrival.
func (w *World) Requests() []Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

// Handler is the runtime behind the request log and the fault.
func (w *World) Handler() http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(cmp.Or[io.ReadCloser](r.Body, http.NoBody)) // a cut body is passed on as it came
		r.Body = io.NopCloser(bytes.NewReader(body))
		w.mu.Lock()
		w.requests = append(w.requests, Request{r.Method, r.URL.Path, r.URL.Query(), string(body), r.Header.Get("Idempotency-Key")})
		fault := w.fault
		w.mu.Unlock()
		if fault == nil {
			w.bare().ServeHTTP(out, r)
		} else {
			fault(out, r, w.bare())
		}
	})
}

// URL is the address of Handler on loopback. The server starts on first use.
func (w *World) URL() string { return w.url() }

func (w *World) listen() string {
	// Ending the requests' context frees a fault that hangs on it, which Close would wait for.
	ctx, cancel := context.WithCancel(context.Background())
	server := httptest.NewUnstartedServer(w.Handler())
	server.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	server.Start()
	w.t.Cleanup(func() {
		cancel()
		server.Close()
	})
	return server.URL
}

// Refuse writes an error as Kindgi does.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"code":%q,"message":"Refused by the test","requestId":"req-fault"}}`, code)
}
