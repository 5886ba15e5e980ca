// Package lazy puts off work that most runs never need, since a hook starts anew for each call.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a valid pattern when it is first used.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
