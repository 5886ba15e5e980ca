package local

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/google/uuid"
)

const browserText = `This is a signoff server. It has no web pages: approvals are reviewed in a terminal.

To open %s, install signoff and run:

  KINDGI_API_TOKEN=YOUR_TOKEN signoff --url %s%s

Whoever runs this server can make you a token, with: signoff token create --reviewer NAME
`

// explainLink answers a person who followed a link in a browser. It reads nothing from the store, so it needs no token.
func (r *Runtime) explainLink(w http.ResponseWriter, request *http.Request) {
	what, argument := "the Inbox", ""
	id, err := uuid.Parse(request.PathValue("id"))
	if err == nil {
		what = "this approval"
		argument = " " + id.String()
	}
	scheme := "http://"
	if request.TLS != nil {
		scheme = "https://"
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	fmt.Fprintf(w, browserText, what, cmp.Or(r.publicURL, scheme+request.Host), argument)
}
