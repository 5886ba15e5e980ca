package login

import (
	"os"
	"slices"

	"signoff/internal/lists"
	"signoff/internal/textfile"
	"signoff/internal/xdg"
)

// readStores gives the embedded runtime's store, and then the default one if that is another file.
func (s *sources) readStores() []candidate {
	path, err := xdg.Store()
	stores := []candidate{{name: s.names.claim("local", "embedded"), store: path, err: err}}
	defaultPath, err := xdg.DefaultStore()
	if err == nil && !textfile.Same(path, defaultPath) {
		stores = append(stores, candidate{name: s.names.claim("local-default"), store: defaultPath})
	}
	return stores
}

func (s *sources) existingStores() []candidate {
	return slices.DeleteFunc(slices.Clone(s.stores), func(c candidate) bool {
		_, err := os.Stat(c.store)
		return err != nil
	})
}

// Stores gives the stores of the embedded runtime, whether they exist or not, and whichever logins the request picks.
func Stores(request Request) []Login {
	return lists.Map(readSources(request).stores, func(c candidate) Login { return Login{Name: c.name, Store: c.store} })
}
