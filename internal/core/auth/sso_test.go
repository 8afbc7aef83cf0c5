package auth

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func TestOnlyAnAddressThatIsVouchedForCounts(t *testing.T) {
	const ada, edov = `"email": "Ada@example.com"`, `, "xms_edov": true`
	const (
		member   = `, "tid": "t1", "idp": "https://sts.windows.net/t1/"`
		guest    = `, "tid": "t1", "idp": "live.com"`
		personal = `, "tid": "` + personalTenant + `"`
	)
	for _, c := range []struct {
		vendor       vendor
		claims, want string
		refusal      error
	}{
		{standard, ada + `, "email_verified": "true"`, "ada@example.com", nil},
		{standard, ada + edov, "ada@example.com", nil},
		{standard, ada + edov + `, "email_verified": false`, "", ErrUnverified},
		{standard, ada + `, "upn": "ada@example.com"`, "", ErrUnverified},
		{google, ada + `, "email_verified": true, "hd": "example.com"`, "ada@example.com", nil},
		{google, ada + `, "email_verified": true`, "", ErrPersonalAccount},
		{google, ada + `, "hd": "example.com"`, "", ErrUnverified},
		{google, `"email": "ada@Gmail.com", "email_verified": true`, "ada@gmail.com", nil},
		{entraTenant, ada + edov + member, "ada@example.com", nil},
		{entraTenant, ada + `, "xms_edov": "1", "upn": "a1@example.com"` + member, "ada@example.com a1@example.com", nil},
		{entraTenant, ada + `, "xms_edov": false, "upn": "eve@example.com"` + member, "eve@example.com", nil},
		{entraTenant, `"upn": "lin@example.com", "tid": "t1"`, "lin@example.com", nil},
		{entraTenant, ada + `, "email_verified": true, "preferred_username": "ada@example.com"` + member, "", ErrEntraClaims},
		{entraTenant, ada + edov + guest, "ada@example.com", nil},
		{entraTenant, ada + `, "upn": "ada@example.com"` + guest, "", ErrEntraGuest},
		{entraTenant, `"upn": "ada@example.com", "tid": "t1", "acct": 1`, "", ErrEntraGuest},
		{entraShared, ada + edov + member, "ada@example.com", nil},
		{entraShared, ada + `, "upn": "ada@example.com"` + member, "", ErrEntraTenant},
		{entraShared, ada + edov + guest, "", ErrEntraTenant},
		{entraShared, ada + edov + personal, "", ErrPersonalAccount},
		{entraShared, `"email": "ada@outlook.com"` + edov + personal, "ada@outlook.com", nil},
	} {
		var said claims
		if err := json.Unmarshal([]byte("{"+c.claims+"}"), &said); err != nil {
			t.Fatal(err)
		}
		if who, err := c.vendor.vouch(said); strings.Join(who.addresses, " ") != c.want || !errors.Is(err, c.refusal) {
			t.Errorf("vendor %d, %s: got %q and %v", c.vendor, c.claims, who.addresses, err)
		}
	}
}

var signingKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

// startEntra answers as Entra is documented to, for the tenant t1 and for organizations. A code is the claims that it yields.
func startEntra(t *testing.T) (url string) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	reply := func(w http.ResponseWriter, body map[string]string) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body)
	}
	publicKey := oidctest.PublicKey{PublicKey: signingKey().Public(), KeyID: "k", Algorithm: oidc.RS256}
	mux.Handle("/keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{publicKey}})
	mux.HandleFunc("/{tenant}/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		tenant := "t1"
		if r.PathValue("tenant") == "organizations" {
			tenant = anyTenant
		}
		reply(w, map[string]string{
			"issuer": server.URL + "/" + tenant + "/v2.0", "cloud_instance_name": "microsoftonline.com",
			"authorization_endpoint": server.URL + "/authorize", "token_endpoint": server.URL + "/token", "jwks_uri": server.URL + "/keys",
		})
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		signed := oidctest.SignIDToken(signingKey(), "k", oidc.RS256, r.FormValue("code"))
		reply(w, map[string]string{"access_token": "a", "id_token": signed})
	})
	return server.URL
}

func TestEntrasUsersSignIn(t *testing.T) {
	inEachWorld(t, func(w *world) {
		entra := startEntra(w.t)
		must(w.CreateUser(w.ctx, boss, wire.NewUser{Name: "ada@example.com", Role: wire.Operator, SSO: true}))
		type said = map[string]any
		for _, c := range []struct {
			tenant  string
			said    said
			want    string
			refusal error
		}{
			{"t1", said{"oid": "1", "email": "ada@example.com"}, "", ErrEntraClaims},
			{"t1", said{"oid": "1", "email": "ada@example.com", "xms_edov": true}, "ada@example.com", nil},
			{"example.com", said{"oid": "1", "upn": "ada.married@example.com"}, "ada@example.com", nil},
			{"t1", said{"oid": "2", "email": "ada@example.com", "xms_edov": true}, "", ErrOtherAccount},
			{"t1", said{"oid": "3", "upn": "lin@example.com"}, "lin@example.com", nil},
			{"t1", said{"oid": "4", "upn": "wu@example.com", "tid": "t2", "iss": entra + "/t2/v2.0"}, "", ErrProvider},
			{"organizations", said{"oid": "4", "email": "wu@example.com", "xms_edov": true, "tid": "t2"}, "", ErrProvider},
			{"organizations", said{"oid": "4", "email": "wu@example.com", "tid": "t2", "iss": entra + "/t2/v2.0"}, "", ErrEntraTenant},
			{"organizations", said{"oid": "5", "email": "wu@example.com", "xms_edov": true}, "wu@example.com", nil},
		} {
			config := SSOConfig{Issuer: entra + "/" + c.tenant + "/v2.0", ClientID: "duly", Allow: []string{"example.com=viewer"}}
			sso := must(w.NewSSO(w.ctx, config))
			page, challenge, err := sso.Begin(w.ctx)
			if err != nil || !strings.Contains(page, "profile") {
				w.t.Fatalf("began at %s: %v", page, err)
			}
			token := said{
				"iss": entra + "/t1/v2.0", "tid": "t1", "aud": "duly", "exp": time.Now().Add(time.Hour).Unix(), "nonce": challenge.Nonce,
			}
			maps.Copy(token, c.said)
			session, err := sso.Finish(w.ctx, challenge, challenge.State, string(must(json.Marshal(token))), home)
			if who, _ := w.Identify(w.ctx, session.Secret); who.Name != c.want || !errors.Is(err, c.refusal) {
				w.t.Errorf("%s, %v: signed in as %q: %v", c.tenant, c.said, who.Name, err)
			}
		}
	})
}

func TestADomainLetsInOnlyItsOwnWorkspace(t *testing.T) {
	inEachWorld(t, func(w *world) {
		config := SSOConfig{Issuer: googleIssuer, ClientID: "duly", Allow: []string{"example.com=viewer", "example.org=viewer"}}
		sso := must(w.NewSSO(w.ctx, config))
		var admitted []string
		for _, workspace := range []string{"other.example", "example.org", "example.com"} {
			err := w.writeInTurn(w.ctx, func(tx *store.Tx) error {
				return second(sso.admit(tx, person{addresses: []string{workspace + "@example.com"}, workspace: workspace}))
			})
			if err == nil {
				admitted = append(admitted, workspace)
			}
		}
		if !slices.Equal(admitted, []string{"example.org", "example.com"}) {
			w.t.Errorf("let in %v", admitted)
		}
	})
}
