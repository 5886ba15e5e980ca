package client

import (
	"strconv"
	"strings"
)

// Marker is what "Decided in a batch of N (batch ID)." says. It is zero for a decision made alone.
type Marker struct {
	Size  int
	Batch string
}

// SplitMarker takes a rationale apart: what the reviewer typed, and the marker at its end.
func SplitMarker(rationale string) (string, Marker) {
	const opening = "Decided in a batch of "
	start := strings.LastIndex(rationale, opening)
	if start < 0 {
		return rationale, Marker{}
	}
	count, rest, _ := strings.Cut(strings.TrimSpace(rationale[start+len(opening):]), " (batch ")
	batch, ends := strings.CutSuffix(rest, ").")
	size, err := strconv.Atoi(count)
	if !ends || err != nil {
		return rationale, Marker{}
	}
	return strings.TrimSpace(rationale[:start]), Marker{Size: size, Batch: batch}
}
