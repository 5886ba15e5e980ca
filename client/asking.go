package client

import (
	"encoding/json"
	"fmt"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/wording"
)

// JoinChoices writes several choices as one answer, with commas between them.
// A choice that has a comma or a quotation mark of its own is written as a JSON string.
func JoinChoices(choices []string) string {
	return wording.Join(choices, ", ", func(choice string) string {
		if !strings.ContainsAny(choice, `,"`) {
			return choice
		}
		return jsonvalue.Quote(choice)
	})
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
