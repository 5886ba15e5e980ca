package client

import (
	"encoding/json"
	"fmt"
	"strings"

	"signoff/internal/jsonvalue"
)

// JoinChoices writes several choices as one answer, with commas between them.
// A choice that has a comma or a quotation mark of its own is written as a JSON string.
func JoinChoices(choices []string) string {
	written := make([]string, len(choices))
	for i, choice := range choices {
		written[i] = choice
		if strings.ContainsAny(choice, `,"`) {
			quoted, _ := jsonvalue.Encode(choice) // a string always encodes
			written[i] = string(quoted)
		}
	}
	return strings.Join(written, ", ")
}

// CheckChange says why an asker that carries changes could not run this one.
func (a Asker) CheckChange(asked, changed json.RawMessage) error {
	if !a.KeepsArguments {
		return nil
	}
	kept := jsonvalue.ParseBytes(changed)
	for argument := range jsonvalue.ParseBytes(asked).Items() {
		if kept.Get(argument.Key).Type == jsonvalue.Absent {
			return fmt.Errorf("the program that asks cannot remove an argument, so %q has to stay", argument.Key)
		}
	}
	return nil
}
