package approval

import (
	"cmp"
	"path"
	"reflect"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
)

// noSetting is shared by all that say nothing of where they run, since it is a fifth of an entry's size.
var noSetting = &client.Setting{}

// setting copies what the screens show, so that it can outlive the body of a large approval.
func (s subjectRef) setting() *client.Setting {
	place := func(key string) string { return strings.Clone(s["place"].Get(key).Text) }
	setting := &client.Setting{
		Place: client.Place{
			Folder: place("folder"), Root: place("root"), Repo: place("repo"), Branch: place("branch"), Home: place("home"),
		},
		OutsideSandbox: s["outsideSandbox"].Text == "true" || inspect.AsksToLeaveSandbox(s["arguments"]),
		HostReason:     strings.Clone(s["hostReason"].Text),
	}
	if reflect.ValueOf(*setting).IsZero() {
		return noSetting
	}
	return setting
}

// Folder is where the call runs, or "".
func (e *Entry) Folder() string { return e.Setting.Place.Short(e.Setting.Place.Folder) }

// FolderInTree is Folder from the name of its working tree on, such as "shop/infra/prod".
func (e *Entry) FolderInTree() string {
	place := e.Setting.Place
	if place.Folder == "" {
		return ""
	}
	above := path.Dir(cmp.Or(place.Root, place.Folder))
	return strings.TrimPrefix(place.Folder, strings.TrimSuffix(above, "/")+"/")
}
