package store

import (
	"crypto/ed25519"
	"crypto/rand"
	_ "embed" // for the schema
	"errors"
	"fmt"

	"github.com/google/uuid"
)

// FormatVersion is the newest layout of the file that this program knows. SQLite keeps it as user_version.
const FormatVersion = 1

//go:embed schema.sql
var schema string

// Tenant is what a store holds exactly one of.
type Tenant struct {
	ID, OrgID   string
	signingSeed []byte
}

// SigningKey signs audit bundles.
func (t Tenant) SigningKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(t.signingSeed) }

// formatVersion is 0 for an empty file. It refuses one that this program must not touch.
func (tx *Tx) formatVersion() (int, error) {
	version, _ := one[int](tx, `PRAGMA user_version`)
	if version > FormatVersion {
		return 0, fmt.Errorf("it has format %d, and this signoff reads up to format %d: upgrade signoff", version, FormatVersion)
	}
	if tables, _ := one[int](tx, `SELECT count(*) FROM sqlite_schema`); version == 0 && tables > 0 {
		return 0, errors.New("it is another program's database: move it away")
	}
	return version, nil
}

// create lays out an empty file, unless another process got there first.
func (tx *Tx) create(defaultProject string) error {
	if version, err := tx.formatVersion(); err != nil || version > 0 {
		return err
	}
	tx.script(schema)
	tx.script(fmt.Sprintf(`PRAGMA user_version = %d`, FormatVersion))
	tx.Tenant = Tenant{ID: uuid.NewString(), OrgID: uuid.NewString(), signingSeed: make([]byte, ed25519.SeedSize)}
	rand.Read(tx.Tenant.signingSeed)
	tx.exec(`INSERT INTO tenant VALUES (?, ?, ?)`, tx.Tenant.ID, tx.Tenant.OrgID, tx.Tenant.signingSeed)
	_, err := tx.EnsureProject(defaultProject)
	return err
}
