// Package keyring holds the keys that encrypt secrets at rest, and seals and opens values with AES-256-GCM.
package keyring

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Variable is the environment variable that gives a node its keys.
const Variable = "DULY_ENCRYPTION_KEY"

const keyBytes = 32

// Key is one key.
type Key struct {
	// ID tells keys apart, and gives nothing of them away.
	ID   string
	aead cipher.AEAD
}

// Ring is a node's keys, the one that it prefers first. It may be empty.
type Ring []Key

// Generate returns a new key, as Parse reads it.
func Generate() string {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // it never fails
	return base64.StdEncoding.EncodeToString(key)
}

// Parse reads keys that have commas or white space between them. Its error never quotes one.
func Parse(text string) (ring Ring, _ error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\ufeff' || unicode.IsSpace(r) })
	for i, part := range parts {
		raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(part, "="))
		if err != nil || len(raw) != keyBytes {
			return nil, fmt.Errorf("key %d of %d is not %d bytes in base64; copy it again whole, or make one with: duly key new",
				i+1, len(parts), keyBytes)
		}
		block, _ := aes.NewCipher(raw)                 // the size is right
		aead, _ := cipher.NewGCMWithRandomNonce(block) // the block is AES
		sum := sha256.Sum256(append([]byte("duly key id "), raw...))
		ring = ring.With(Ring{{ID: fmt.Sprintf("%x", sum[:4]), aead: aead}})
	}
	return ring, nil
}

// With returns the ring followed by those of more that it lacks.
func (r Ring) With(more Ring) Ring {
	for _, key := range more {
		if !slices.Contains(r.IDs(), key.ID) {
			r = append(slices.Clip(r), key)
		}
	}
	return r
}

// IDs names the keys, in order.
func (r Ring) IDs() []string {
	ids := make([]string, len(r))
	for i, key := range r {
		ids[i] = key.ID
	}
	return ids
}

// Sealed is an encrypted value: the ID of its key, a dot, and then the nonce and the ciphertext in base64.
type Sealed string

// KeyID names the key that opens it.
func (s Sealed) KeyID() string {
	id, _, _ := strings.Cut(string(s), ".")
	return id
}

// Seal encrypts a value, which then opens only for the same owner.
func (k Key) Seal(value []byte, owner string) Sealed {
	return Sealed(k.ID + "." + base64.RawURLEncoding.EncodeToString(k.aead.Seal(nil, nil, value, []byte(owner))))
}

// Open decrypts a value. It fails if the ring lacks its key, or if it has been changed.
func (r Ring) Open(s Sealed, owner string) (value []byte, ok bool) {
	id, text, _ := strings.Cut(string(s), ".")
	data, err := base64.RawURLEncoding.DecodeString(text)
	i := slices.IndexFunc(r, func(key Key) bool { return key.ID == id })
	if err != nil || i < 0 {
		return nil, false
	}
	value, err = r[i].aead.Open(nil, nil, data, []byte(owner))
	return value, err == nil
}
