package auth

import (
	"errors"
	"slices"
	"strings"
)

// These are why a provider's claims may not be enough to trust an address.
//
// English only: the console has its own words for each, with the remedy.
var (
	ErrUnverified      = errors.New("the provider gave no verified email address")
	ErrPersonalAccount = errors.New("this is a personal account on an address that its provider does not host")
	ErrEntraClaims     = errors.New("no address came that Entra vouches for")
	ErrEntraGuest      = errors.New("this is a guest whose address Entra does not vouch for")
	ErrEntraTenant     = errors.New("an issuer for many tenants vouches only for a member's email with xms_edov")
)

// vendor says by whose rules an ID token is read.
type vendor int

const (
	standard vendor = iota
	google
	entraTenant
	// entraShared is Entra's issuer common or organizations. Anyone can make a tenant, and sign in through those.
	entraShared
)

const (
	googleIssuer = "https://accounts.google.com"
	// personalTenant holds Microsoft's personal accounts.
	personalTenant = "9188040d-6c67-4c5b-b112-36a304b66dad"
)

// The domains whose mailboxes come with a personal account. Any other address was checked once, and may have changed hands since.
var (
	gmailDomains   = []string{"gmail.com", "googlemail.com"}
	outlookDomains = []string{"outlook.com", "hotmail.com", "live.com", "msn.com"}
)

// flag is a claim that providers write as a boolean, a text or a number.
type flag struct {
	given bool
	set   bool
}

func (f *flag) UnmarshalJSON(data []byte) error {
	text := strings.ToLower(strings.Trim(string(data), `"`))
	f.given = text != "null"
	f.set = text == "true" || text == "1"
	return nil
}

type claims struct {
	Email    string `json:"email"`
	Verified flag   `json:"email_verified"`
	// Workspace is the domain of a Google account that an organisation manages.
	Workspace string `json:"hd"`

	// The rest are Entra's.
	DomainVerified flag   `json:"xms_edov"`
	Principal      string `json:"upn"`
	Tenant         string `json:"tid"`
	Object         string `json:"oid"`
	Home           string `json:"idp"`
	Guest          flag   `json:"acct"`
}

// person is someone whom the provider vouches for.
type person struct {
	// addresses are in lower case. A new user is named by the first whose domain is allowed.
	addresses []string
	// account, if not empty, is an id that the provider never gives to anyone else.
	account string
	// workspace, if not empty, is the domain of the organisation that manages the account.
	workspace string
}

func (v vendor) isEntra() bool { return v == entraTenant || v == entraShared }

// vouch returns those parts of the claims that the provider has verified.
func (v vendor) vouch(c claims) (person, error) {
	if v.isEntra() {
		return v.vouchAsEntra(c)
	}
	// A broker in front of Entra may pass its claim on.
	verified := c.Verified.set || (!c.Verified.given && c.DomainVerified.set)
	var who person
	if verified {
		who.addresses = usableAddress(c.Email)
	}
	switch {
	case len(who.addresses) == 0:
		return person{}, ErrUnverified
	case v != google || slices.Contains(gmailDomains, domainOf(c.Email)):
		return who, nil
	case c.Workspace == "":
		return person{}, ErrPersonalAccount
	}
	who.workspace = strings.ToLower(c.Workspace)
	return who, nil
}

// vouchAsEntra never takes email alone, which any tenant's admin can set to any text.
// A member's principal name is at a domain that the tenant has verified, and also serves those who have no mailbox.
func (v vendor) vouchAsEntra(c claims) (person, error) {
	isHomeTenant := c.Home == "" || (c.Tenant != "" && strings.Contains(c.Home, c.Tenant))
	isMember := !c.Guest.set && isHomeTenant
	isPersonal := c.Tenant == personalTenant
	var who person
	if c.DomainVerified.set {
		who.addresses = usableAddress(c.Email)
	}
	if c.Object != "" {
		who.account = c.Tenant + "/" + c.Object
	}
	if v == entraTenant && isMember && !isPersonal {
		who.addresses = append(who.addresses, usableAddress(c.Principal)...)
	}
	hasNoAddress := len(who.addresses) == 0
	switch {
	case isPersonal && !slices.Contains(outlookDomains, domainOf(c.Email)):
		return person{}, ErrPersonalAccount
	case v == entraShared && !isPersonal && (hasNoAddress || !isMember):
		return person{}, ErrEntraTenant
	case hasNoAddress && !isMember:
		return person{}, ErrEntraGuest
	case hasNoAddress:
		return person{}, ErrEntraClaims
	}
	return who, nil
}

// usableAddress returns the address in lower case if it can name a user, and otherwise nothing.
func usableAddress(address string) []string {
	if !validEmail.MatchString(address) || !isUserName(address) {
		return nil
	}
	return []string{strings.ToLower(address)}
}

func domainOf(address string) string {
	_, domain, _ := strings.Cut(strings.ToLower(address), "@")
	return domain
}
