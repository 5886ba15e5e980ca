package views

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/internal/inspect"
	"signoff/internal/safetext"
)

// headlineText draws what a call does, for one line.
func headlineText(headline inspect.Headline) Text {
	var text Text
	for i, piece := range headline {
		if i > 0 {
			text = append(text, Span{gapBetween(headline[i-1], piece), Plain})
		}
		if piece.Label != "" {
			text = append(text, Span{piece.Label + " ", Dim})
		}
		text = append(text, Span{piece.Text, cmp.Or(pieceStyles[piece.Kind], Data)})
	}
	return text
}

func gapBetween(before, after inspect.Piece) string {
	if before.Kind == inspect.AddedPiece && after.Kind == inspect.RemovedPiece || after.Kind == inspect.MorePiece {
		return " "
	}
	return "  "
}

// pieceStyles has the kinds that are not shown as Data.
var pieceStyles = map[inspect.PieceKind]Style{
	inspect.AddedPiece:   added,
	inspect.RemovedPiece: removed,
	inspect.AmountPiece:  codeNumber,
	inspect.MorePiece:    Dim,
}

// lengthOf is roughly the cells that pieces take, each with the gap after it.
func lengthOf(pieces ...inspect.Piece) int {
	length := 0
	for _, piece := range pieces {
		length += utf8.RuneCountInString(piece.Text) + 2
		if piece.Label != "" {
			length += utf8.RuneCountInString(piece.Label) + 1
		}
	}
	return length
}

// leadOf is the pieces without which a headline would say little: the first, with its counts or its amount.
func leadOf(headline inspect.Headline) inspect.Headline {
	end := min(len(headline), 1)
	closeToFirst := []inspect.PieceKind{inspect.AddedPiece, inspect.RemovedPiece, inspect.AmountPiece}
	for end < len(headline) && slices.Contains(closeToFirst, headline[end].Kind) {
		end++
	}
	return headline[:end]
}

// shortened makes room in a headline for what tells it from its neighbours'. The result may still need cutting.
func shortened(headline inspect.Headline, neighbours []inspect.Headline, room int) inspect.Headline {
	if len(headline) == 0 || lengthOf(headline...)-2 <= room {
		return headline
	}
	// others has, for the first piece that each neighbour lacks, what that neighbour has in its place.
	others, last := map[int][]string{}, 0
	for _, neighbour := range neighbours {
		at := slices.IndexFunc(headline, func(piece inspect.Piece) bool { return !slices.Contains(neighbour, piece) })
		if at >= 0 {
			others[at] = append(others[at], counterpart(headline[at], neighbour))
			last = max(last, at)
		}
	}
	lead := len(leadOf(headline))
	last = max(last, lead-1)
	if lengthOf(headline[:last+1]...)-1 <= room {
		return withoutStump(slices.Clone(headline), room)
	}

	// The lead stays, and of the rest only what differs.
	var kept inspect.Headline
	var keptOthers [][]string
	for i, piece := range headline[:last+1] {
		if i >= lead && others[i] == nil {
			piece = leftOut
		}
		if i == 0 || piece != leftOut || kept[len(kept)-1] != leftOut {
			kept, keptOthers = append(kept, piece), append(keptOthers, others[i])
		}
	}
	if last < len(headline)-1 {
		room -= len(" .")
	}
	const leastDifference = 12
	for i := range kept {
		left := room - lengthOf(kept[:i]...)
		for j, later := range kept[i+1:] {
			if i+1+j < lead {
				left -= lengthOf(later)
			} else {
				left -= min(lengthOf(later), leastDifference)
			}
		}
		if i >= lead && left-len(kept[i].Label) < min(len(kept[i].Text)+1, leastDifference) {
			kept[i].Label = ""
		}
		kept[i].Text = shortenedText(kept[i], keptOthers[i], left-lengthOf(inspect.Piece{Label: kept[i].Label})+2)
	}
	if last < len(headline)-1 && !strings.HasSuffix(kept[len(kept)-1].Text, "…") {
		kept = append(kept, leftOut)
	}
	return kept
}

// leftOut stands for pieces that have no room.
var leftOut = inspect.Piece{Kind: inspect.MorePiece, Text: "…"}

// withoutStump ends a headline with a mark in place of a piece that would be cut in its label or its number.
func withoutStump(headline inspect.Headline, room int) inspect.Headline {
	const leastShown = 5
	for i := 1; i < len(headline); i++ {
		piece, left := headline[i], room-lengthOf(headline[:i]...)
		// Unless it is the last, a whole piece also needs room for the mark after it.
		over := lengthOf(piece) - left - 1
		if i == len(headline)-1 {
			over--
		}
		if over <= 0 {
			continue
		}
		isNumber := strings.Trim(piece.Text, "0123456789.+-") == ""
		if isNumber || utf8.RuneCountInString(piece.Text)-over < leastShown {
			return append(headline[:i], leftOut)
		}
		break
	}
	return headline
}

// counterpart is the text that another headline has for the same argument, or "".
func counterpart(piece inspect.Piece, other inspect.Headline) string {
	for _, candidate := range other {
		if candidate.Kind == piece.Kind && candidate.Key == piece.Key {
			return candidate.Text
		}
	}
	return ""
}

// shortenedText keeps a number whole, and the end of a path. Other texts keep the word in which they differ.
func shortenedText(piece inspect.Piece, others []string, room int) string {
	const shortest = 8
	room = max(room, shortest)
	if utf8.RuneCountInString(piece.Text) <= room || piece.Kind == inspect.AmountPiece {
		return piece.Text
	}
	if piece.Kind == inspect.FilePiece {
		end := endOf(piece.Text, room)
		if !slices.ContainsFunc(others, func(other string) bool { return endOf(other, room) == end }) {
			return end
		}
	}
	return safetext.Clip(showingDifference(piece.Text, others, room), room)
}

// showingDifference leaves out the middle of a text, if the word in which it parts from the others would not fit.
func showingDifference(text string, others []string, room int) string {
	const shortestHead, longestLead, visible = 3, 6, 8
	same := 0
	for _, other := range others {
		same = max(same, commonStart(text, other))
	}
	if utf8.RuneCountInString(text[:min(same+visible, len(text))]) < room {
		return text
	}
	// Leaving out a few letters would garble the start, to show little more of a difference that is in view.
	const worthLeavingOut = 16
	if utf8.RuneCountInString(text[:same]) < min(worthLeavingOut, room-1) {
		return text
	}
	from := same
	for from > 0 && same-from < longestLead {
		before, size := utf8.DecodeLastRuneInString(text[:from])
		if !unicode.IsLetter(before) && !unicode.IsDigit(before) {
			break
		}
		from -= size
	}
	// A short ending, such as a number, needs the word before it to be understood.
	if word := strings.LastIndexByte(text[:max(from-1, 0)], ' ') + 1; word > 0 && len(text)-word < room-shortestHead {
		from = word
	}
	tail := text[from:]
	head := max(room-utf8.RuneCountInString(tail)-2, room/3, shortestHead)
	return safetext.Clip(text[:from], head) + tail
}

// commonStart is the bytes of whole characters with which both texts start.
func commonStart(a, b string) int {
	for at, r := range a {
		if !strings.HasPrefix(b[min(at, len(b)):], string(r)) {
			return at
		}
	}
	return len(a)
}
