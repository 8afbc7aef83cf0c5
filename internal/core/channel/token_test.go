package channel

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// These tests run on synctest's clock, on which waiting takes no time.

func accept(string) (target.Outcome, bool) { return Success(), false }

func TestManySendsShareOneFetchAndOneRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetches := 0
		tokens := NewTokens(func(context.Context) (Token, target.Outcome) {
			<-time.After(time.Second)
			fetches++
			return Token{fmt.Sprint("token-", fetches), time.Hour}, Success()
		})
		var sends sync.WaitGroup
		for range 20 {
			sends.Go(func() {
				got := tokens.Use(t.Context(), func(token string) (target.Outcome, bool) {
					return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Verbatim(token)}, token == "token-1"
				})
				if got.Detail.String() != wire.Masked {
					t.Errorf("got %+v", got)
				}
			})
		}
		if sends.Wait(); fetches != 2 {
			t.Errorf("%d fetches", fetches)
		}
		<-time.After(55 * time.Minute)
		if tokens.Use(t.Context(), accept); fetches != 3 {
			t.Errorf("%d fetches shortly before the expiry", fetches)
		}
	})
}

func TestRefusedCredentialsRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetches := 0
		tokens := NewTokens(func(context.Context) (Token, target.Outcome) {
			fetches++
			return Token{}, BadSetup("wrong secret")
		})
		for range 6 {
			if got := tokens.Use(t.Context(), accept); got.Kind != wire.OutcomeRefused {
				t.Errorf("got %+v", got)
			}
			<-time.After(refusalPause / 3)
		}
		if fetches != 2 {
			t.Errorf("%d fetches", fetches)
		}
	})
}

func TestWaitingForATokenEndsWithTheAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tokens := NewTokens(func(ctx context.Context) (Token, target.Outcome) {
			<-ctx.Done()
			return Token{}, target.Outcome{Kind: wire.OutcomeUnknown}
		})
		go tokens.Use(t.Context(), accept)
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if got := tokens.Use(ctx, accept); got.Kind != wire.OutcomeFailed {
			t.Errorf("got %+v", got)
		}
	})
}
