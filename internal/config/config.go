// Package config reads signoff's config file. Its errors never quote a value, since the file holds tokens.
package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"signoff/internal/span"
	"signoff/internal/xdg"
)

// Config is what the file says.
type Config struct {
	Path string
	// Profiles and Searches are in the file's order.
	Profiles []Profile
	Searches []Search
	// Keys maps the name of an action to the keys that it gets in place of its own. keymap checks both.
	Keys map[string][]string
	// Quiet turns the bell and notifications off.
	Quiet bool
	// TakeBack is how long an approval of a batch or of a flagged call waits before it is sent. It is nil if not set.
	TakeBack *time.Duration
	// PruneAfter is the age at which the store's conversations and rule-decided calls go. Zero keeps them.
	PruneAfter time.Duration
}

// Profile is a named login. Whether it is whole is left to the login package, so that it fails on its own.
type Profile struct {
	Name, URL, ConsoleURL string
	// TokenEnv names the environment variable that holds the token, in place of Token.
	Token, TokenEnv string
	AllowHTTP       bool
	// Colour is as it was written. The Inbox checks it.
	Colour string
}

// Search is search terms under a name.
type Search struct{ Name, Terms string }

// Load reads the user's config file.
func Load() (Config, error) {
	path, err := xdg.ConfigFile()
	if err != nil {
		return Config{}, err
	}
	return Read(path)
}

// Read reads a config file, which need not exist.
func Read(path string) (Config, error) {
	root, err := ReadJSON(path)
	if err != nil {
		return Config{}, err
	}
	r := reader{file: root}
	r.config.Path = path
	if err := r.eachKey(root.Result, "the file", r.setting); err != nil {
		return Config{}, err
	}
	if slices.ContainsFunc(r.config.Profiles, func(p Profile) bool { return p.Token != "" }) {
		makePrivate(path)
	}
	return r.config, nil
}

// makePrivate closes a file that every account can read, which is how most editors first save one.
// A file that this account cannot change, such as a mounted secret, is as its owner wants it.
func makePrivate(path string) {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o004 != 0 {
		_ = os.Chmod(path, info.Mode().Perm()&0o700)
	}
}

// reader fills a Config from a file.
type reader struct {
	file   File
	config Config
}

func (r *reader) errorAt(place gjson.Result, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %s", r.config.Path, r.file.lineAt(place.Index), fmt.Sprintf(format, args...))
}

// eachKey visits the members of an object, leaving out those that are null.
func (r *reader) eachKey(object gjson.Result, what string, visit func(key, value gjson.Result) error) error {
	if object.Exists() && !object.IsObject() {
		return r.errorAt(object, "%s must be an object in { }", what)
	}
	seen := map[string]bool{}
	for key, value := range object.ForEach {
		if seen[key.Str] {
			return r.errorAt(key, "%.40q is there twice: keep one", key.Str)
		}
		seen[key.Str] = true
		if value.Type == gjson.Null {
			continue
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) setting(key, value gjson.Result) error {
	switch strings.ToLower(key.Str) {
	case "profiles":
		return r.eachKey(value, `"profiles"`, r.profile)
	case "searches":
		return r.eachKey(value, `"searches"`, r.search)
	case "keys":
		r.config.Keys = map[string][]string{}
		return r.eachKey(value, `"keys"`, r.binding)
	case "quiet":
		return r.boolean(key, value, &r.config.Quiet)
	case "takeback":
		return r.takeBack(key, value)
	case "pruneafter":
		return r.pruneAfter(key, value)
	}
	return r.errorAt(key, "unknown key %.40q: the keys are profiles, searches, keys, quiet, takeBack and pruneAfter",
		key.Str)
}

func (r *reader) profile(name, fields gjson.Result) error {
	profile := Profile{Name: strings.TrimSpace(name.Str)}
	if profile.Name == "" {
		return r.errorAt(name, "a profile has no name: give it one")
	}
	err := r.eachKey(fields, "a profile", func(key, value gjson.Result) error {
		switch strings.ToLower(key.Str) {
		case "url":
			return r.text(key, value, &profile.URL)
		case "consoleurl":
			return r.text(key, value, &profile.ConsoleURL)
		case "token":
			return r.text(key, value, &profile.Token)
		case "tokenenv":
			return r.text(key, value, &profile.TokenEnv)
		case "allowhttp":
			return r.boolean(key, value, &profile.AllowHTTP)
		case "color", "colour":
			return r.text(key, value, &profile.Colour)
		}
		return r.errorAt(key, "unknown key %.40q: a profile has url, token, tokenEnv, consoleUrl, allowHttp and color",
			key.Str)
	})
	// $NAME and ${NAME} are how people are used to writing a variable.
	profile.TokenEnv = strings.Trim(profile.TokenEnv, "${}")
	r.config.Profiles = append(r.config.Profiles, profile)
	return err
}

func (r *reader) search(name, terms gjson.Result) error {
	search := Search{Name: strings.TrimSpace(name.Str)}
	if err := r.text(name, terms, &search.Terms); err != nil {
		return err
	}
	if search.Name == "" || search.Terms == "" {
		return r.errorAt(name, `a search needs a name and terms, as in "refunds": "tool:shop.refund"`)
	}
	r.config.Searches = append(r.config.Searches, search)
	return nil
}

func (r *reader) binding(action, value gjson.Result) error {
	keys := []string{}
	// Array gives a lone value as a list of one.
	for _, key := range value.Array() {
		if key.Type != gjson.String {
			return r.errorAt(action, "%.40q takes a key in quotes, or a list of them", action.Str)
		}
		keys = append(keys, key.Str)
	}
	r.config.Keys[action.Str] = keys
	return nil
}

// takeBack also reads the number 0, the one length of time that needs no unit.
func (r *reader) takeBack(key, value gjson.Result) error {
	wait, err := span.Parse(value.String())
	if err != nil || wait > time.Minute {
		return r.errorAt(key, `%.40q takes a time of up to a minute, such as "5s", or 0 to send at once`, key.Str)
	}
	r.config.TakeBack = &wait
	return nil
}

// pruneAfter takes no less than a day, which also catches "3m" written for three months.
func (r *reader) pruneAfter(key, value gjson.Result) error {
	age, err := span.Parse(value.Str)
	if err != nil || age < 24*time.Hour {
		return r.errorAt(key, `%.40q takes an age of a day or more, in days or weeks, such as "90d"`, key.Str)
	}
	r.config.PruneAfter = age
	return nil
}

func (r *reader) text(key, value gjson.Result, into *string) error {
	if value.Type != gjson.String {
		return r.errorAt(key, "%.40q takes text in quotes", key.Str)
	}
	*into = strings.TrimSpace(value.Str)
	return nil
}

func (r *reader) boolean(key, value gjson.Result, into *bool) error {
	if !value.IsBool() {
		return r.errorAt(key, "%.40q takes true or false, without quotes", key.Str)
	}
	*into = value.Bool()
	return nil
}
