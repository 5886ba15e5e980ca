package views

// FieldIndent is the cells before the text of a field.
const FieldIndent = 2

// FieldText is the rows in view of text that is being typed.
type FieldText struct {
	Rows      []Text
	CursorRow int
	// BeforeCursor is the start of the cursor's row.
	BeforeCursor string
}

// Field is text that is being typed, ready to draw, and the cursor's cell in it.
type Field struct {
	Lines            []Line
	CursorX, CursorY int
}

// Field makes typed text safe to draw, with its secrets showing. A row that is too wide, as it can be once
// its characters are spelled out, goes on in the next line. The cursor stays in view.
func (t *Theme) Field(text FieldText, most Size) Field {
	var field Field
	for y, row := range text.Rows {
		if y == text.CursorRow {
			before := t.fold(Data.Of(text.BeforeCursor), most.Width)
			field.CursorX = before[len(before)-1].width
			field.CursorY = len(field.Lines) + len(before) - 1
		}
		field.Lines = append(field.Lines, t.fold(row, most.Width)...)
	}
	top := max(field.CursorY-most.Height+1, 0)
	field.Lines = field.Lines[top:min(top+most.Height, len(field.Lines))]
	field.CursorY -= top
	return field
}

// fold breaks text at the width, and drops nothing that a line can hold.
func (t *Theme) fold(text Text, width int) []Line {
	lines := []Line{{}}
	for p := range t.WithSecrets().pieces(text) {
		for p.Text != "" {
			line := &lines[len(lines)-1]
			head, cells := t.cut(p.Text, width-line.width)
			if head == "" && line.width == 0 {
				break
			}
			line.add(head, p.Style, cells)
			p.Text = p.Text[len(head):]
			if p.Text != "" {
				lines = append(lines, Line{})
			}
		}
	}
	return lines
}

// Lead puts a prompt or a bar before a field's line.
func (t *Theme) Lead(lead Text, line Line) Line { return t.Fit(lead, FieldIndent+1).join(line) }
