package auth

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const maxNameBytes = 100

// NewSecret returns the text of a new token.
func NewSecret() string { return "duly_" + strings.ToLower(rand.Text()) }

// CreateToken makes a token in the actor's namespace. Only its hash is kept.
func (s *Service) CreateToken(ctx context.Context, actor audit.Actor, request wire.NewToken) (token wire.Token, err error) {
	if strings.TrimSpace(request.Name) == "" || !plain.IsLine(request.Name, maxNameBytes) {
		return token, problem.Field("name", "must be 1 to %d bytes without control characters; name whoever will use the token", maxNameBytes)
	}
	if err := checkRole(request.Role); err != nil {
		return token, err
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		within, err := findScope(tx, actor.Namespace, request)
		if err == nil {
			token = insertToken(tx, actor, request, within)
		}
		return err
	})
	return token, err
}

func insertToken(tx *store.Tx, actor audit.Actor, request wire.NewToken, within *scope.Scope) wire.Token {
	token := wire.Token{
		ID: uuid.Must(uuid.NewV7()).String(), Name: request.Name, Role: request.Role,
		CreatedAt: wire.UnixMilli(tx.Now()), CreatedBy: actor.Name, CreatedAs: actor.As, Token: NewSecret(),
	}
	showScope(&token, within)
	detail := string(token.Role) + " " + token.ID
	if within != nil {
		detail += " " + within.String()
	}
	sum := hashOf(token.Token)
	tx.Exec(`INSERT INTO tokens (id, namespace, name, role, hash, created_at, created_by, revoked_at, scope) VALUES ($1, $2, $3, $4, $5, $6, $7, 0, $8)`,
		token.ID, actor.Namespace, token.Name, string(token.Role), sum[:], tx.Now(), actor.Signature(), encodeScope(within))
	audit.Record(tx, actor, audit.Entry{Action: "create", Kind: "Token", Name: token.Name, Detail: i18n.TODO(detail)})
	return token
}

// Tokens lists a namespace's valid tokens, oldest first.
func (s *Service) Tokens(ctx context.Context, namespace string, page wire.Page) (wire.List[wire.Token], error) {
	var after string
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return wire.List[wire.Token]{}, err
	}
	var tokens []wire.Token
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		tokens, err = loadTokens(tx, `id > $2 ORDER BY id LIMIT $3`, namespace, after, size+1)
		return err
	})
	return store.NewList(tokens, size, func(i int) string { return tokens[i].ID }), err
}

// RevokeToken ends the token with this id, or the only one with this name.
func (s *Service) RevokeToken(ctx context.Context, actor audit.Actor, idOrName string) error {
	return s.change(ctx, func(tx *store.Tx) error { // in turn, or the last two admins could revoke each other
		tokens, err := loadTokens(tx, `$2 IN (id, name)`, actor.Namespace, idOrName)
		if i := slices.IndexFunc(tokens, func(t wire.Token) bool { return t.ID == idOrName }); i >= 0 {
			tokens = tokens[i : i+1]
		}
		switch {
		case err != nil:
			return err
		case len(tokens) == 0:
			return problem.NotFound("there is no token %s; see them with: duly token list", problem.Quote(idOrName))
		case len(tokens) > 1:
			return problem.Conflict("%d tokens are named %s; revoke one by its id", len(tokens), problem.Quote(idOrName))
		}
		tx.Exec(`UPDATE tokens SET revoked_at = $2 WHERE id = $1`, tokens[0].ID, tx.Now())
		audit.Record(tx, actor, audit.Entry{Action: "revoke", Kind: "Token", Name: tokens[0].Name, Detail: i18n.TODO(tokens[0].ID)})
		endGuestsOf(tx, audit.Actor{Namespace: actor.Namespace, Name: tokens[0].Name, As: asToken(tokens[0].ID)})
		return s.keepAnAdminAfterToken(tx, actor, tokens[0])
	})
}

// shortID is how much of the end of a token's id each of its records keeps. That end is random.
const shortID = 8

func asToken(id string) wire.Acting {
	return wire.Acting{Kind: wire.ActorToken, Token: id[max(0, len(id)-shortID):]}
}

func loadTokens(tx *store.Tx, condition string, args ...any) (tokens []wire.Token, err error) {
	err = tx.Query(`SELECT id, name, role, created_at, created_by, scope FROM tokens WHERE namespace = $1 AND revoked_at = 0 AND `+condition,
		args, func(row store.Row) error {
			var token wire.Token
			var created int64
			var stored string
			if err := row.Scan(&token.ID, &token.Name, &token.Role, &created, &token.CreatedBy, &stored); err != nil {
				return err
			}
			within, err := decodeScope(stored)
			showScope(&token, within)
			token.CreatedAt = wire.UnixMilli(created)
			token.CreatedBy, token.CreatedAs = audit.Signer(token.CreatedBy)
			tokens = append(tokens, token)
			return err
		})
	return tokens, err
}
