// Package lists has the loops over a slice that the standard library lacks. None changes the slice that it is given.
package lists

// Map converts each item.
func Map[T, R any](items []T, convert func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = convert(item)
	}
	return results
}

// Filter gives the items that keep accepts, or nil if there are none.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Count counts the items for which a test holds.
func Count[T any](items []T, holds func(T) bool) int {
	count := 0
	for _, item := range items {
		if holds(item) {
			count++
		}
	}
	return count
}

// Distinct gives the first item with each key.
func Distinct[T any, Key comparable](items []T, keyOf func(T) Key) []T {
	seen := map[Key]bool{}
	return Filter(items, func(item T) bool {
		key := keyOf(item)
		if seen[key] {
			return false
		}
		seen[key] = true
		return true
	})
}

// Group puts the items with one key together, in the order of each key's first.
func Group[T any, Key comparable](items []T, keyOf func(T) Key) [][]T {
	var groups [][]T
	groupAt := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		at, known := groupAt[key]
		if !known {
			at = len(groups)
			groupAt[key] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
