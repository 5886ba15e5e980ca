package client

import (
	"fmt"
	"strconv"
	"strings"
)

// Marker is what "Decided in a batch of N (batch ID)." says. It is zero for a decision made alone.
type Marker struct {
	Size  int
	Batch string
}

const markerOpening = "Decided in a batch of "

// String ends each rationale of a batch. People search the audit trail for these words.
func (m Marker) String() string {
	return fmt.Sprintf("%s%d (batch %s).", markerOpening, m.Size, m.Batch)
}

// SplitMarker takes a rationale apart: what the reviewer typed, and the marker at its end.
func SplitMarker(rationale string) (string, Marker) {
	start := strings.LastIndex(rationale, markerOpening)
	if start < 0 {
		return rationale, Marker{}
	}
	count, rest, _ := strings.Cut(strings.TrimSpace(rationale[start+len(markerOpening):]), " (batch ")
	batch, ends := strings.CutSuffix(rest, ").")
	size, err := strconv.Atoi(count)
	if !ends || err != nil {
		return rationale, Marker{}
	}
	return strings.TrimSpace(rationale[:start]), Marker{Size: size, Batch: batch}
}
