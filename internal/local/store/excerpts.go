package store

import (
	"slices"

	"signoff/client"
)

// The lines of files that come with an edit lie in its approval, beside the subject, until a prune removes them.

func checkFiles(files *client.FileReading) error {
	if files == nil {
		return nil
	}
	size, most := 0, 0
	for _, site := range files.Sites {
		most = max(most, len(site.Excerpts))
		for _, excerpt := range site.Excerpts {
			size += excerpt.Size()
		}
	}
	if len(files.Sites) > client.MaxEditSites || most > client.MaxExcerpts || size > client.MaxExcerptBytes {
		return BadInput("files can have up to %d sites of %d excerpts each, and %d KiB of text in all",
			client.MaxEditSites, client.MaxExcerpts, client.MaxExcerptBytes>>10)
	}
	return checkLength("note", files.Note)
}

func hasExcerpts(approval *client.Approval) bool {
	hasSome := func(site client.EditSite) bool { return site.Excerpts != nil }
	return approval.Extras.Files != nil && slices.ContainsFunc(approval.Extras.Files.Sites, hasSome)
}

// removeExcerpts keeps the counts. It counts 0 if another prune was quicker.
func (tx *Tx) removeExcerpts(id string) (count int) {
	approval := document[client.Approval](tx, `SELECT doc FROM approvals WHERE id = ? AND has_excerpts`, id)
	if approval == nil {
		return 0
	}
	approval.Extras.Files = approval.Extras.Files.WithoutExcerpts()
	return int(tx.exec(`UPDATE approvals SET has_excerpts = FALSE, doc = ? WHERE id = ?`, tx.approvalDoc(approval), id))
}

// removeReplayedExcerpts takes them out of the copies that are kept to answer a repeated decision.
func (tx *Tx) removeReplayedExcerpts() {
	tx.exec(`
		UPDATE replays SET answer = CAST(
			json_remove(CAST(answer AS TEXT), '$.approval.signoff.files', '$.nextApproval.signoff.files') AS BLOB)
		WHERE CAST(answer AS TEXT) ->> '$.approval.signoff.files' NOT NULL
			AND NOT (SELECT has_excerpts FROM approvals WHERE id = CAST(answer AS TEXT) ->> '$.approval.id')`)
}
