// Package span reads lengths of time as people write them: 90s, 1h30m, 7d, "2 Hours".
package span

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// longest is far from where a Duration overflows.
	longest = 100 * 365 * day
)

var errNotASpan = errors.New("write a length of time, such as 90s, 15m, 1h30m or 7d")

// Parse reads a length of time. Every number but a lone 0 needs a unit.
func Parse(text string) (time.Duration, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if text == "0" {
		return 0, nil
	}
	var total float64
	var understood string
	for _, part := range regexp.MustCompile(`(\d*\.?\d+)([a-z]+)`).FindAllStringSubmatch(text, -1) {
		count, err := strconv.ParseFloat(part[1], 64)
		length := unit(part[2])
		if err != nil || length == 0 {
			return 0, errNotASpan
		}
		total += count * float64(length)
		understood += part[0]
	}
	if text == "" || understood != text || total > float64(longest) {
		return 0, errNotASpan
	}
	return time.Duration(total), nil
}

func unit(word string) time.Duration {
	switch word {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return 7 * day
	}
	return 0
}

// Flag is a length of time as the value of a command-line flag.
type Flag time.Duration

// Type is the word that --help puts after the flag.
func (f *Flag) Type() string { return "duration" }

// String leaves out the zeros at the end: 2h, not 2h0m0s.
func (f *Flag) String() string {
	if *f == 0 {
		return "0"
	}
	text := strings.Replace(time.Duration(*f).String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}

// Set reads the flag's value.
func (f *Flag) Set(text string) error {
	length, err := Parse(text)
	*f = Flag(length)
	return err
}
