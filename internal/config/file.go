package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"signoff/internal/jsonvalue"
	"signoff/internal/textfile"
)

const maxFileBytes = 1 << 20

// File is the JSON value in a file of settings.
type File struct {
	gjson.Result
	// text has blanks in place of the comments and trailing commas, so every byte keeps its line.
	text []byte
}

// ReadJSON reads JSON that may have comments and trailing commas. A missing or blank file holds no value.
func ReadJSON(path string) (File, error) {
	text, err := textfile.ReadFile(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, nil
	}
	if err != nil {
		return File{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	file := File{text: pretty.Spec(text)}
	if len(bytes.TrimSpace(file.text)) == 0 {
		return File{}, nil
	}
	line, err := jsonvalue.Validate(file.text)
	if err != nil {
		return File{}, fmt.Errorf("%s is not valid JSON at line %d: mend it, or move it away", path, line)
	}
	file.Result = gjson.ParseBytes(file.text)
	return file, nil
}

func (f File) lineAt(offset int) int { return 1 + bytes.Count(f.text[:offset], []byte("\n")) }
