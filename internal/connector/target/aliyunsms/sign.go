package aliyunsms

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

const algorithm = "ACS3-HMAC-SHA256"

type accessKey struct{ id, secret string }

// call is a POST to / that has no body.
type call struct {
	host, action, version, nonce string
	at                           time.Time
	query                        url.Values
}

// sign gives the headers of a call, with its V3 signature.
func (k accessKey) sign(c call) outbound.Header {
	var header outbound.Header
	block, names := "host:"+c.host+"\n", "host"       // the endpoint sends this one itself
	for _, h := range []struct{ name, value string }{ // sorted by name
		{"x-acs-action", c.action},
		{"x-acs-content-sha256", hash("")},
		{"x-acs-date", c.at.UTC().Format(time.RFC3339)},
		{"x-acs-signature-nonce", c.nonce},
		{"x-acs-version", c.version},
	} {
		header = header.With(h.name, h.value)
		block += h.name + ":" + h.value + "\n"
		names += ";" + h.name
	}
	query := strings.ReplaceAll(c.query.Encode(), "+", "%20")
	canonical := strings.Join([]string{http.MethodPost, "/", query, block, names, hash("")}, "\n")
	mac := hmac.New(sha256.New, []byte(k.secret))
	mac.Write([]byte(algorithm + "\n" + hash(canonical)))
	signature := mac.Sum(nil)
	// English only: this is the vendor's protocol.
	authorization := fmt.Sprintf("%s Credential=%s,SignedHeaders=%s,Signature=%x", algorithm, k.id, names, signature)
	return header.With("Authorization", authorization)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
