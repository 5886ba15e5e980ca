// Package login finds the runtimes that a command is for: each one's address, and the token that may go to it.
package login

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"signoff/internal/config"
	"signoff/internal/lists"
)

// The variables that Kindgi's own tools read.
const (
	URLVariable     = "KINDGI_API_URL"
	TokenVariable   = "KINDGI_API_TOKEN"
	ProfileVariable = "KINDGI_PROFILE"
)

// ErrNone means that no source holds an address or a token.
var ErrNone = errors.New("no login found")

// Sources names the places that Find looks in, in order.
const Sources = "--url and --token, " + URLVariable + " and " + TokenVariable +
	", ./.kindgirc.json and ~/.kindgi/config.json"

// Request is what the command line and the config file say about the logins.
type Request struct {
	URL, Token string
	Profiles   []string
	Local, All bool
	AllowHTTP  bool
	// References can pick logins too, by a link's address or by a deployment's name.
	References []Reference
	Config     config.Config
}

// Login is an address and its token, or else a store of the embedded runtime.
type Login struct {
	// Name is one word that no other login has. It does not depend on which logins a command picks.
	Name string
	// Err is why the login cannot be used. Only Name and Colour are then set.
	Err    error
	Colour string

	URL   *url.URL
	Token string
	// Store is the embedded runtime's file. Such a login has no URL.
	Store string
	// IsProfile is true for a login that was given its name, and false for one named after its host.
	IsProfile bool
	// Origin says where the token was found.
	Origin string

	// spellings is every source that holds this same login.
	spellings []candidate
	// consoleURL is the address that links start with, which can differ from the API's.
	consoleURL string
}

// Find gives the logins that the request picks, each once. One that cannot be used
// does not fail the others: it carries its Err. At least one of them has none.
func Find(request Request) ([]Login, error) {
	request.URL = strings.TrimSpace(request.URL)
	request.Token = strings.TrimSpace(request.Token)
	picked, err := readSources(request).pick()
	if err != nil {
		return nil, err
	}
	var logins []Login
	for _, c := range picked {
		same := slices.IndexFunc(logins, func(l Login) bool { return l.spellings[0].same(c) })
		if same >= 0 {
			logins[same].spellings = append(logins[same].spellings, c)
			continue
		}
		found, err := c.check(request.AllowHTTP)
		found.Name = c.name
		found.Err = err
		found.Colour = c.colour
		found.spellings = []candidate{c}
		logins = append(logins, found)
	}
	if failures := lists.Map(logins, func(l Login) error { return l.Err }); !slices.Contains(failures, nil) {
		return nil, errors.Join(failures...)
	}
	return logins, nil
}

func (c candidate) check(allowHTTP bool) (Login, error) {
	if c.err != nil || c.store != "" {
		return Login{Store: c.store}, c.err
	}
	address, err := ParseAddress(c.url, allowHTTP || c.allowHTTP)
	if err != nil {
		return Login{}, err
	}
	token, err := CleanToken(c.token)
	if err != nil {
		return Login{}, fmt.Errorf("the token from %s %w", c.origin, err)
	}
	console, err := parseAddress(cmp.Or(c.consoleURL, c.url))
	if err != nil {
		return Login{}, fmt.Errorf("consoleUrl of %s: %w", c.origin, err)
	}
	return Login{
		URL: address, Token: token, IsProfile: c.profile != "", Origin: c.origin, consoleURL: console.String(),
	}, nil
}

// same reports whether two sources hold one login. One address with two tokens is two logins,
// since the tokens may be of different tenants.
func (c candidate) same(other candidate) bool {
	if c.name == other.name {
		return true
	}
	token, err := CleanToken(c.token)
	otherToken, _ := CleanToken(other.token)
	return err == nil && token == otherToken && sameAddress(c.url, other.url)
}

// Fits reports whether the reference can be to an approval of this login. A bare id fits every login.
func (l Login) Fits(reference Reference) bool {
	return slices.ContainsFunc(l.spellings, reference.fits)
}

// Link is an approval's address in the console.
func (l Login) Link(approvalID string) string {
	return l.consoleURL + "/console/approvals/" + url.PathEscape(approvalID)
}
