package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// These limit the wrong guesses in a window, which begins with the first of them.
// One address cannot use up the limit of a name. So it takes several addresses to keep a user out of a new browser.
const (
	guessWindow       = 5 * time.Minute
	guessesPerBrowser = 5 // at one name: from one address, or from one marked browser
	guessesPerName    = 20
	guessesPerAddress = 30
)

// Throttled says that there have been too many wrong guesses.
type Throttled struct{ Wait time.Duration }

// English only: the console has its own words for it.
func (t Throttled) Error() string {
	return fmt.Sprintf("there have been too many wrong passwords; wait for %s", t.Wait)
}

// bucket is a row of the table guesses, with its limit.
type bucket struct {
	key   hash
	limit int64
}

// buckets are what a guess counts against.
// A browser in which the user has signed in before has its own, which no stranger can fill.
func (u user) buckets(attempt Attempt) []bucket {
	nonce, _, _ := strings.Cut(attempt.Mark, ".")
	isKnownBrowser := hmac.Equal([]byte(attempt.Mark), []byte(u.mark(nonce))) && u.password != ""
	if isKnownBrowser {
		return []bucket{{hashOf("browser " + attempt.Mark), guessesPerBrowser}}
	}
	address := attempt.From.String()
	if network, err := attempt.From.Prefix(64); err == nil && attempt.From.Is6() { // one subscriber has a whole /64
		address = network.String()
	}
	return []bucket{
		{hashOf("pair " + address + " " + attempt.Name), guessesPerBrowser},
		{hashOf("name " + attempt.Name), guessesPerName},
		{hashOf("address " + address), guessesPerAddress},
	}
}

// mark is signed with the password's salted hash, so it needs no row, and a new password voids it.
func (u user) mark(nonce string) string {
	signature := hmac.New(sha256.New, []byte(u.password))
	signature.Write([]byte(nonce))
	return nonce + "." + hex.EncodeToString(signature.Sum(nil))
}

// countGuess returns Throttled if a bucket is full. It does not count such a guess, so trying again never makes the wait longer.
func countGuess(tx *store.Tx, buckets []bucket) error {
	var wait int64
	for _, b := range buckets {
		var endsAt int64
		_, err := tx.Get(`SELECT ends_at FROM guesses WHERE bucket = $1 AND made >= $2`, store.Args{b.key[:], b.limit}, &endsAt)
		if err != nil {
			return err
		}
		wait = max(wait, endsAt-tx.Now())
	}
	if wait > 0 {
		return Throttled{Wait: time.Duration(wait) * time.Millisecond}
	}
	tx.Exec(`DELETE FROM guesses WHERE ends_at <= $1`, tx.Now())
	for _, b := range buckets {
		tx.Exec(`INSERT INTO guesses (bucket, made, ends_at) VALUES ($1, 1, $2) {on conflict (bucket) update} made = guesses.made + 1`,
			b.key[:], tx.Now()+guessWindow.Milliseconds())
	}
	return nil
}

// uncountGuess takes back a guess that was right. It does not clear the wrong ones,
// or someone could sign in to their own account to get more guesses at other accounts.
func uncountGuess(tx *store.Tx, buckets []bucket) {
	for _, b := range buckets {
		tx.Exec(`UPDATE guesses SET made = made - 1 WHERE bucket = $1 AND made > 0`, b.key[:])
	}
}
