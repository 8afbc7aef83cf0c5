package reminder

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/sealing"
	"github.com/duly-scheduler/duly/internal/lib/linktoken"
	"github.com/duly-scheduler/duly/internal/store"
)

// LinkPath begins the path of every signed link. A token follows it.
const LinkPath = "/r/"

const linkLifetime = 30 * day

// The flags in a token.
const (
	flagFallback = 1 << iota
	flagWholeMessage
)

// linkSigner signs tokens.
type linkSigner struct {
	base string
	key  []byte
}

// linkClaims is what a token stands for.
type linkClaims struct {
	// step has only what names its task.
	step taskStep
	// wholeMessage takes in the reminders that the task carried.
	wholeMessage bool
	expiresAt    time.Time
}

func (l linkSigner) sign(r *reminder, t linkClaims) string {
	flags := int64(0)
	if t.step.Fallback {
		flags |= flagFallback
	}
	if t.wholeMessage {
		flags |= flagWholeMessage
	}
	numbers := linktoken.Numbers{t.step.Reminder, t.step.Plan, t.step.Number<<linktoken.FlagBits | flags, t.expiresAt.Unix() / 3600}
	// The number of a pruned reminder may be used again, so the signature covers more than that.
	mac := hmac.New(sha256.New, l.key)
	mac.Write(binary.BigEndian.AppendUint64(numbers.Bytes(), uint64(r.createdAt)))
	mac.Write([]byte(r.namespace + "/" + r.id))
	return numbers.Token(mac.Sum(nil))
}

// claimsOf says what a token claims. Only verify tells whether that is true.
func claimsOf(n linktoken.Numbers) linkClaims {
	return linkClaims{
		step:         taskStep{Reminder: n[0], Plan: n[1], Number: n[2] >> linktoken.FlagBits, Fallback: n[2]&flagFallback != 0},
		wholeMessage: n[2]&flagWholeMessage != 0, expiresAt: time.Unix(n[3]*3600, 0),
	}
}

// signers returns l, and its like for every stored key. There are several once an encryption key has been lost.
func (l linkSigner) signers(tx *store.Tx) ([]linkSigner, error) {
	keys, err := sealing.LinkKeys(tx)
	all := []linkSigner{l}
	for _, key := range keys {
		if !hmac.Equal(key, l.key) {
			all = append(all, linkSigner{l.base, key})
		}
	}
	return all, err
}

func (l linkSigner) hasSigned(r *reminder, t linkClaims, token string) bool {
	return hmac.Equal([]byte(l.sign(r, t)), []byte(token))
}

// verify returns errBadLink unless one of the keys has signed the token.
func (l linkSigner) verify(tx *store.Tx, r *reminder, t linkClaims, token string) error {
	if l.hasSigned(r, t, token) {
		return nil
	}
	signers, err := l.signers(tx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(signers, func(other linkSigner) bool { return other.hasSigned(r, t, token) }) {
		return errBadLink
	}
	return nil
}
