package email

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

func TestAMistypedNameIsNotTakenForABadAddress(t *testing.T) {
	for to, want := range map[string]string{"李那": `no contact has the name "李那"`, "lina@": "is not one email address"} {
		outcome := new(sender).Send(t.Context(), target.Delivery{Payload: []byte(`{"title": "T", "to": "` + to + `"}`)})
		if outcome.Kind != wire.OutcomeRefused || !strings.Contains(outcome.Detail.String(), want) {
			t.Errorf("%s gives %+v", to, outcome)
		}
	}
}
