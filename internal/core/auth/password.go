package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// These are the limits of a password, in characters.
const (
	MinPassword = 10
	MaxPassword = 200
)

// Each hash takes a core and its memory, so a node works out only a few at once.
// Then a flood of sign-ins cannot starve deliveries.
const (
	hashesAtOnce = 2
	waitToHash   = 10 * time.Second
)

// ErrBusy says that a password could not be checked in time.
var ErrBusy = problem.New(http.StatusTooManyRequests, "this node is checking too many passwords; nothing was done, so try again shortly")

// cost is argon2id's. Each hash records its own, so it can be raised.
type cost struct{ kibibytes, passes uint32 }

var usualCost = cost{kibibytes: 19 << 10, passes: 2}

const (
	costFormat = "$argon2id$v=19$m=%d,t=%d,p=1$"
	saltBytes  = 16
)

// hash gives the PHC string. Normalising lets a password be typed with another keyboard or input method.
func (c cost) hash(password string, salt []byte) string {
	key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, c.passes, c.kibibytes, 1, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(costFormat+"%s$%s", c.kibibytes, c.passes, encode(salt), encode(key))
}

func checkPassword(password string) error {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > MaxPassword {
		return problem.Field("password", "must be %d to %d characters; a few unrelated words make a good one", MinPassword, MaxPassword)
	}
	return nil
}

// acquireHashSlot waits until this node may work out another hash.
func (s *Service) acquireHashSlot(ctx context.Context) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, waitToHash)
	defer cancel()
	if err := s.hashSlots.Acquire(ctx, 1); err != nil {
		return nil, ErrBusy
	}
	return func() { s.hashSlots.Release(1) }, nil
}

// hashPassword gives no hash for an empty password.
func (s *Service) hashPassword(ctx context.Context, password string) (string, error) {
	if password == "" {
		return "", nil
	}
	release, err := s.acquireHashSlot(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	return s.cost.hash(password, salt), nil
}

// matches does the same work when there is no stored hash, so that the time does not tell who has one.
func (s *Service) matches(stored, password string) bool {
	if utf8.RuneCountInString(password) > MaxPassword {
		return false
	}
	storedCost := s.cost
	salt := make([]byte, saltBytes)
	var saltAndKey string
	_, err := fmt.Sscanf(stored, costFormat+"%s", &storedCost.kibibytes, &storedCost.passes, &saltAndKey)
	if err == nil {
		encodedSalt, _, _ := strings.Cut(saltAndKey, "$")
		salt, _ = base64.RawStdEncoding.DecodeString(encodedSalt) // a damaged salt matches nothing
	}
	given := storedCost.hash(password, salt)
	return subtle.ConstantTimeCompare([]byte(given), []byte(stored)) == 1
}
