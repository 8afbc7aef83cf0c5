// Gateway plays a shop's push and SMS channels: it checks the signature, drops repeats, and prints each message.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/duly-scheduler/duly/wire"
)

func main() {
	address := flag.String("listen", "127.0.0.1:9000", "the address to listen on")
	delay := flag.Duration("delay", 0, "how long each message takes, to play a slow channel")
	flag.Parse()
	key := os.Getenv("DULY_SECRET_COUPONS")
	verifier, err := webhooks.NewWebhook(key)
	if key == "" || err != nil {
		log.Fatal("set DULY_SECRET_COUPONS to the server's signing key: whsec_ followed by base64")
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", listener.Addr())
	http.Handle("POST /{channel}", &gateway{verifier: verifier, delay: *delay})
	log.Fatal(http.Serve(listener, nil))
}

type gateway struct {
	verifier *webhooks.Webhook
	delay    time.Duration
	// A real service keeps these ids in its database.
	seen sync.Map
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, wire.MaxPayloadBytes))
	if err == nil {
		err = g.verifier.Verify(body, request.Header)
	}
	if err != nil {
		// Duly tries again after a 401, so nothing is lost while a wrong key is put right.
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	var message wire.Message
	if err := json.Unmarshal(body, &message); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	time.Sleep(g.delay)
	if _, repeat := g.seen.LoadOrStore(request.Header.Get("Webhook-Id"), true); !repeat {
		fmt.Printf("%s by %s to %s: %s | %s\n",
			message.Reminder, request.PathValue("channel"), message.To, message.Title, strings.ReplaceAll(message.Body, "\n", " "))
	}
}
