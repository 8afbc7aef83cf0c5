package compat

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
)

var renew = flag.Bool("renew", false, "write docs/openapi.json anew")

func TestOpenAPIDocumentIsUpToDate(t *testing.T) {
	t.Parallel()
	const file = "../docs/openapi.json"
	var served bytes.Buffer
	n := startNode(t, storetest.SQLite(t), newReceiver(t), time.Now)
	must(t, json.Indent(&served, bytes.TrimSpace(n.call("GET /openapi.json", "")), "", " "))
	served.WriteByte('\n')
	if *renew {
		must(t, os.WriteFile(file, served.Bytes(), 0o644))
	}
	if committed, _ := os.ReadFile(file); !bytes.Equal(committed, served.Bytes()) {
		t.Error("docs/openapi.json is not what the server describes; renew it with: go test ./compat -run OpenAPI -renew")
	}
}
