package email

import (
	"net/mail"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// maxAddressBytes is SMTP's own limit.
const maxAddressBytes = 254

// parseAddress reads exactly one address, with or without a name. It gives the domain in ASCII, and takes
// nothing else before the @, since few servers would relay it.
func parseAddress(text string) (_ *mail.Address, ok bool) {
	address, err := mail.ParseAddress(text)
	if err != nil || len(address.Name) > maxAddressBytes {
		return nil, false
	}
	local := address.Address[:strings.LastIndexByte(address.Address, '@')+1]
	host, err := idna.Lookup.ToASCII(domain(address))
	address.Address = local + host
	isASCII := !strings.ContainsFunc(local, func(r rune) bool { return r > unicode.MaxASCII })
	if err != nil || len(address.Address) > maxAddressBytes || !isASCII {
		return nil, false
	}
	return address, true
}

func domain(address *mail.Address) string {
	return address.Address[strings.LastIndexByte(address.Address, '@')+1:]
}

// path is an address as MAIL and RCPT take it: in angle brackets, and quoted if it needs to be.
func path(address *mail.Address) string { return (&mail.Address{Address: address.Address}).String() }
