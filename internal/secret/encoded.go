package secret

import (
	"strconv"
	"strings"
)

// fieldBytes is what a field of a link's query is made of. It has no sign that ends a shell's word.
var fieldBytes = setOf(lettersAndDigits + "_-+/=.~%:@")

// findEncoded gives the secrets that show once escapes such as %3D are read. depth is how often they may be nested.
func findEncoded(text string, depth int) (found []Span) {
	for end := 0; depth > 0; {
		next := strings.IndexByte(text[end:], '%')
		if next < 0 {
			break
		}
		start := end + next
		end = start + fieldBytes.span(text[start:])
		for start > 0 && fieldBytes[text[start-1]] {
			start--
		}
		decoded, offsets := decode(text[start:end])
		if len(decoded) == end-start {
			continue
		}
		for _, span := range find(decoded, depth-1) {
			found = append(found, Span{start + offsets[span.Start], start + offsets[span.End]})
		}
	}
	return found
}

// decode also gives the offset in the field of each byte, and of the end.
func decode(field string) (decoded string, offsets []int) {
	var bytes []byte
	for i := 0; i < len(field); i++ {
		bytes, offsets = append(bytes, field[i]), append(offsets, i)
		if field[i] == '%' && i+2 < len(field) {
			if escaped, err := strconv.ParseUint(field[i+1:i+3], 16, 8); err == nil {
				bytes[len(bytes)-1] = byte(escaped)
				i += 2
			}
		}
	}
	return string(bytes), append(offsets, len(field))
}
