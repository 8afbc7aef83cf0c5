// Storefront plays a shop: it places orders, takes payments, and serves the coupon service.
package main

import (
	"log"
	"os"
)

const usage = "usage: storefront place [FLAGS] | pay ORDER... | coupons [FLAGS]"

func main() {
	commands := map[string]func(args []string) error{"place": placeOrders, "pay": payOrders, "coupons": serveCoupons}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		log.Fatal(usage)
	}
	if err := commands[os.Args[1]](os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}
