package store

import (
	"crypto/ed25519"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"

	"github.com/google/uuid"
)

// FormatVersion is the newest layout of the file that this program knows. SQLite keeps it as user_version.
const FormatVersion = 4

// migrations holds N.sql for each version N, which turns a store of the version before into one of N.
// A new store is made by running them all. Stores in use depend on a released one, so never edit it.
//
//go:embed migrations
var migrations embed.FS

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
		return 0, fmt.Errorf("it has format %d, and this signoff reads up to format %d: upgrade signoff",
			version, FormatVersion)
	}
	if version > 0 {
		return version, nil
	}
	tables, _ := one[int](tx, `SELECT count(*) FROM sqlite_schema`)
	if tables > 0 {
		return 0, errors.New("it is another program's database: move it away")
	}
	return 0, nil
}

// migrate brings the file to FormatVersion. All steps share the transaction, so a kill leaves the old
// version whole. It reads the version under the write lock, since another process may have got there first.
func (tx *Tx) migrate(defaultProject string) error {
	found, err := tx.formatVersion()
	if err != nil {
		return err
	}
	for version := found + 1; version <= FormatVersion; version++ {
		script, err := migrations.ReadFile(fmt.Sprintf("migrations/%d.sql", version))
		tx.check(err)
		tx.script(string(script))
		if version == 3 {
			tx.shareMessages()
		}
		tx.script(fmt.Sprintf(`PRAGMA user_version = %d`, version))
	}
	if found > 0 {
		return nil
	}
	tx.Tenant = Tenant{ID: uuid.NewString(), OrgID: uuid.NewString(), signingSeed: make([]byte, ed25519.SeedSize)}
	rand.Read(tx.Tenant.signingSeed)
	tx.exec(`INSERT INTO tenant VALUES (?, ?, ?)`, tx.Tenant.ID, tx.Tenant.OrgID, tx.Tenant.signingSeed)
	_, err = tx.EnsureProject(defaultProject)
	return err
}

func (tx *Tx) readTenant() (tenant Tenant) {
	tx.row(`SELECT id, org_id, signing_seed FROM tenant`, nil, &tenant.ID, &tenant.OrgID, &tenant.signingSeed)
	return tenant
}
