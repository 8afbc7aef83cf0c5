// Package linktoken knows the form of the tokens in reminders' links, so that none is stored or shown as it was sent.
package linktoken

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// SignatureBytes keeps a link short enough for an SMS. A guess can be tried only against the server.
const SignatureBytes = 12

const (
	// FlagBits is how many bits of a token's third number are flags.
	FlagBits = 2
	// longest is the most characters that a token has.
	longest = 72
	// publicChars is how many of a token's first characters come before its signature, at least.
	publicChars = 8
)

var encoding = base64.RawURLEncoding.Strict()

// Numbers are what a token says: its reminder, its plan, its rung with the flags, and the hour in which it expires.
// Those in people's mailboxes must keep working, so the form never changes.
type Numbers [4]int64

// Bytes are what the signature follows.
func (n Numbers) Bytes() []byte {
	data := make([]byte, 0, 64)
	for _, number := range n {
		data = binary.AppendUvarint(data, uint64(number))
	}
	return data
}

// Token adds the beginning of a signature.
func (n Numbers) Token(signature []byte) string {
	return encoding.EncodeToString(append(n.Bytes(), signature[:SignatureBytes]...))
}

// readNumbers also returns how many bytes a token with them has.
func readNumbers(data []byte) (n Numbers, size int, ok bool) {
	for i := range n {
		number, read := binary.Uvarint(data[size:])
		if read <= 0 {
			return n, 0, false
		}
		n[i] = int64(number)
		size += read
	}
	return n, size + SignatureBytes, true
}

// Read says what a token claims, which may not be true.
func Read(token string) (n Numbers, ok bool) {
	data, err := encoding.DecodeString(token)
	n, size, ok := readNumbers(data)
	return n, ok && err == nil && size == len(data)
}

// Seal returns a token of the same length and numbers that opens nothing. Only with the signing key can the first be made again.
func Seal(token string) string {
	n, _ := Read(token)
	sum := sha256.Sum256([]byte(token))
	return n.Token(sum[:])
}

// SealAll seals these tokens wherever a text has them.
func SealAll(text string, tokens []string) string {
	for _, token := range tokens {
		text = strings.ReplaceAll(text, token, Seal(token))
	}
	return text
}

// words are where a token may begin: after any other character, or after a slash that is percent-encoded.
var words = regexp.MustCompile(`(%2[Ff])?([\w-]{24,})`)

// Replace puts what with returns in the place of all that has the form of a token.
func Replace(text string, with func(token string, n Numbers) string) string {
	return words.ReplaceAllStringFunc(text, func(match string) string {
		word := match
		if match[0] == '%' {
			word = match[len("%2F"):]
		}
		head, _ := encoding.DecodeString(word[:min(len(word), longest)&^3])
		_, size, _ := readNumbers(head)
		token := word[:min(len(word), encoding.EncodedLen(size))]
		n, ok := Read(token)
		if !ok {
			return match
		}
		return match[:len(match)-len(word)] + with(token, n) + word[len(token):]
	})
}

// Mask hides these tokens in what a receiver has answered, even one that was cut short.
func Mask(text string, tokens []string) string {
	for _, token := range tokens {
		text = strings.ReplaceAll(text, token, wire.Masked)
	}
	for _, token := range tokens {
		for length := len(token) - 1; length > len(token)-SignatureBytes && strings.Contains(text, token[:publicChars]); length-- {
			text = strings.ReplaceAll(text, token[:length], wire.Masked)
		}
	}
	return text
}
