package reminder

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/duly-scheduler/duly/internal/task"
)

// LinkPath begins the path of every signed link. A token follows it.
const LinkPath = "/r/"

const (
	linkLasts = 30 * day
	// signatureBytes keeps a link short enough for an SMS. A guess can be tried only against the server.
	signatureBytes = 12
)

// The flags in a token.
const (
	flagFallback = 1 << iota
	flagWholeMessage
	flagBits = iota
)

var tokenText = base64.RawURLEncoding.Strict()

// links signs tokens. Those in people's mailboxes must keep working, so their form never changes.
type links struct {
	base string
	key  []byte
}

// ticket is what a token stands for.
type ticket struct {
	// rung has only what names its task.
	rung task.Rung
	// wholeMessage takes in the reminders that the task carried.
	wholeMessage bool
	expiresAt    time.Time
}

func (l links) sign(r *reminder, t ticket) string {
	flags := int64(0)
	if t.rung.Fallback {
		flags |= flagFallback
	}
	if t.wholeMessage {
		flags |= flagWholeMessage
	}
	token := make([]byte, 0, 64)
	for _, number := range [...]int64{t.rung.Reminder, t.rung.Plan, t.rung.Number<<flagBits | flags, t.expiresAt.Unix() / 3600} {
		token = binary.AppendUvarint(token, uint64(number))
	}
	// The number of a pruned reminder may be used again, so the signature covers more than that.
	mac := hmac.New(sha256.New, l.key)
	mac.Write(binary.BigEndian.AppendUint64(token, uint64(r.createdAt)))
	mac.Write([]byte(r.namespace + "/" + r.id))
	return tokenText.EncodeToString(mac.Sum(token)[:len(token)+signatureBytes])
}

// readToken says what a token claims. Only verify tells whether that is true.
func readToken(token string) (t ticket, ok bool) {
	data, err := tokenText.DecodeString(token)
	in := bytes.NewReader(data)
	var numbers [4]int64
	for i := 0; i < len(numbers) && err == nil; i++ {
		var number uint64
		number, err = binary.ReadUvarint(in)
		numbers[i] = int64(number)
	}
	return ticket{
		rung:         task.Rung{Reminder: numbers[0], Plan: numbers[1], Number: numbers[2] >> flagBits, Fallback: numbers[2]&flagFallback != 0},
		wholeMessage: numbers[2]&flagWholeMessage != 0, expiresAt: time.Unix(numbers[3]*3600, 0),
	}, err == nil && in.Len() == signatureBytes
}

func (l links) verify(r *reminder, t ticket, token string) bool {
	return hmac.Equal([]byte(l.sign(r, t)), []byte(token))
}
