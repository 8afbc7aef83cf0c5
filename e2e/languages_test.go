package e2e

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const strangersKey = "whsec_YSBrZXkgdGhhdCB0aGUgcmVjZWl2ZXIgbGFja3M="

func TestTheExamplesInOtherLanguages(t *testing.T) {
	t.Parallel()
	for language, example := range map[string]struct{ creator, receiver string }{
		"java":   {"CreateTask.java", "Receiver.java"},
		"python": {"create_task.py", "receiver.py"},
		"node":   {"create-task.mjs", "receiver.mjs"},
	} {
		t.Run(language, func(t *testing.T) {
			interpreter := storetest.Need(t, "DULY_TEST_"+strings.ToUpper(language))
			run := func(env []string, args ...string) *process {
				cmd := exec.Command(interpreter, args...)
				cmd.Dir, cmd.Env = "../examples/"+language, slices.Concat(env, []string{
					"LC_ALL=C.UTF-8", "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1",
				})
				return supervise(t, cmd)
			}
			contains(t, run(nil, example.receiver, "0").exits(1), "set DULY_SECRET_ORDERS")
			service := run([]string{"DULY_SECRET_ORDERS=" + signingKey}, example.receiver, "0")
			address := "http://127.0.0.1:" + service.prints(`listening on port (\d+)\n`)
			n := newSite(t, storetest.SQLite).start()
			// The receiver's key comes second, as it does while keys are being changed.
			n.call(http.StatusCreated, "PUT /v1/targets/orders",
				`{"type": "http", "url": "`+address+`", "secret": ["`+strangersKey+`", "${secret.KEY}"]}`)

			const order = `订单 "7"\%s`
			env := []string{"DULY_URL=" + n.url, "DULY_TOKEN=" + n.newToken("shop", wire.Producer)}
			contains(t, run(env, example.creator, order, "1ms").exits(0), "201 {")
			task := n.await("close-"+order, wire.Delivered)
			var payload struct{ Order string }
			must(t, json.Unmarshal([]byte(service.prints(`handled \S+ (.*)\n`)), &payload))
			equal(t, "the order that arrived", payload.Order, order)
			contains(t, run(env, example.creator, order, "1h").exits(1), "409 {")

			checkReceiver(t, newCaller(t, address, &http.Transport{DisableKeepAlives: true}), service, service.prints(`handled (\S+) `),
				string(task.Payload))
		})
	}
}

// checkReceiver makes forged requests and a repeat of a delivery, none of which may be acted on.
func checkReceiver(t *testing.T, c caller, service *process, deliveryID, body string) {
	signed := func(key, id string, age time.Duration) caller {
		signer, err := webhooks.NewWebhook(key)
		must(t, err)
		at := time.Now().Add(-age)
		signature, err := signer.Sign(id, at, []byte(body))
		must(t, err)
		return c.with("Webhook-Id", id).with("Webhook-Timestamp", strconv.FormatInt(at.Unix(), 10)).with("Webhook-Signature", signature)
	}
	genuine := signed(signingKey, "next", 0)
	for what, forged := range map[string]caller{
		"no headers":            c,
		"another key":           signed(strangersKey, "next", 0),
		"an old timestamp":      signed(signingKey, "next", 10*time.Minute),
		"a timestamp to come":   signed(signingKey, "next", -10*time.Minute),
		"a freshened timestamp": signed(signingKey, "next", time.Hour).with("Webhook-Timestamp", genuine.header.Get("Webhook-Timestamp")),
		"a word as timestamp":   genuine.with("Webhook-Timestamp", "NaN"),
		"another id":            genuine.with("Webhook-Id", "other"),
		"an empty signature":    genuine.with("Webhook-Signature", ""),
		"a garbled signature":   genuine.with("Webhook-Signature", "v1, v1,é ,"),
	} {
		r, err := forged.try("POST /", body)
		must(t, err)
		equal(t, "the answer to "+what, r.status, http.StatusUnauthorized)
	}
	genuine.call(http.StatusUnauthorized, "POST /", body+" ")
	signed(signingKey, deliveryID, time.Minute).call(http.StatusNoContent, "POST /", body)
	service.prints("dropped a repeat of " + deliveryID)
	// The forgeries did not use up its id.
	genuine.call(http.StatusNoContent, "POST /", body)
	service.prints("handled next ")
	equal(t, "deliveries acted on", strings.Count(service.stdout.String(), "handled "), 2)
}
