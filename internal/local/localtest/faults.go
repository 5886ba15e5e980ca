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
		logged := Request{r.Method, r.URL.Path, r.URL.Query(), string(body), r.Header.Get("Idempotency-Key")}
		w.mu.Lock()
		w.requests = append(w.requests, logged)
		fault := w.fault
		w.mu.Unlock()
		if fault == nil {
			w.serve(out, r)
		} else {
			fault(out, r, http.HandlerFunc(w.serve))
		}
	})
}

// OfferFeatures makes Handler and URL answer as signoff's own runtime. Until then they pass for Kindgi.
func (w *World) OfferFeatures() { w.offersFeatures.Store(true) }

func (w *World) serve(out http.ResponseWriter, r *http.Request) {
	if !w.offersFeatures.Load() {
		out = featureHider{out}
	}
	w.bare().ServeHTTP(out, r)
}

// featureHider renames the fields that announce signoff's own features, and keeps the body's length.
type featureHider struct{ http.ResponseWriter }

func (h featureHider) Write(body []byte) (int, error) {
	for _, field := range []string{"Features", "Revision"} {
		if at := bytes.LastIndex(body, []byte(`"signoff`+field+`":`)); at >= 0 {
			body = slices.Concat(body[:at], []byte(`"unknown`), body[at+len(`"signoff`):])
		}
	}
	return h.ResponseWriter.Write(body)
}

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
