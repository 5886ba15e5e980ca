package store

import (
	"fmt"
	"net/http"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// Details are a refusal's facts, for programs.
type Details map[string]string

// Refuse makes the error that a broken rule answers with.
func Refuse(status int, code string, details Details, format string, args ...any) error {
	refusal := &client.Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
	if details != nil {
		refusal.Details, _ = jsonvalue.Encode(details) // strings always encode
	}
	return refusal
}

// BadInput refuses a value.
func BadInput(format string, args ...any) error {
	return Refuse(http.StatusBadRequest, client.CodeBadInput, nil, format, args...)
}

// Denied refuses a caller.
func Denied(reason string) error {
	return Refuse(http.StatusForbidden, client.CodePermissionDenied, Details{"reason": reason}, "%s", reason)
}

// NotFound refuses an id, with the code <thing>-not-found.
func NotFound(thing, id string) error {
	return Refuse(http.StatusNotFound, thing+"-not-found", Details{thing + "Id": id}, "No %s has the id %.80s", thing, id)
}

// found turns a missing record into its refusal.
func found[T any](record *T, thing, id string) (*T, error) {
	if record == nil {
		return nil, NotFound(thing, id)
	}
	return record, nil
}
