package inspect

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
)

// Identity is a digest of a call. It can be a map's key.
type Identity [sha256.Size]byte

// maxOrderedList is the size past which a list is compared as it is written, to bound the work on a huge one.
const maxOrderedList = 128 << 10

// Identify digests a call. Key order, spacing, escapes and trailing zeros make no difference.
// The order of a list does, and so does that of a repeated key's values.
// What a model says about a shell line, and how long it will wait for it, are left out.
func Identify(tool string, arguments jsonvalue.Value) Identity {
	if arguments.Type != jsonvalue.Object {
		return sha256.Sum256(appendCanonical(appendText(nil, tool), arguments, trimZeros))
	}
	members := slices.Collect(arguments.Items())
	if slices.ContainsFunc(members, holdsCommand) {
		members = slices.DeleteFunc(members, isRemark)
	}
	return identifyMembers(tool, members)
}

func identifyMembers(tool string, members []jsonvalue.Value) Identity {
	return sha256.Sum256(appendItems(append(appendText(nil, tool), byte(jsonvalue.Object)), members, trimZeros))
}

// IdentifyStrictly leaves nothing out, and tells 5 from 5.0. Only key order, spacing and escapes make no difference.
func IdentifyStrictly(value jsonvalue.Value) Identity {
	return sha256.Sum256(appendCanonical(nil, value, keepZeros))
}

// zeros says what becomes of those at the end of a fraction.
type zeros bool

const trimZeros, keepZeros zeros = true, false

func isRemark(member jsonvalue.Value) bool {
	return !member.Container() && Among(PlainKey(member.Key), remarkKeys)
}

// In tells apart the calls that have the same text and run in different folders.
func (i Identity) In(folder string) Identity { return sha256.Sum256(appendText(i[:], folder)) }

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

func appendCanonical(out []byte, value jsonvalue.Value, trailing zeros) []byte {
	isHuge := len(value.Text) > maxOrderedList
	isDecimal := value.Type == jsonvalue.Number && strings.Contains(value.Text, ".")
	switch {
	case isDecimal && trailing == trimZeros && !strings.ContainsAny(value.Text, "eE"):
		value.Text = strings.TrimSuffix(strings.TrimRight(value.Text, "0"), ".")
	case value.Type == jsonvalue.Array && isHuge:
		value.Type = jsonvalue.Nested
	}
	out = append(out, byte(value.Type))
	if !value.Container() {
		return appendText(out, value.Text)
	}
	return appendItems(out, slices.Collect(value.Items()), trailing)
}

func appendItems(out []byte, items []jsonvalue.Value, trailing zeros) []byte {
	const itemFollows, end = 1, 0
	slices.SortStableFunc(items, func(a, b jsonvalue.Value) int { return cmp.Compare(a.Key, b.Key) })
	for _, item := range items {
		out = appendCanonical(appendText(append(out, itemFollows), item.Key), item, trailing)
	}
	return append(out, end)
}
