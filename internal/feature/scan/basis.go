package scan

import (
	"context"
	"fmt"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// basis describes what the rule depends on besides the items: the business date, and the versions of its parameters.
// When the basis changes, an item that nobody has touched may come to match, so reading only the changes is not enough.
func (s *session) basis(ctx context.Context, date string) (string, error) {
	if s.Changes == nil || s.actsOnAllItReads() {
		return "", nil
	}
	parts, err := s.parameterVersions(ctx)
	if err != nil {
		return "", err
	}
	if s.isDated() {
		parts = append(parts, date)
	}
	return strings.Join(sortedSet(parts), " "), nil
}

// parameterVersions returns NAME@VERSION for each parameter that the scan names.
func (s *session) parameterVersions(ctx context.Context) ([]string, error) {
	names := parametersNamedIn(s.Document)
	if len(names) == 0 {
		return nil, nil
	}
	var versions []string
	err := s.service.DB.Read(ctx, func(tx *store.Tx) error {
		parameters, err := catalog.ByNames(tx, s.Namespace, wire.KindParameter, sortedSet(names))
		if err != nil {
			return err
		}
		for _, p := range parameters {
			versions = append(versions, fmt.Sprint(p.Name, "@", p.Version))
		}
		return nil
	})
	return versions, err
}

// actsOnAllItReads reports whether a full reading that nobody asked for would act on every item again.
func (s *session) actsOnAllItReads() bool {
	return s.fullEvery == 0 && (s.per == perDay || s.per == perRun)
}
