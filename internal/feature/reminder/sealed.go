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

// A link is stored only sealed, in an inbox's message or a follow-up's payload. It is signed again for whoever may use it.

// unsealed is the token that a sealed one stands for.
type unsealed struct {
	token  string
	policy string
}

// unseal finds the tokens in some texts, sealed or not. It reads the store only if they have something of that form.
func (s *Service) unseal(ctx context.Context, namespace string, texts ...string) (map[string]unsealed, error) {
	tickets, seqs := map[string]linkClaims{}, map[int64]bool{}
	for _, text := range texts {
		linktoken.Replace(text, func(sealed string, n linktoken.Numbers) string {
			tickets[sealed], seqs[n[0]] = claimsOf(n), true
			return sealed
		})
	}
	found := map[string]unsealed{}
	if len(tickets) == 0 {
		return found, nil
	}
	return found, s.DB.Read(ctx, func(tx *store.Tx) error {
		rows, err := loadReminders(tx, `seq {in $1}`, slices.Collect(maps.Keys(seqs)))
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
		bySeq := make(map[int64]*reminder, len(rows))
		for _, r := range rows {
			bySeq[r.seq] = r
		}
		for sealed, t := range tickets {
			r := bySeq[t.step.Reminder]
			if r == nil || r.namespace != namespace {
				continue
			}
			for _, signer := range signers {
				if token := signer.sign(r, t); linktoken.Seal(token) == sealed || token == sealed {
					found[sealed] = unsealed{token, policies.ByID(r.policy).Name}
				}
			}
		}
		return nil
	})
}

// unsealForSending is the task service's Unseal.
func (s *Service) unsealForSending(ctx context.Context, namespace string, payload []byte) (_ []byte, tokens []string, err error) {
	found, err := s.unseal(ctx, namespace, string(payload))
	if err != nil || len(found) == 0 {
		return payload, nil, err
	}
	text := string(payload)
	for sealed, link := range found {
		text, tokens = strings.ReplaceAll(text, sealed, link.token), append(tokens, link.token)
	}
	return []byte(text), tokens, nil
}

// ShowLinks signs the links in an inbox's messages for a caller who may act on their policies' reminders, and takes out the others.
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
		return linktoken.Replace(text, func(sealed string, _ linktoken.Numbers) string {
			switch link, isSealed := found[sealed]; {
			case !isSealed:
				return sealed
			case mayAct(link.policy):
				return link.token
			}
			return wire.Masked
		})
	}
	for i := range messages {
		m := &messages[i]
		m.Title, m.Body, m.URL = show(m.Title), show(m.Body), show(m.URL)
		// A step's link that is still sealed has outlasted its reminder.
		link := show(m.Link)
		if strings.HasSuffix(link, LinkPath+wire.Masked) || (link == m.Link && strings.HasPrefix(m.Task, idPrefix)) {
			link = ""
		}
		m.Link = link
	}
	return nil
}
