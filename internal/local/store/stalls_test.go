package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A signal cannot be aimed at so short a moment, so this holds the store's one connection instead.
func TestAStallInTheMiddleOfATickIsNoticed(t *testing.T) {
	s, err := Open("", Options{Throwaway: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	connection := <-s.writer
	defer func() { s.writer <- connection }()

	began := time.Now()
	s.watchForStalls(MinWait)
	require.Eventually(t, func() bool { return s.stalledUntil().After(began) }, 10*time.Second, 10*time.Millisecond)
}
