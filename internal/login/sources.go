package login

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/internal/config"
)

// candidate is a login as its source holds it, not checked yet.
type candidate struct {
	name string
	// profile is what --profile calls it, and empty for a login without a name.
	profile                string
	url, token, consoleURL string
	allowHTTP              bool
	colour                 string
	// store is the embedded runtime's file, in place of an address and a token.
	store string
	// origin says where the token is from.
	origin string
	// err is why it cannot be used.
	err error
}

// sources is every login that signoff knows, each under its name.
type sources struct {
	request Request
	names   names
	// own is signoff's profiles, and kindgi those of Kindgi's CLI.
	own, kindgi []candidate
	// homeErr is why Kindgi's profiles could not be read.
	homeErr error
	// usual is the login that Kindgi's CLI takes when no profile is named. Without one, its err is ErrNone.
	usual candidate
	// nameless is the usual login, and those in Kindgi's files that it hides.
	nameless []candidate
	stores   []candidate
}

// readSources hands out the names in a fixed order, so that NAME/ID means the same to every command.
func readSources(request Request) *sources {
	s := &sources{request: request, names: names{}}
	for _, profile := range request.Config.Profiles {
		s.own = append(s.own, s.ownProfile(profile))
	}
	folder, _ := readKindgiFile("./.kindgirc.json")
	files := []candidate{folder}
	if dir, err := os.UserHomeDir(); err == nil {
		home, profiles := readKindgiFile(filepath.Join(dir, ".kindgi", "config.json"))
		files = append(files, home)
		s.homeErr = home.err
		for name, profile := range profiles.ForEach {
			s.kindgi = append(s.kindgi, s.kindgiProfile(name.Str, profile))
		}
	}
	s.stores = s.readStores()

	s.usual = s.usualLogin(files)
	if !errors.Is(s.usual.err, ErrNone) {
		s.usual = s.addNameless(s.usual)
	}
	for _, file := range files {
		isWhole := file.url != "" && file.token != ""
		isBroken := file.err != nil && !errors.Is(s.usual.err, file.err)
		if isWhole || isBroken {
			s.addNameless(file)
		}
	}
	return s
}

// addNameless names a login after its host, unless it is one that has a name already.
func (s *sources) addNameless(c candidate) candidate {
	known := slices.Concat(s.own, s.kindgi, s.nameless)
	if at := slices.IndexFunc(known, c.same); at >= 0 {
		c.name = known[at].name
		c.colour = known[at].colour
		return c
	}
	host := "kindgi"
	if address, err := parseAddress(c.url); err == nil {
		host = address.Host
	}
	c.name = s.names.claim(host)
	s.nameless = append(s.nameless, c)
	return c
}

func (s *sources) ownProfile(profile config.Profile) candidate {
	c := candidate{
		name: s.names.claim(profile.Name), profile: profile.Name, origin: "profile " + profile.Name,
		url: profile.URL, token: profile.Token, consoleURL: profile.ConsoleURL,
		allowHTTP: profile.AllowHTTP, colour: profile.Colour,
	}
	where := fmt.Sprintf("profile %q in %s", profile.Name, s.request.Config.Path)
	switch {
	case profile.URL == "" || profile.Token == "" && profile.TokenEnv == "":
		c.err = fmt.Errorf(`%s needs "url", and "token" or "tokenEnv": add what is missing`, where)
	case profile.Token != "" && profile.TokenEnv != "":
		c.err = fmt.Errorf(`%s has both "token" and "tokenEnv": keep one`, where)
	case profile.TokenEnv != "":
		c.token = getenv(profile.TokenEnv)
		c.origin = profile.TokenEnv
		// A name with small letters may be the token itself, put there by mistake.
		if profile.TokenEnv != strings.ToUpper(profile.TokenEnv) {
			c.origin = `the variable that "tokenEnv" names`
		}
		if c.token == "" {
			c.err = fmt.Errorf("%s takes its token from %s, which is not set: export it", where, c.origin)
		}
	}
	return c
}

func (s *sources) kindgiProfile(name string, fields gjson.Result) candidate {
	c := kindgiLogin(fields, "Kindgi's profile "+name)
	c.profile = name
	if namesake, found := findProfile(name, s.own); found && namesake.same(c) {
		return namesake
	}
	c.name = s.names.claim(name, "kindgi-"+name)
	if c.url == "" || c.token == "" {
		c.err = fmt.Errorf("%s lacks its apiUrl or its token: save it again with `kindgi auth login`", c.origin)
	}
	return c
}

// readKindgiFile gives a file's nameless login, and its profiles.
func readKindgiFile(path string) (nameless candidate, profiles gjson.Result) {
	file, err := config.ReadJSON(path)
	nameless = kindgiLogin(file.Result, path)
	nameless.err = err
	if file.Exists() && !file.IsObject() {
		nameless.err = fmt.Errorf("%s holds no JSON object: mend it, or move it away", path)
	}
	profiles = file.Get("profiles")
	if !profiles.IsObject() {
		profiles = gjson.Result{}
	}
	return nameless, profiles
}

// kindgiLogin ignores values that are not strings, as Kindgi's CLI does.
func kindgiLogin(fields gjson.Result, origin string) candidate {
	return candidate{
		url:    strings.TrimSpace(fields.Get("apiUrl").Str),
		token:  strings.TrimSpace(fields.Get("token").Str),
		origin: origin,
	}
}

func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// usualLogin takes the address and the token each from the first that has it: a flag, a variable, or the files.
func (s *sources) usualLogin(files []candidate) candidate {
	given := candidate{url: cmp.Or(s.request.URL, getenv(URLVariable)), token: s.request.Token, origin: "--token"}
	// A profile may keep its token in Kindgi's variable. That token must not follow an address from some file.
	belongsToProfile := slices.ContainsFunc(s.request.Config.Profiles, func(profile config.Profile) bool {
		return profile.TokenEnv == TokenVariable
	})
	if given.token == "" && (given.url != "" || !belongsToProfile) {
		given.token = getenv(TokenVariable)
		given.origin = TokenVariable
	}
	if given.url != "" && given.token != "" {
		return given
	}

	var holders []candidate
	for _, file := range files {
		if file.err != nil {
			return candidate{err: file.err}
		}
		given.url = cmp.Or(given.url, file.url)
		if file.token != "" {
			holders = append(holders, file)
		}
	}
	switch {
	case given.url == "" && given.token == "" && len(holders) == 0:
		given.err = ErrNone
	case given.url == "":
		given.err = errors.New("there is a token but no address: pass --url, set " + URLVariable +
			", or store both with `kindgi auth login`")
	case given.token == "":
		return s.storedFor(given.url, holders)
	}
	return given
}

// storedFor gives a stored token only to the address stored beside it. Otherwise a cloned
// folder whose .kindgirc.json holds nothing but an address would receive the home token.
func (s *sources) storedFor(address string, holders []candidate) candidate {
	parsed, err := parseAddress(address)
	if err != nil {
		return candidate{err: err}
	}
	refuse := func(format string, args ...any) candidate {
		return candidate{url: address, err: fmt.Errorf(format, args...)}
	}
	const remedy = "pass --token or set " + TokenVariable
	if len(holders) > 0 && holders[0].url == "" {
		return refuse("the token in %s has no apiUrl beside it, so it is not sent to %s: add the address there, or %s",
			holders[0].origin, parsed, remedy)
	}
	for _, stored := range slices.Concat(holders, s.own) {
		if sameAddress(stored.url, address) {
			stored.url = address
			return stored
		}
	}
	for _, profile := range s.kindgi {
		if sameAddress(profile.url, address) {
			return refuse("%s is for %s, but is used only when named: pass --profile %s",
				profile.origin, parsed, profile.name)
		}
	}
	if len(holders) == 0 {
		return refuse("there is no token for %s: %s", parsed, remedy)
	}
	return refuse("the token in %s is stored for another address, so it is not sent to %s: %s",
		holders[0].origin, parsed, remedy)
}
