package keymap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Remapped gives the table with other keys for the named actions. Enter and Ctrl+C stay as they are.
// Put the result in Groups before the Inbox starts.
func Remapped(table []Group, changes map[string][]string) ([]Group, error) {
	table = slices.Clone(table)
	var bindings []*Binding
	for i := range table {
		table[i].Bindings = slices.Clone(table[i].Bindings)
		for j := range table[i].Bindings {
			bindings = append(bindings, &table[i].Bindings[j])
		}
	}
	changed := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		changed[plainName(name)] = true
		if err := rebind(bindings, name, changes[name]); err != nil {
			return nil, err
		}
	}
	for _, binding := range bindings {
		if !changed[binding.Name] {
			giveWay(binding, bindings)
		}
	}
	return table, firstClash(bindings)
}

// newDefaults are the keys that the table took after config files could. Add each new default here,
// so that a file which gave that key to something else still loads.
var newDefaults = []string{"J", "K", "z", "5", "p", "A", "left", "right"}

// giveWay moves a new default that a user has taken to the same letter with Alt, or else with Ctrl and Alt.
func giveWay(binding *Binding, all []*Binding) {
	taken := func(key string) bool {
		return slices.ContainsFunc(all, func(other *Binding) bool {
			return other != binding && other.Where&binding.Where != 0 && slices.Contains(other.Keys, key)
		})
	}
	key := binding.Keys[0]
	if !slices.Contains(newDefaults, key) || !taken(key) {
		return
	}
	moved := "alt+" + strings.ToLower(key)
	if taken(moved) {
		moved = "ctrl+" + moved
	}
	binding.Keys = append([]string{moved}, binding.Keys[1:]...)
}

func plainName(written string) string {
	return strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(written)))
}

func rebind(bindings []*Binding, writtenName string, written []string) error {
	name := plainName(writtenName)
	named := slices.DeleteFunc(slices.Clone(bindings), func(b *Binding) bool { return b.Name != name || name == "" })
	if len(named) == 0 {
		return fmt.Errorf("%.40q is no action that can have other keys: docs/keys.md lists their names", writtenName)
	}
	if len(written) == 0 {
		return fmt.Errorf("%q has no key: give it one, or leave it out", name)
	}
	var newKeys []string
	for _, text := range written {
		key, err := parseKey(text)
		if err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
		newKeys = append(newKeys, key)
	}
	for _, binding := range named {
		if at := slices.IndexFunc(newKeys, typesText); at >= 0 && binding.Where&Typing != 0 {
			return fmt.Errorf("%q works while you type, where %s is text: give it a key with ctrl or alt", name, newKeys[at])
		}
		hadEnter := slices.Contains(binding.Keys, "enter")
		binding.Keys = slices.Clone(newKeys)
		if hadEnter {
			binding.Keys = append(binding.Keys, "enter")
		}
	}
	return nil
}

func firstClash(bindings []*Binding) error {
	for i, a := range bindings {
		for _, b := range bindings[:i] {
			at := slices.IndexFunc(a.Keys, func(key string) bool { return slices.Contains(b.Keys, key) })
			if at >= 0 && a.Where&b.Where != 0 {
				return fmt.Errorf("%q and %q both have the key %s: give one of them another", b.Name, a.Name, a.Keys[at])
			}
		}
	}
	return nil
}

func typesText(key string) bool {
	return key == "space" || key == "backspace" || utf8.RuneCountInString(key) == 1
}

var (
	namedKeys = strings.Fields("enter tab esc space backspace delete insert up down left right home end pgup pgdown")
	// otherSpellings are what people write for those.
	otherSpellings = map[string]string{
		"return": "enter", "escape": "esc", "del": "delete", "pageup": "pgup", "pagedown": "pgdown", "pgdn": "pgdown",
	}
	// sentAs are the keys that a terminal cannot tell from another.
	sentAs = map[string]string{"ctrl+m": "enter", "ctrl+i": "tab", "ctrl+[": "esc"}
)

// parseKey gives a key's name as Bubble Tea spells it.
func parseKey(text string) (string, error) {
	if text == " " {
		return "space", nil
	}
	base := strings.TrimSpace(text)
	down := map[string]bool{}
	for {
		modifier, rest, found := strings.Cut(base, "+")
		modifier = strings.ToLower(strings.TrimSpace(modifier))
		if !found || rest == "" || !slices.Contains([]string{"ctrl", "alt", "shift"}, modifier) {
			break
		}
		down[modifier] = true
		base = strings.TrimSpace(rest)
	}
	key, known := baseKey(base, down)
	if !known {
		return "", fmt.Errorf("%.20q is not a key: write one like x, X, ctrl+x, alt+x, f5 or pgdown", text)
	}
	for _, modifier := range []string{"shift", "alt", "ctrl"} {
		if down[modifier] {
			key = modifier + "+" + key
		}
	}
	key = cmp.Or(sentAs[key], key)
	if key == "enter" || key == "ctrl+c" {
		return "", fmt.Errorf("%s always does what it does now: pick another key", key)
	}
	return key, nil
}

// baseKey spells the part after the modifiers. Shift with a letter alone becomes its capital.
func baseKey(base string, down map[string]bool) (key string, known bool) {
	if r, size := utf8.DecodeRuneInString(base); size > 0 && size == len(base) {
		switch {
		case down["ctrl"] || down["alt"]:
			r = unicode.ToLower(r)
		case down["shift"]:
			delete(down, "shift")
			return string(unicode.ToUpper(r)), unicode.IsLetter(r)
		}
		return string(r), unicode.IsGraphic(r)
	}
	key = strings.ToLower(base)
	key = cmp.Or(otherSpellings[key], key)
	number, err := strconv.Atoi(strings.TrimPrefix(key, "f"))
	isFunctionKey := key == "f"+strconv.Itoa(number) && err == nil && number >= 1 && number <= 20
	return key, isFunctionKey || slices.Contains(namedKeys, key)
}
