package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/duly-scheduler/duly/wire"
)

func serveCoupons(args []string) error {
	flags := flag.NewFlagSet("coupons", flag.ExitOnError)
	address := flags.String("listen", "127.0.0.1:9000", "the address to listen on")
	_ = flags.Parse(args) // it exits on an error
	key := os.Getenv("DULY_SECRET_ORDERS")
	verifier, err := webhooks.NewWebhook(key)
	if key == "" || err != nil {
		return errors.New("set DULY_SECRET_ORDERS to the server's signing key: whsec_ followed by base64")
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		return err
	}
	fmt.Println("listening on", listener.Addr())
	http.Handle("POST /returns", &couponService{verifier: verifier})
	return http.Serve(listener, nil)
}

type couponService struct {
	verifier *webhooks.Webhook
	// A real service keeps these delivery ids in its database.
	seen sync.Map
}

func (c *couponService) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, wire.MaxPayloadBytes))
	if err == nil {
		err = c.verifier.Verify(body, request.Header)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	var returned struct {
		Order  int64  `json:"order"`
		Coupon string `json:"coupon"`
	}
	if err := json.Unmarshal(body, &returned); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if _, repeat := c.seen.LoadOrStore(request.Header.Get("Webhook-Id"), true); !repeat {
		fmt.Println("returned coupon", returned.Coupon, "of order", returned.Order)
	}
}
