package login

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/google/uuid"
)

// MinPrefix keeps a slip of the finger from naming an approval, or a standing one.
const MinPrefix = 4

// Reference is an approval as a person names it: by its id or the start of it, by NAME/ID, or by its link.
type Reference struct {
	// ID is in lower case, and only the start of one if Prefix.
	ID     string
	Prefix bool
	// LinkBase is the address in a link, and Deployment the name in NAME/ID. At most one of them is set.
	LinkBase, Deployment string
}

// ParseReference also takes the brackets and punctuation that cling to a link copied from chat or mail.
func ParseReference(text string) (Reference, error) {
	var reference Reference
	id := strings.Trim(text, " \t\r\n<>()\"'`.,…")
	base, rest, isLink := strings.Cut(id, "/console/")
	slash := strings.LastIndexByte(id, '/')
	switch {
	case isLink:
		address, err := parseAddress(base)
		if err != nil {
			return Reference{}, err
		}
		reference.LinkBase = address.String()
		if page, err := url.Parse(rest); err == nil {
			_, id, _ = strings.Cut(strings.TrimRight(page.Path, "/"), "approvals/")
		}
	case slash > 0 && !strings.Contains(id, "://"):
		reference.Deployment = id[:slash]
		id = id[slash+1:]
	}

	if whole, err := uuid.Parse(id); err == nil {
		reference.ID = whole.String()
		return reference, nil
	}
	reference.ID = strings.ToLower(id)
	reference.Prefix = true
	if isLink || len(id) < MinPrefix || strings.Trim(reference.ID, "0123456789abcdef-") != "" {
		return Reference{}, fmt.Errorf(
			"%.80q names no approval: give its id, at least the id's first %d characters, or its console link",
			text, MinPrefix)
	}
	return reference, nil
}

func (r Reference) fits(c candidate) bool {
	switch {
	case r.Deployment != "":
		return strings.EqualFold(r.Deployment, c.name)
	case r.LinkBase != "":
		return sameAddress(r.LinkBase, c.url) || sameAddress(r.LinkBase, c.consoleURL)
	}
	return true
}
