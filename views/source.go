package views

import (
	"fmt"
	"slices"
	"strings"

	"signoff/internal/inbox"
	"signoff/internal/wording"
)

// profileColour is a colour that a profile can have, as terminal colours for each kind of background.
type profileColour struct{ name, unknown, dark, light string }

// The list is fixed, so that each is readable on dark and on light.
var profileColours = [...]profileColour{
	{"red", "160", "203", "160"}, {"orange", "166", "208", "166"}, {"yellow", "136", "220", "136"},
	{"green", "28", "77", "28"}, {"cyan", "30", "44", "30"}, {"blue", "26", "75", "26"},
	{"purple", "97", "141", "91"}, {"pink", "162", "212", "162"},
}

// CheckColour refuses a profile's colour that is not on the list. "" is no colour.
func CheckColour(name string) error {
	if name == "" || colourIndex(name) >= 0 {
		return nil
	}
	names := wording.Join(profileColours[:], ", ", func(colour profileColour) string { return colour.name })
	return fmt.Errorf("%.20q is not a colour that a profile can have: use one of %s", name, names)
}

func colourIndex(name string) int {
	return slices.IndexFunc(profileColours[:], func(colour profileColour) bool {
		return strings.EqualFold(colour.name, strings.TrimSpace(name))
	})
}

// SourceName is a deployment's short name, on its colour if it has one.
func SourceName(source *inbox.Source) Text {
	at := colourIndex(source.Colour)
	if at < 0 {
		return Strong.Of(source.Name)
	}
	return (firstProfileStyle + Style(at)).Of(source.Name)
}

// SourceTitle is a deployment's name with its address.
func SourceTitle(source *inbox.Source) Text {
	address, named := strings.CutPrefix(source.Title, source.Name+" · ")
	if !named {
		return Plain.Of(source.Title)
	}
	return SourceName(source).And(Plain, " · "+address)
}
