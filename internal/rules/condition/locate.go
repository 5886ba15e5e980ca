package condition

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"signoff/client"
)

// The tests in this file ask where a path leads, however the call and the rule each spell it.

// pathTest compares two clean paths that set out from the same folder.
type pathTest func(called, wanted string) bool

func (f *Facts) samePath(a, b *value) (bool, error) {
	if a.text == "" || b.text == "" {
		return a.text == b.text, nil
	}
	if !a.isPath || a.name == "" && b.isPath {
		a, b = b, a
	}
	holds, err := f.locate(a, b.asWritten(), func(called, wanted string) bool { return called == wanted })
	if err != nil && !f.isPlaced(a) && differentNames(a.text, clean(b.text)) {
		return false, nil
	}
	return holds, err
}

// differentNames is true of two paths that are not the same file, wherever each sets out from.
func differentNames(a, b string) bool {
	hasName := func(text string) bool { return text != "." && strings.TrimSuffix(startOf(text), "/") != text }
	return hasName(a) && hasName(b) && !strings.EqualFold(path.Base(a), path.Base(b))
}

// pathStartsWith takes a folder to be inside itself, so that /etc starts with "/etc/".
func (f *Facts) pathStartsWith(v *value, start string) (bool, error) {
	if start == "" || start == "/" || strings.Trim(start, "./") == "" && strings.HasPrefix(start, "..") {
		// Every path leads below these, so such a rule asks how the path is written.
		if strings.IndexAny(v.written, "~$") == 0 {
			return false, v.notKnown()
		}
		return strings.HasPrefix(v.text+"/", start), nil
	}
	if start == "~" {
		start = "~/"
	}
	// What follows the last slash may be half a name.
	folder, half := path.Split(start)
	if strings.HasSuffix(folder, "://") {
		return strings.HasPrefix(v.text+"/", start), nil
	}
	return f.locate(v, cmp.Or(folder, "."), func(called, wanted string) bool {
		if wanted == "." {
			return strings.HasPrefix(called+"/", half)
		}
		return strings.HasPrefix(called+"/", strings.TrimSuffix(wanted, "/")+"/"+half)
	})
}

func (f *Facts) isPlaced(v *value) bool {
	_, known := f.Place.Expand(v.written)
	return known
}

// locate holds if the call's path really leads to where the rule's does. It cannot be judged if only another reading
// of the two fits: one that follows no link, counts from another folder or ignores case.
func (f *Facts) locate(v *value, wanted string, test pathTest) (bool, error) {
	called := strings.TrimPrefix(v.written, "file://")
	wanted = strings.TrimPrefix(wanted, "file://")
	_, calledIsPlaced := f.Place.Expand(called)
	_, wantedIsPlaced := f.Place.Expand(wanted)
	switch {
	case len(called) > client.MaxPathLength:
		return false, v.notKnown()
	case isURL(called) || isURL(wanted):
		return test(v.text, clean(wanted)), nil
	case !calledIsPlaced || !wantedIsPlaced:
		return compareAsWritten(v, called, clean(wanted), test)
	}

	place := f.Place.WithLinks(f.LinksOn, called, wanted)
	leadsTo, known := place.Resolve(called)
	if !known {
		return false, v.notKnown()
	}
	meant, _ := ruleSide(place, called).Resolve(wanted)
	if test(v.inItsCase(leadsTo), v.inItsCase(meant)) {
		return true, nil
	}
	fromRoot := place
	fromRoot.Folder = cmp.Or(place.Root, place.Folder)
	for _, calledAs := range readings(place, called) {
		for _, wantedAs := range slices.Concat(readings(place, wanted), readings(fromRoot, wanted)) {
			if test(calledAs, wantedAs) || test(strings.ToLower(calledAs), strings.ToLower(wantedAs)) {
				return false, v.dependsOnSpelling()
			}
		}
	}
	return false, nil
}

// ruleSide is the place from which a rule's own path is read. A relative one counts from the root, unless the call's
// is relative too. No link in the working tree is followed, or a link named docs could widen a rule for docs/.
func ruleSide(place client.Place, called string) client.Place {
	tree := cmp.Or(place.Root, place.Folder)
	if strings.IndexAny(called, "/~$") == 0 {
		place.Folder = tree
	}
	place.Links = slices.DeleteFunc(slices.Clone(place.Links), func(link client.Link) bool {
		return client.Within(link.Path, tree)
	})
	return place
}

// readings gives an absolute path with its links followed, and as it stands.
func readings(place client.Place, written string) []string {
	resolved, _ := place.Resolve(written)
	absolute, _ := place.Expand(written)
	return []string{resolved, path.Clean(absolute)}
}

// compareAsWritten is for paths of which one sets out from a folder that is not known.
func compareAsWritten(v *value, written, wanted string, test pathTest) (bool, error) {
	called := v.inItsCase(clean(written))
	start := startOf(wanted)
	switch {
	case strings.IndexAny(written, "~$") == 0 && strings.IndexAny(called, "~$") != 0:
		// Cleaning ~/../x gives x, which is somewhere else.
		return false, v.notKnown()
	case startOf(called) != start:
		if path.IsAbs(called) && !mayEndIn(called, path.Clean("./"+strings.TrimPrefix(wanted+"/", start)), test) {
			return false, nil
		}
		return false, v.notKnown()
	case test(called, wanted):
		return true, nil
	case test(strings.ToLower(called), strings.ToLower(wanted)):
		return false, v.dependsOnSpelling()
	}
	return false, nil
}

// mayEndIn reports whether a relative path fits an absolute one, counted from any of that one's folders.
func mayEndIn(absolute, relative string, test pathTest) bool {
	for rest, more := strings.ToLower(absolute), true; more; {
		_, rest, more = strings.Cut(rest, "/")
		if test(cmp.Or(rest, "."), strings.ToLower(relative)) {
			return true
		}
	}
	return false
}
