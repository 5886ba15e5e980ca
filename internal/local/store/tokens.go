package store

import (
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"strings"
	"time"
)

// Token is what is kept of a bearer token, beside the hash of its secret.
type Token struct {
	ID string `json:"id"`
	// Name is the agent's, or the person's when the token was made.
	Name string `json:"name"`
	// UserID is empty for an agent's token.
	UserID    string    `json:"userId,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	RevokedAt time.Time `json:"revokedAt,omitzero"`
}

// Expired reports whether the token's life is over at now.
func (t Token) Expired(now time.Time) bool { return !t.ExpiresAt.IsZero() && !now.Before(t.ExpiresAt) }

// digest needs no salt or stretching for a secret, which holds 128 random bits.
func digest[T string | []byte](data T) []byte {
	sum := sha256.Sum256([]byte(data))
	return sum[:]
}

// CreateToken makes a token for a person, or for the agent called name if userID is empty.
// The secret cannot be read again. A life of 0 has no end.
func (tx *Tx) CreateToken(name, userID string, life time.Duration) (token Token, secret string) {
	token = Token{ID: strings.ToLower(rand.Text()[:10]), Name: name, UserID: userID, CreatedAt: tx.Now}
	if life > 0 {
		token.ExpiresAt = tx.Now.Add(life)
	}
	secret = "signoff_agent_" + rand.Text()
	if userID != "" {
		secret = "signoff_person_" + rand.Text()
	}
	tx.exec(`INSERT INTO tokens VALUES (?, ?)`, digest(secret), tx.doc(token))
	tx.record(Event{Kind: EventToken, Outcome: "created", About: token.Name, TokenID: token.ID})
	return token, secret
}

// Tokens reads every token, oldest first.
func (tx *Tx) Tokens() []Token { return documents[Token](tx, `SELECT doc FROM tokens ORDER BY rowid`) }

// RevokeToken ends a token, given its id or its secret. Repeating it changes nothing.
func (tx *Tx) RevokeToken(idOrSecret string) (*Token, error) {
	const query = `SELECT doc FROM tokens WHERE doc ->> 'id' = lower(?) OR hash = ?`
	token := document[Token](tx, query, idOrSecret, digest(idOrSecret))
	if token == nil {
		// It is not quoted back, since it may be another store's secret.
		return nil, BadInput("There is no such token: signoff token list shows their ids")
	}
	if token.RevokedAt.IsZero() {
		token.RevokedAt = tx.Now
		tx.announced = true
		tx.exec(`UPDATE tokens SET doc = ? WHERE doc ->> 'id' = ?`, tx.doc(token), token.ID)
		tx.record(Event{Kind: EventToken, Outcome: "revoked", About: token.Name, TokenID: token.ID})
	}
	return token, nil
}

// Authenticate finds whom a secret belongs to.
func (tx *Tx) Authenticate(secret string) (Caller, error) {
	token := document[Token](tx, `SELECT doc FROM tokens WHERE hash = ?`, digest(secret))
	switch {
	case token == nil:
		return Caller{}, Refuse(http.StatusUnauthorized, "auth-missing", nil,
			"The bearer token is missing, or is not one of this runtime's")
	case !token.RevokedAt.IsZero():
		return Caller{}, Refuse(http.StatusUnauthorized, "auth-revoked", nil, "The token was revoked")
	case token.Expired(tx.Now):
		return Caller{}, Refuse(http.StatusUnauthorized, "auth-expired", nil, "The token has expired")
	case token.UserID == "":
		return Caller{Agent: token.Name}, nil
	default:
		return tx.Caller(token.UserID)
	}
}
