package sealing

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// keptFor is far longer than any service lets a refresh token lie unused.
const keptFor = 365 * 24 * time.Hour

// Renewals keeps refresh tokens for all nodes. Some providers replace the token in a target's settings each time that it is used.
//
// The newest is encrypted under a key that is derived from the given one. So the store holds nothing that opens it,
// a change of Duly's own keys does not touch it, and a newly given token starts afresh.
type Renewals struct{ DB *store.DB }

// derive gives a row's id and key. They depend on the service too, so that a token is never sent to another service.
func derive(service, given string) (id string, aead cipher.AEAD, err error) {
	const idBytes, keyBytes = 16, 32
	// English only: this is an input of the key, and must never change.
	derived, err := hkdf.Key(sha256.New, []byte(given), nil, "duly renewal "+service, idBytes+keyBytes)
	if err != nil {
		return "", nil, err
	}
	block, _ := aes.NewCipher(derived[idBytes:]) // the size is right
	aead, err = cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return "", nil, err
	}
	return hex.EncodeToString(derived[:idBytes]), aead, nil
}

// Latest returns the newest successor of a token, or else the token itself.
func (s Renewals) Latest(ctx context.Context, service, given string) (string, error) {
	id, aead, err := derive(service, given)
	if err != nil {
		return "", err
	}
	var sealed []byte
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		_, err := tx.Get(`SELECT sealed FROM renewals WHERE id = $1`, store.Args{id}, &sealed)
		return err
	})
	if err != nil {
		return given, err
	}
	token, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return given, nil // there is no row, or it is damaged
	}
	return string(token), nil
}

// Keep makes latest the successor of a token.
func (s Renewals) Keep(ctx context.Context, service, given, latest string) error {
	id, aead, err := derive(service, given)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		tx.Exec(`DELETE FROM renewals WHERE renewed_at < $1`, tx.Now()-keptFor.Milliseconds())
		tx.Exec(`
			INSERT INTO renewals (id, sealed, renewed_at) VALUES ($1, $2, $3)
			{on conflict (id) update} sealed = $2, renewed_at = $3`,
			id, aead.Seal(nil, nil, []byte(latest), nil), tx.Now())
		return nil
	})
}
