package reminder

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/linktoken"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A link's token is stored only in a sealed form, which is of no use: in an inbox's message, or in a follow-up's payload.
// This file signs it again for whoever may use it.

// unsealed is the real token behind a sealed one, with the name of its reminder's policy.
type unsealed struct {
	token  string
	policy string
}

// unseal finds the tokens in some texts, sealed or not, and returns them keyed as they were written.
// It reads the store only if a text has something in the form of a token.
func (s *Service) unseal(ctx context.Context, namespace string, texts ...string) (map[string]unsealed, error) {
	claimsByToken := map[string]linkClaims{}
	seqs := map[int64]bool{}
	for _, text := range texts {
		linktoken.Replace(text, func(written string, numbers linktoken.Numbers) string {
			claims := claimsOf(numbers)
			claimsByToken[written] = claims
			seqs[claims.step.Reminder] = true
			return written
		})
	}
	found := map[string]unsealed{}
	if len(claimsByToken) == 0 {
		return found, nil
	}
	err := s.DB.Read(ctx, func(tx *store.Tx) error {
		reminders, err := remindersBySeq(tx, slices.Collect(maps.Keys(seqs)), noLock)
		if err != nil {
			return err
		}
		policies, err := s.policies.Current(tx)
		if err != nil {
			return err
		}
		signers, err := s.links.signers(tx)
		if err != nil {
			return err
		}
		for written, claims := range claimsByToken {
			r := reminders[claims.step.Reminder]
			if r == nil || r.namespace != namespace {
				continue
			}
			for _, signer := range signers {
				token := signer.sign(r, claims)
				if written == linktoken.Seal(token) || written == token {
					found[written] = unsealed{token, policies.ByID(r.policy).Name}
				}
			}
		}
		return nil
	})
	return found, err
}

// unsealForSending is the task service's Unseal. It returns a payload with its real tokens, and a list of those.
func (s *Service) unsealForSending(ctx context.Context, namespace string, payload []byte) (_ []byte, tokens []string, err error) {
	found, err := s.unseal(ctx, namespace, string(payload))
	if err != nil || len(found) == 0 {
		return payload, nil, err
	}
	text := string(payload)
	for sealed, link := range found {
		text = strings.ReplaceAll(text, sealed, link.token)
		tokens = append(tokens, link.token)
	}
	return []byte(text), tokens, nil
}

// ShowLinks unseals the links in an inbox's messages, if the caller may act on the reminders of their policy. It masks the others.
func (s *Service) ShowLinks(ctx context.Context, namespace string, messages []wire.InboxMessage, mayAct func(policy string) bool) error {
	var texts []string
	for _, m := range messages {
		texts = append(texts, m.Title, m.Body, m.Link, m.URL)
	}
	found, err := s.unseal(ctx, namespace, texts...)
	if err != nil {
		return err
	}
	show := func(text string) string {
		return linktoken.Replace(text, func(written string, _ linktoken.Numbers) string {
			link, isToken := found[written]
			if !isToken {
				return written
			}
			if mayAct(link.policy) {
				return link.token
			}
			return wire.Masked
		})
	}
	for i := range messages {
		m := &messages[i]
		m.Title = show(m.Title)
		m.Body = show(m.Body)
		m.URL = show(m.URL)
		link := show(m.Link)
		masked := strings.HasSuffix(link, LinkPath+wire.Masked)
		// If a step's link is still sealed, its reminder has been pruned.
		stillSealed := link == m.Link && strings.HasPrefix(m.Task, idPrefix)
		if masked || stillSealed {
			link = ""
		}
		m.Link = link
	}
	return nil
}
