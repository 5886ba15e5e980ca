// Package login finds a runtime's address and the token that may go to it.
package login

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The variables that Kindgi's own tools read.
const (
	URLVariable   = "KINDGI_API_URL"
	TokenVariable = "KINDGI_API_TOKEN"
)

// Login is an address and its token.
type Login struct {
	URL   *url.URL
	Token string
	// Profile is the login's name in signoff's config file, if it came from there.
	Profile string
	// Origin says where the token was found.
	Origin string
	// ConsoleURL is the address that links start with, which can differ from the API's.
	ConsoleURL string
}

// Request is what the command line and the config file say about the login.
type Request struct {
	URL, Token, Profile string
	// LinkBase is the address in a pasted console link.
	LinkBase  string
	AllowHTTP bool
	Config    Config
}

// ErrNone means that no source holds an address or a token.
var ErrNone = errors.New("no login found")

// Sources names the places that Find looks in, in order.
const Sources = "--url and --token, " + URLVariable + " and " + TokenVariable + ", ./.kindgirc.json and ~/.kindgi/config.json"

// stored is a login as a file holds it.
type stored struct {
	Profile
	name, origin string
}

// Find picks the login: a named profile, the one a link belongs to, or else as the official CLI does.
func Find(request Request) (Login, error) {
	found, err := find(request)
	if err != nil {
		return Login{}, err
	}
	address, err := ParseAddress(found.URL, request.AllowHTTP || found.AllowHTTP)
	if err != nil {
		return Login{}, err
	}
	token, err := CleanToken(found.Token)
	if err != nil {
		return Login{}, fmt.Errorf("the token from %s %w", found.origin, err)
	}
	console, err := parseAddress(cmp.Or(found.ConsoleURL, found.URL))
	if err != nil {
		return Login{}, fmt.Errorf("consoleUrl of %s: %w", found.origin, err)
	}
	return Login{URL: address, Token: token, Profile: found.name, Origin: found.origin, ConsoleURL: console.String()}, nil
}

func find(request Request) (stored, error) {
	if request.LinkBase != "" {
		return forLink(request)
	}
	if request.Profile != "" {
		return request.Config.profile(request.Profile)
	}
	found, err := discover(request)
	if errors.Is(err, ErrNone) && len(request.Config.Profiles) > 0 {
		if names := request.Config.names(); len(names) == 1 {
			return request.Config.profile(names[0])
		}
		return stored{}, fmt.Errorf("several logins are configured: pick one with --profile (%s)", strings.Join(request.Config.names(), ", "))
	}
	return found, err
}

// forLink never sends a token to a link's host on the link's word: a login must already name that host.
func forLink(request Request) (stored, error) {
	base := request.LinkBase
	request.LinkBase = ""
	usual, err := find(request)
	candidates := []stored{usual}
	if request.Profile != "" || request.URL != "" {
		if err != nil {
			return stored{}, err
		}
	} else {
		for _, name := range request.Config.names() {
			profile, _ := request.Config.profile(name)
			candidates = append(candidates, profile)
		}
		files, _ := kindgiFiles() // a broken file is reported when it is the login in use
		candidates = append(candidates, files...)
	}
	for _, candidate := range candidates {
		if candidate.Token != "" && (sameAddress(candidate.URL, base) || sameAddress(candidate.ConsoleURL, base)) {
			return candidate, nil
		}
	}
	return stored{}, fmt.Errorf("the link is for %s, which matches no login in use, so no token was sent: add a profile for it to %s, or pass --url and --token",
		base, request.Config.Path)
}

func discover(request Request) (stored, error) {
	given := stored{origin: "--token"}
	given.URL = firstSet(request.URL, os.Getenv(URLVariable))
	if given.Token = firstSet(request.Token); given.Token == "" {
		given.Token, given.origin = firstSet(os.Getenv(TokenVariable)), TokenVariable
	}
	if given.URL != "" && given.Token != "" {
		return given, nil
	}

	files, err := kindgiFiles()
	if err != nil {
		return stored{}, err
	}
	for _, file := range files {
		given.URL = firstSet(given.URL, file.URL)
	}
	holders := slices.DeleteFunc(files, func(file stored) bool { return file.Token == "" })
	switch {
	case given.URL == "" && given.Token == "" && len(holders) == 0:
		return stored{}, ErrNone
	case given.URL == "":
		return stored{}, fmt.Errorf("there is a token but no address: pass --url, set %s, or store both with `kindgi auth login`", URLVariable)
	case given.Token != "":
		return given, nil
	}
	return storedFor(given.URL, holders, request.Config)
}

// storedFor gives a stored token only to the address stored beside it. Otherwise a cloned
// folder whose .kindgirc.json holds nothing but an address would receive the home token.
func storedFor(address string, holders []stored, config Config) (stored, error) {
	parsed, err := parseAddress(address)
	if err != nil {
		return stored{}, err
	}
	const remedy = "pass --token or set " + TokenVariable
	if len(holders) > 0 && holders[0].URL == "" {
		return stored{}, fmt.Errorf("the token in %s has no apiUrl beside it, so it is not sent to %s: add the address there, or %s", holders[0].origin, parsed, remedy)
	}
	candidates := slices.Clone(holders)
	for _, name := range config.names() {
		profile, _ := config.profile(name)
		candidates = append(candidates, profile)
	}
	for _, candidate := range candidates {
		if sameAddress(candidate.URL, address) {
			candidate.URL = address
			return candidate, nil
		}
	}
	if len(holders) == 0 {
		return stored{}, fmt.Errorf("there is no token for %s: %s", parsed, remedy)
	}
	return stored{}, fmt.Errorf("the token in %s is stored for another address, so it is not sent to %s: %s", holders[0].origin, parsed, remedy)
}

// kindgiFiles reads the folder's login, then the home's. Values that are not strings are ignored.
func kindgiFiles() ([]stored, error) {
	paths := []string{"./.kindgirc.json"}
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, filepath.Join(home, ".kindgi", "config.json"))
	}
	files := make([]stored, len(paths))
	for i, path := range paths {
		var values map[string]any
		if err := readJSON(path, &values); err != nil {
			return nil, err
		}
		address, _ := values["apiUrl"].(string)
		token, _ := values["token"].(string)
		files[i] = stored{Profile: Profile{URL: firstSet(address), Token: firstSet(token)}, origin: path}
	}
	return files, nil
}

func firstSet(values ...string) string {
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			return value
		}
	}
	return ""
}

// CleanToken takes a token as it gets copied: with a line end, or with the header's "Bearer".
// Its error reads on from words that name the token, and never quotes it.
func CleanToken(token string) (string, error) {
	words := strings.Fields(token)
	if len(words) == 2 && strings.EqualFold(words[0], "bearer") {
		words = words[1:]
	}
	if len(words) == 0 {
		return "", errors.New("is empty: set it")
	}
	if len(words) > 1 || strings.ContainsFunc(words[0], func(r rune) bool { return r < '!' || r > '~' }) {
		return "", errors.New("holds a space or a character that no token has: copy it again")
	}
	return words[0], nil
}

func (c Config) names() []string { return slices.Sorted(maps.Keys(c.Profiles)) }

func (c Config) profile(name string) (stored, error) {
	for _, known := range append([]string{name}, c.names()...) {
		if profile, ok := c.Profiles[known]; ok && strings.EqualFold(known, strings.TrimSpace(name)) {
			return stored{Profile: profile, name: known, origin: "profile " + known}, nil
		}
	}
	return stored{}, fmt.Errorf("%s has no profile %q (it has: %s): check the name, or add it there",
		c.Path, name, cmp.Or(strings.Join(c.names(), ", "), "none"))
}
