package login

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/google/uuid"
)

// minPrefix keeps a slip of the finger from naming an approval.
const minPrefix = 4

// Reference is an approval as a person names it: by id, by the start of its id, or by its link.
type Reference struct {
	// ID is in lower case, and only the start of one if Prefix.
	ID     string
	Prefix bool
	// LinkBase is the deployment that a link names.
	LinkBase string
}

// ParseReference also takes the brackets and punctuation that cling to a link copied from chat or mail.
func ParseReference(text string) (Reference, error) {
	id := strings.Trim(text, " \t\r\n<>()\"'`.,…")
	var base string
	if before, after, isLink := strings.Cut(id, "/console/"); isLink {
		address, err := parseAddress(before)
		if err != nil {
			return Reference{}, err
		}
		if rest, err := url.Parse(after); err == nil {
			_, id, _ = strings.Cut(strings.TrimRight(rest.Path, "/"), "approvals/")
		}
		base = address.String()
	}
	if whole, err := uuid.Parse(id); err == nil {
		return Reference{ID: whole.String(), LinkBase: base}, nil
	}
	id = strings.ToLower(id)
	if base == "" && len(id) >= minPrefix && strings.Trim(id, "0123456789abcdef-") == "" {
		return Reference{ID: id, Prefix: true}, nil
	}
	return Reference{}, fmt.Errorf("%.80q names no approval: give its id, at least the id's first %d characters, or its console link", text, minPrefix)
}

// Link is an approval's address in the console.
func (l Login) Link(approvalID string) string {
	return l.ConsoleURL + "/console/approvals/" + url.PathEscape(approvalID)
}
