// Receiver is the booking service's end of a delivery: it checks the signature, drops repeats, and acts.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/duly-scheduler/duly/wire"
)

func main() {
	address := flag.String("listen", "127.0.0.1:9000", "the address to listen on")
	flag.Parse()
	key := os.Getenv("DULY_SECRET_BOOKINGS")
	verifier, err := webhooks.NewWebhook(key)
	if key == "" || err != nil {
		log.Fatal("set DULY_SECRET_BOOKINGS to the server's signing key: whsec_ followed by base64")
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", listener.Addr())
	http.Handle("POST /appointments/due", &receiver{verifier: verifier})
	log.Fatal(http.Serve(listener, nil))
}

type receiver struct {
	verifier *webhooks.Webhook
	// A real service keeps these ids in its database, in the transaction that acts on the delivery.
	seen sync.Map
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, wire.MaxPayloadBytes))
	if err == nil {
		err = r.verifier.Verify(body, request.Header)
	}
	if err != nil {
		// Duly tries again after a 401, so nothing is lost while a wrong key is put right.
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	booking := request.Header.Get("Duly-Task-Id")
	if _, repeat := r.seen.LoadOrStore(request.Header.Get("Webhook-Id"), true); repeat {
		fmt.Println(booking, "was handled before")
		return
	}
	due, _ := time.Parse(time.RFC3339, request.Header.Get("Duly-Due-At"))
	fmt.Printf("%s is due, %v late: %s\n", booking, time.Since(due).Round(time.Millisecond), body)
}
