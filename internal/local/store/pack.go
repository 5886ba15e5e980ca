package store

import (
	"bytes"
	"compress/flate"
	"io"
	"sync"
)

// The docs that pile up are packed: messages, conversations, runs, journals, events, and the approvals that nobody
// waits for. A packed doc is packedMark and then a DEFLATE stream. Any other is JSON, as all were up to format 2.
const packedMark = 0

// usualText is DEFLATE's dictionary, without which a doc of a few hundred bytes would hardly shrink.
// It is part of the file's format: with any edit, packed docs could not be read.
const usualText = `"scope":{},"status":"open","openedAt":"Z","turnCount":"agentVersion":"0.0.0",` +
	`"title":"Conversation with "kind":"tool-call","outcome":"ok","durationMs":"kind":"decided","outcome":"rejected",` +
	`"actorName":"Z","kind":"asked","agent":"","about":"Bash","approvalId":"","runId":"","role":"standard","actor":"` +
	`"rule":"the rule at rules.toml:"standing approval "standingId":"","flowId":"signoff.request",` +
	`"flowVersion":"1.0.0","status":"completed","dryRun":false,"completedAt":"kind":"run.started","payload":{},` +
	`"kind":"run.completed","payload":{},"timestamp":"kind":"wait.suspended","payload":{"tokenId":"kind":"wait.resumed",` +
	`"value":{"decided":"approve","decidedBy":"user:{"sequence":0,"role":"user","content":"role":"tool","content":"` +
	`Z","toolCall":{"toolId":"Bash","invocationId":"toolu_{"sequence":0,"role":"agent","content":{"text":"",` +
	`"toolCalls":[{"id":"call_","name":"Edit","arguments":{"file_path":"/home/","old_string":"","new_string":"` +
	`{"id":"","tenantId":"","projectId":"","subjectKind":"tool-call:pending","subjectRef":{"agentId":"",` +
	`"host":"Claude Code","session":"","conversationId":"","context":{"folder":"/Users/","toolId":"Bash",` +
	`"toolVersion":"0.0.1","arguments":{"command":"","description":""},"place":{"folder":"","root":"","repo":"",` +
	`"branch":"main","home":""}},"requiredRole":"standard","status":"approved","title":"Call of ",` +
	`"provenanceRef":{"runId":""},"waitTokenId":"","createdAt":"20Z","updatedAt":"20Z","decidedAt":"20Z",` +
	`"expiresAt":"20Z","decision":{"decision":"approve","rationale":"",` +
	`"reviewerId":"00000000-0000-0000-0000-000000000000","reviewerRoleAtDecision":"admin","decidedBy":"rule:",` +
	`"deciderName":""},"requestedBy":"service_account:","separateApprover":false,"signoff":{"asker":{"takes":true,` +
	`"reports":true,"carriesNote":true,"carriesChange":true},"decidedBy":{"name":"","reason":"","delivery":"taken"}}`

// A packer takes a megabyte to make, so both kinds are used again.
var (
	packers = sync.Pool{New: func() any {
		packer, _ := flate.NewWriterDict(nil, flate.DefaultCompression, []byte(usualText)) // the level is valid
		return packer
	}}
	unpackers = sync.Pool{New: func() any { return flate.NewReader(nil) }}
)

// packed is a value for a doc column that SQL need not look into.
func (tx *Tx) packed(record any) []byte {
	doc := bytes.NewBuffer([]byte{packedMark})
	packer := packers.Get().(*flate.Writer)
	defer packers.Put(packer)
	packer.Reset(doc)
	_, err := packer.Write(tx.JSON(record))
	tx.check(err)
	tx.check(packer.Close())
	return doc.Bytes()
}

// unpack gives the JSON of any doc.
func (tx *Tx) unpack(doc []byte) []byte {
	stream, isPacked := bytes.CutPrefix(doc, []byte{packedMark})
	if !isPacked {
		return doc
	}
	unpacker := unpackers.Get().(io.Reader)
	defer unpackers.Put(unpacker)
	tx.check(unpacker.(flate.Resetter).Reset(bytes.NewReader(stream), []byte(usualText)))
	text, err := io.ReadAll(unpacker)
	tx.check(err)
	return text
}
