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

// linkSigner signs the tokens in links.
type linkSigner struct {
	base string
	key  []byte
}

// linkClaims is what a token says.
type linkClaims struct {
	// step has only the fields that make up its task's id.
	step taskStep
	// wholeMessage says that the link also covers the members of the task's digest.
	wholeMessage bool
	// expiresAt is rounded down to the hour in a token.
	expiresAt time.Time
}

const secondsPerHour = 3600

func (l linkSigner) sign(r *reminder, claims linkClaims) string {
	numberAndFlags := claims.step.Number << linktoken.FlagBits
	if claims.step.Fallback {
		numberAndFlags |= flagFallback
	}
	if claims.wholeMessage {
		numberAndFlags |= flagWholeMessage
	}
	numbers := linktoken.Numbers{claims.step.Reminder, claims.step.Plan, numberAndFlags, claims.expiresAt.Unix() / secondsPerHour}
	// The number of a pruned reminder may be used again, so the signature also covers when it was made, and its id.
	mac := hmac.New(sha256.New, l.key)
	mac.Write(binary.BigEndian.AppendUint64(numbers.Bytes(), uint64(r.createdAt)))
	mac.Write([]byte(r.namespace + "/" + r.id))
	return numbers.Token(mac.Sum(nil))
}

// claimsOf reads the numbers that sign put in a token. Only verify tells whether they are true.
func claimsOf(numbers linktoken.Numbers) linkClaims {
	numberAndFlags := numbers[2]
	return linkClaims{
		step: taskStep{
			Reminder: numbers[0],
			Plan:     numbers[1],
			Number:   numberAndFlags >> linktoken.FlagBits,
			Fallback: numberAndFlags&flagFallback != 0,
		},
		wholeMessage: numberAndFlags&flagWholeMessage != 0,
		expiresAt:    time.Unix(numbers[3]*secondsPerHour, 0),
	}
}

// signers returns this signer, and one for each other stored key. There are several once an encryption key has been lost.
func (l linkSigner) signers(tx *store.Tx) ([]linkSigner, error) {
	keys, err := sealing.LinkKeys(tx)
	if err != nil {
		return nil, err
	}
	all := []linkSigner{l}
	for _, key := range keys {
		if !hmac.Equal(key, l.key) {
			all = append(all, linkSigner{l.base, key})
		}
	}
	return all, nil
}

func (l linkSigner) hasSigned(r *reminder, claims linkClaims, token string) bool {
	return hmac.Equal([]byte(l.sign(r, claims)), []byte(token))
}

// verify returns errBadLink unless one of the keys has signed the token.
func (l linkSigner) verify(tx *store.Tx, r *reminder, claims linkClaims, token string) error {
	if l.hasSigned(r, claims, token) {
		return nil
	}
	signers, err := l.signers(tx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(signers, func(other linkSigner) bool { return other.hasSigned(r, claims, token) }) {
		return errBadLink
	}
	return nil
}
