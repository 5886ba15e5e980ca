package client

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
)

const lackingPath = "/signoff/v1/messages/lacking"

// CodeMessagesUnknown refuses an outline that names a message which the runtime does not have.
const CodeMessagesUnknown = "messages-unknown"

// The limits of the conversation that comes with a request.
const (
	MaxTranscriptMessages = 1000
	// MaxTranscriptBytes counts the messages' contents.
	MaxTranscriptBytes = 512 << 10
)

const (
	digestBytes = 12
	// A passage has usualPassage messages on average, and never more than longestPassage.
	usualPassage   = 16
	longestPassage = 64
	// smallTranscript is a size of contents that costs less to send than to ask about.
	smallTranscript = 2 << 10
)

// Transcript is the end of an agent's conversation, oldest first. The runtime numbers the messages.
type Transcript struct {
	Messages []Message `json:"messages"`
	// Outline, if set, lists the conversation as digests of passages and of single messages.
	// Messages then holds only those that the runtime lacks.
	Outline []Digest `json:"outline,omitempty"`
	// Whole is true if no message, and no part of one, is left out.
	Whole bool `json:"whole,omitempty"`
}

// Digest names a message, or a passage, by what it holds.
type Digest string

// Digests is both a question about what the runtime lacks, and its answer.
type Digests struct {
	Digests []Digest `json:"digests"`
}

// Digest leaves out the sequence, which changes when the start of a conversation is cut off.
func (m Message) Digest() Digest {
	m.Sequence = 0
	encoded, _ := jsonvalue.Encode(m) // a message that does not encode is never sent or stored either
	sum := sha256.Sum256(encoded)
	return digestOf(sum[:])
}

func digestOf(sum []byte) Digest {
	return Digest(base64.RawURLEncoding.EncodeToString(sum[:digestBytes]))
}

// Passage is some messages that follow each other, so that one digest can stand for them all.
type Passage struct {
	Digest   Digest
	Messages []Message
	// Digests has one for each message.
	Digests []Digest
}

// Passages cuts a conversation into passages. Where one ends depends on its last message, not on a count from the
// start. So two conversations share all passages but those where they start, end or differ.
func Passages(messages []Message) (passages []Passage) {
	var digests []Digest
	all := sha256.New()
	for i, message := range messages {
		digest := message.Digest()
		digests = append(digests, digest)
		all.Write([]byte(digest))
		if endsPassage(digest) || len(digests) == longestPassage || i == len(messages)-1 {
			passages = append(passages, Passage{digestOf(all.Sum(nil)), messages[i+1-len(digests) : i+1], digests})
			digests = nil
			all.Reset()
		}
	}
	return passages
}

func endsPassage(digest Digest) bool {
	sum, _ := base64.RawURLEncoding.DecodeString(string(digest)) // it was encoded here
	return sum[0]%usualPassage == 0
}

// abridge leaves out the messages that the runtime has from this agent already.
// It gives nil if that is not worth it, or if the runtime does not say what it lacks.
func (c *Client) abridge(ctx context.Context, whole *Transcript) *Transcript {
	if whole == nil || whole.Outline != nil || contentBytes(whole.Messages) <= smallTranscript {
		return nil
	}
	passages := Passages(whole.Messages)
	asked := lists.Map(passages, func(passage Passage) Digest { return passage.Digest })
	lacking, err := c.lacking(ctx, asked)
	if err != nil {
		return nil
	}

	abridged := &Transcript{Whole: whole.Whole}
	asked = nil
	var messages []Message
	for _, passage := range passages {
		if !slices.Contains(lacking, passage.Digest) {
			abridged.Outline = append(abridged.Outline, passage.Digest)
			continue
		}
		abridged.Outline = append(abridged.Outline, passage.Digests...)
		asked = append(asked, passage.Digests...)
		messages = append(messages, passage.Messages...)
	}
	lacking, err = c.lacking(ctx, asked)
	if err != nil || len(lacking) == len(whole.Messages) {
		return nil
	}
	for i, message := range messages {
		if slices.Contains(lacking, asked[i]) {
			abridged.Messages = append(abridged.Messages, message)
		}
	}
	return abridged
}

func (c *Client) lacking(ctx context.Context, digests []Digest) ([]Digest, error) {
	if len(digests) == 0 {
		return nil, nil
	}
	answer, err := post[Digests](ctx, c, lackingPath, Digests{digests})
	if err != nil {
		return nil, err
	}
	return answer.Digests, nil
}

func contentBytes(messages []Message) (size int) {
	for _, message := range messages {
		size += len(message.Content)
	}
	return size
}
