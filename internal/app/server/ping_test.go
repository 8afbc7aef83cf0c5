package server

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

func TestOnlyAWholeOKAcceptsAPing(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{200, "OK", ""},
		{201, "Created", ""},
		{204, "", ""},
		{200, "OK (not found)", "no such check"},
		{200, "OK (rate limited)", "--ping-every"},
		{200, "<html>/the-key</html>", "neither OK nor empty"},
		{404, "no /the-key", "HTTP 404"},
		{302, "OK", "HTTP 302"},
	} {
		err := judgePing(outbound.Reply{Status: test.status, Body: []byte(test.body), Whole: true})
		if (err == nil) != (test.want == "") ||
			(err != nil && (!strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "the-key"))) {
			t.Errorf("%d %q gave %v, want %q", test.status, test.body, err, test.want)
		}
	}
}
