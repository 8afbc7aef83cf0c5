package console

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// Signer names whoever did something, with what tells them from their namesakes.
func (v *visit) Signer(name string, as wire.Acting) string {
	switch {
	case as.Kind == wire.ActorUser:
		return v.T("%s (user)", name)
	case as.Kind == wire.ActorToken:
		return v.T("%s (token %s)", name, as.Token)
	case as.Kind == wire.ActorContact:
		return v.T("%s (contact)", name)
	case as.Maker == wire.ActorUser:
		return v.T("%s (link from user)", name)
	case as.Maker == wire.ActorToken:
		return v.T("%s (link from token %s)", name, as.Token)
	case as.Kind == wire.ActorLink:
		return v.T("%s (link)", name)
	}
	// What Duly makes is signed with a kind and a name, such as "schedule daily".
	if kind, maker, found := strings.Cut(name, " "); found && slices.Contains(makerKinds, kind) {
		return v.Word(kind) + " " + maker
	}
	return name
}

var makerKinds = []string{"schedule", "policy", "scan", "task"}
