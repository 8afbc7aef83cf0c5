package task

import (
	"encoding/hex"
	"encoding/json"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// A stored hash that no longer matched would turn a caller's repeat into a conflict.
func TestHashesNeverChange(t *testing.T) {
	for want, given := range map[string]wire.NewTask{
		"0d26ebcbbf99ffacb4d94a63c7f819e4": {After: "5ms"},
		"9091c7a39becc0553d78539d359a4c06": {AfterParameter: wire.ParameterKey{Name: "p", Key: "k"}},
	} {
		given.Target, given.Payload = "t", []byte("{}")
		r, err := checkRequest(given, 0)
		if got := hex.EncodeToString(r.hash()); err != nil || got != want {
			t.Errorf("%+v hashes to %s, %v", given, got, err)
		}
	}
}

// Labels are hashed and compared as they are stored, and released versions stored them with encoding/json.
func TestLabelsAreEncodedAsReleasedVersionsDid(t *testing.T) {
	labels := map[string]string{
		"b": `<a href="x">&\/</a>`, "a": "line\u2028paragraph\u2029", "Z": "", "店": "北京", "\uff21": "\ufffd", "\U0001f600": "\U0001f600",
	}
	want, err := json.Marshal(labels)
	if err != nil {
		t.Fatal(err)
	}
	got, err := encodeLabels(labels)
	if err != nil || got != string(want) {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
