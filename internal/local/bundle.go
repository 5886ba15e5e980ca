package local

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"signoff/client"
	"signoff/internal/local/store"
)

const bundleSchemaVersion = "2.0.0"

type signingKey struct {
	KeyID        string `json:"keyId"`
	Algorithm    string `json:"algorithm"`
	PublicKeyPEM string `json:"publicKeyPem"`
	Fingerprint  string `json:"fingerprint"`
	Active       bool   `json:"active"`
}

func describeKey(private ed25519.PrivateKey) signingKey {
	der, _ := x509.MarshalPKIXPublicKey(private.Public()) // it fails only for a kind of key that it does not know
	sum := sha256.Sum256(der)
	return signingKey{
		KeyID: "signoff-" + hex.EncodeToString(sum[:6]), Algorithm: "ed25519", Active: true,
		PublicKeyPEM: string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})),
		Fingerprint:  "sha256:" + hex.EncodeToString(sum[:]),
	}
}

func signingKeys(tx *store.Tx, _ *call) (map[string][]signingKey, error) {
	return map[string][]signingKey{"data": {describeKey(tx.Tenant.SigningKey())}}, nil
}

// signedBundle is the envelope. Bundle holds the very bytes that were signed.
type signedBundle struct {
	ApprovalID       string    `json:"approvalId"`
	Kind             string    `json:"kind"`
	Bundle           []byte    `json:"bundle"`
	SchemaVersion    string    `json:"bundleSchemaVersion"`
	Algorithm        string    `json:"algorithm"`
	SigningKeyID     string    `json:"signingKeyId"`
	Signature        []byte    `json:"signature"`
	PublicKey        string    `json:"publicKey"`
	Canonicalization string    `json:"canonicalization"`
	ExportedAt       time.Time `json:"exportedAt"`
}

type bundleBody struct {
	SchemaVersion string           `json:"bundleSchemaVersion"`
	ExportedAt    time.Time        `json:"exportedAt"`
	Approval      *client.Approval `json:"approval"`
	// SubjectRefText keeps the key order and repeated keys that sorting takes from the approval.
	SubjectRefText string `json:"subjectRefText"`
	// ArgumentsText does the same for the arguments of a call that the reviewer changed.
	ArgumentsText string           `json:"argumentsText,omitempty"`
	Events        []store.Event    `json:"events"`
	Messages      []client.Message `json:"messages,omitempty"`
	// MessagesRemovedAt is when a prune took the messages that were asked for.
	MessagesRemovedAt time.Time `json:"messagesRemovedAt,omitzero"`
}

func auditBundle(tx *store.Tx, c *call) (*signedBundle, error) {
	options, err := decode[struct {
		SigningKeyID    string `json:"signingKeyId"`
		IncludeMessages bool   `json:"includeMessages"`
	}](c)
	if err != nil {
		return nil, err
	}
	body, err := gatherBundle(tx, c, options.IncludeMessages)
	if err != nil {
		return nil, err
	}
	private := tx.Tenant.SigningKey()
	key := describeKey(private)
	if options.SigningKeyID != "" && options.SigningKeyID != key.KeyID {
		return nil, store.Refuse(http.StatusNotFound, "signing-key-not-found", nil,
			"This runtime's only signing key is %s", key.KeyID)
	}
	signed := pretty.Ugly(pretty.PrettyOptions(tx.JSON(body), &pretty.Options{SortKeys: true}))
	return &signedBundle{
		ApprovalID: body.Approval.ID, Kind: "audit-bundle", Bundle: signed, SchemaVersion: bundleSchemaVersion,
		Algorithm: key.Algorithm, SigningKeyID: key.KeyID, Signature: ed25519.Sign(private, signed),
		PublicKey: key.PublicKeyPEM, Canonicalization: "sorted-key-json", ExportedAt: body.ExportedAt,
	}, nil
}

func gatherBundle(tx *store.Tx, c *call, includeMessages bool) (*bundleBody, error) {
	approval, err := getApproval(tx, c)
	if err != nil {
		return nil, err
	}
	if !approval.Status.Closed() {
		return nil, store.Refuse(http.StatusConflict, "approval-not-decided", store.Details{"approvalId": approval.ID},
			"Approval %s still waits, so there is nothing to sign yet", approval.ID)
	}
	// Verifiers compare this time as text, and clients write a fraction of a second back in their own ways.
	exportedAt := tx.Now.Truncate(time.Second)
	body := &bundleBody{
		SchemaVersion: bundleSchemaVersion, ExportedAt: exportedAt,
		Approval: approval, SubjectRefText: string(approval.SubjectRef),
		ArgumentsText: string(approval.Extras.Arguments),
	}
	for event := range tx.Events(store.EventFilter{ApprovalID: approval.ID}) {
		event.SubjectRef = nil
		// The chain may go on to tiers that the caller cannot read.
		if event.Role.Rank() <= c.caller.ReadsUpTo().Rank() {
			body.Events = append(body.Events, event)
		}
	}
	conversationID := gjson.GetBytes(approval.SubjectRef, "conversationId").Str
	if includeMessages && conversationID != "" {
		err = body.addMessages(tx, conversationID)
	}
	return body, err
}

func (b *bundleBody) addMessages(tx *store.Tx, conversationID string) error {
	conversation, err := tx.Conversation(conversationID)
	if err != nil {
		return err
	}
	b.MessagesRemovedAt = conversation.RemovedAt
	if !b.MessagesRemovedAt.IsZero() {
		return nil
	}
	refs, err := tx.MessageRefs(conversationID)
	b.Messages = tx.Messages(refs)
	return err
}
