package cli

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	oneDay = 24 * time.Hour
	// longestSpan is far from where a Duration overflows.
	longestSpan = 100 * 365 * oneDay
)

// spanFlag is a length of time as people write it: 90s, 1h30m, 7d, "2 Hours".
type spanFlag time.Duration

func (s *spanFlag) Type() string { return "duration" }

func (s *spanFlag) String() string {
	if *s == 0 {
		return "0"
	}
	return strings.Replace(strings.Replace(time.Duration(*s).String(), "m0s", "m", 1), "h0m", "h", 1)
}

func (s *spanFlag) Set(text string) error {
	span, err := parseSpan(text)
	*s = spanFlag(span)
	return err
}

func parseSpan(text string) (time.Duration, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if text == "0" {
		return 0, nil
	}
	var total float64
	read := ""
	for _, part := range regexp.MustCompile(`(\d*\.?\d+)([a-z]+)`).FindAllStringSubmatch(text, -1) {
		count, err := strconv.ParseFloat(part[1], 64)
		if unit := spanUnit(part[2]); err == nil && unit > 0 {
			total, read = total+count*float64(unit), read+part[0]
		}
	}
	if text == "" || read != text || total > float64(longestSpan) {
		return 0, errors.New("write a length of time, such as 90s, 15m, 1h30m or 7d")
	}
	return time.Duration(total), nil
}

func spanUnit(word string) time.Duration {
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
		return oneDay
	case "w", "week", "weeks":
		return 7 * oneDay
	}
	return 0
}
