package login

import (
	"strconv"
	"strings"
)

// names hands out the names of deployments. Each is one word, and differs from the others in more than letter case.
type names map[string]bool

// claim takes the first of the wishes that is free, or else numbers the last.
func (n names) claim(wishes ...string) string {
	last := wishes[len(wishes)-1]
	for number := 2; ; number++ {
		for _, wish := range wishes {
			name := strings.Join(strings.Fields(wish), "-")
			if !n[strings.ToLower(name)] {
				n[strings.ToLower(name)] = true
				return name
			}
		}
		wishes = []string{last + "-" + strconv.Itoa(number)}
	}
}
