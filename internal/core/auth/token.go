package auth

import (
	"context"
	"crypto/rand"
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
		return token, problem.Field("name",
			"must be 1 to %d bytes without control characters; name whoever will use the token", maxNameBytes)
	}
	if err := checkRole(request.Role); err != nil {
		return token, err
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		within, err := findScope(tx, actor.Namespace, request)
		if err != nil {
			return err
		}
		token = insertToken(tx, actor, request, within)
		return nil
	})
	return token, err
}

func insertToken(tx *store.Tx, actor audit.Actor, request wire.NewToken, within *scope.Scope) wire.Token {
	token := wire.Token{
		ID:        uuid.Must(uuid.NewV7()).String(),
		Name:      request.Name,
		Role:      request.Role,
		CreatedAt: wire.UnixMilli(tx.Now()),
		CreatedBy: actor.Name,
		CreatedAs: actor.As,
		Token:     NewSecret(),
	}
	showScope(&token, within)
	sum := hashOf(token.Token)
	tx.Exec(`
		INSERT INTO tokens (id, namespace, name, role, hash, created_at, created_by, revoked_at, scope)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 0, $8)`,
		token.ID, actor.Namespace, token.Name, string(token.Role), sum[:], tx.Now(), actor.Signature(), encodeScope(within))

	detail := i18n.Say("%s %s", i18n.Value(token.Role), token.ID)
	if within != nil {
		detail = i18n.Say("%s %s", detail, within.Text())
	}
	audit.Record(tx, actor, audit.Entry{Action: "create", Kind: "Token", Name: token.Name, Detail: detail})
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
	if err != nil {
		return wire.List[wire.Token]{}, err
	}
	return store.NewList(tokens, size, func(i int) string { return tokens[i].ID }), nil
}

// RevokeToken ends the token with this id, or the only one with this name.
func (s *Service) RevokeToken(ctx context.Context, actor audit.Actor, idOrName string) error {
	// Revocations take turns, or the last two admins could revoke each other.
	return s.writeInTurn(ctx, func(tx *store.Tx) error {
		token, err := findToken(tx, actor.Namespace, idOrName)
		if err != nil {
			return err
		}
		tx.Exec(`UPDATE tokens SET revoked_at = $2 WHERE id = $1`, token.ID, tx.Now())
		audit.Record(tx, actor, audit.Entry{Action: "revoke", Kind: "Token", Name: token.Name, Detail: i18n.Verbatim(token.ID)})
		endGuestsOf(tx, audit.Actor{Namespace: actor.Namespace, Name: token.Name, As: asToken(token.ID)})
		return s.keepAnAdminAfterToken(tx, actor, token)
	})
}

// findToken prefers the token with this id, since another may have that id as its name.
func findToken(tx *store.Tx, namespace, idOrName string) (wire.Token, error) {
	tokens, err := loadTokens(tx, `(id = $2 OR name = $2)`, namespace, idOrName)
	if err != nil {
		return wire.Token{}, err
	}
	for _, token := range tokens {
		if token.ID == idOrName {
			return token, nil
		}
	}
	switch len(tokens) {
	case 0:
		return wire.Token{}, problem.NotFound("there is no token %s; see them with: duly token list", problem.Quote(idOrName))
	case 1:
		return tokens[0], nil
	}
	return wire.Token{}, problem.Conflict("%d tokens are named %s; revoke one by its id", len(tokens), problem.Quote(idOrName))
}

// shortIDLength is how much of a token's id is kept in the records of what it did. That is the id's end, which is random.
const shortIDLength = 8

func asToken(id string) wire.Acting {
	return wire.Acting{Kind: wire.ActorToken, Token: id[max(0, len(id)-shortIDLength):]}
}

// loadTokens returns the valid tokens that meet a condition. The first argument is the namespace.
func loadTokens(tx *store.Tx, condition string, args ...any) (tokens []wire.Token, err error) {
	err = tx.Query(`
		SELECT id, name, role, created_at, created_by, scope FROM tokens
		WHERE namespace = $1 AND revoked_at = 0 AND `+condition, args,
		func(row store.Row) error {
			var token wire.Token
			var createdAt int64
			var signature, storedScope string
			if err := row.Scan(&token.ID, &token.Name, &token.Role, &createdAt, &signature, &storedScope); err != nil {
				return err
			}
			within, err := decodeScope(storedScope)
			if err != nil {
				return err
			}
			showScope(&token, within)
			token.CreatedAt = wire.UnixMilli(createdAt)
			token.CreatedBy, token.CreatedAs = audit.Signer(signature)
			tokens = append(tokens, token)
			return nil
		})
	return tokens, err
}
