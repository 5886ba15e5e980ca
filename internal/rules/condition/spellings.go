package condition

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"signoff/client"
)

// The tests in this file search the text of a path, and so have to agree on every way to write it.

func (f *Facts) pathEndsWith(v *value, end string) (bool, error) {
	// So that .env ends with "/.env", as ./.env does.
	return f.search(v, end, func(spelling, end string) bool {
		return strings.HasSuffix("/"+strings.TrimPrefix(spelling, "/"), end)
	})
}

func (f *Facts) pathContains(v *value, part string) (bool, error) {
	switch {
	case strings.Contains(part, ".."):
		// Whoever looks for .. means the path as it was written.
		return strings.Contains(v.written, part), nil
	case part == "/":
		return strings.Contains(v.text, part), nil
	}
	// So that .git/config contains "/.git/", as ./.git/config does.
	return f.search(v, part, func(spelling, part string) bool {
		return strings.Contains("/"+strings.TrimPrefix(spelling, "/")+"/", part)
	})
}

// search also doubts a text that is there in another case, since the disks of macOS ignore case.
func (f *Facts) search(v *value, sought string, finds func(spelling, sought string) bool) (bool, error) {
	holds, err := f.inEverySpelling(v, sought, func(spelling string) bool { return finds(spelling, sought) })
	if !holds && err == nil && finds(strings.ToLower(v.text), strings.ToLower(sought)) {
		return false, v.dependsOnSpelling()
	}
	return holds, err
}

func (f *Facts) pathMatches(v *value, source string, pattern *regexp.Regexp) (bool, error) {
	holds, err := f.inEverySpelling(v, source, pattern.MatchString)
	switch {
	case holds || err != nil:
		return holds, err
	case pattern.MatchString(v.withWrittenEnds()):
		return false, v.dependsOnSpelling()
	case strings.HasPrefix(source, "^/") && !f.isPlaced(v):
		return false, v.notKnown()
	}
	return false, nil
}

// withWrittenEnds gives a cleaned path back the ./ that it started with, and the slash that it ended with.
func (v *value) withWrittenEnds() string {
	text := v.text
	if strings.HasPrefix(v.written, "./") {
		text = "./" + text
	}
	if strings.HasSuffix(v.written, "/") {
		text = strings.TrimSuffix(text, "/") + "/"
	}
	return text
}

// inEverySpelling holds if the path fits as it is written, and still does where its links lead.
// It cannot be judged if only one of the two fits. sought is the text or the pattern that fits looks for.
func (f *Facts) inEverySpelling(v *value, sought string, fits func(spelling string) bool) (bool, error) {
	holds := fits(v.text)
	if v.guessed {
		return holds, nil
	}
	namesHome := strings.Contains(sought, "~/")
	if !holds && namesHome && f.Place.Home == "" && startOf(v.text) != "~" {
		return false, v.notKnown()
	}
	place := f.Place.WithLinks(f.LinksOn, v.written)
	absolute, isPlaced := place.Expand(v.written)
	leadsTo, known := place.Resolve(v.written)
	switch {
	case len(v.written) > client.MaxPathLength, isPlaced && !known:
		return false, v.notKnown()
	case !isPlaced, holds && leadsTo == path.Clean(absolute):
		return holds, nil
	}

	spellings := []string{leadsTo}
	for _, folder := range []string{place.Folder, place.Root} {
		if inside, isInside := strings.CutPrefix(leadsTo, folder+"/"); isInside && folder != "" {
			spellings = append(spellings, inside)
		}
	}
	if namesHome {
		spellings = append(spellings, place.Short(leadsTo))
	}
	if holds != slices.ContainsFunc(spellings, func(spelling string) bool { return fits(v.inItsCase(spelling)) }) {
		return false, v.dependsOnSpelling()
	}
	return holds, nil
}
