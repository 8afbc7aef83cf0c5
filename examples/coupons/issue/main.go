// Issue plays a coupon service: it sets one reminder for each coupon that it hands out.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

const batchSize = 1000

func main() {
	count := flag.Int("flood", 0, "issue this many coupons that expire together, in place of the samples")
	lasts := flag.Duration("lasts", time.Minute, "how long the coupons of a flood last")
	flag.Parse()
	coupons := samples(time.Now())
	if *count > 0 {
		coupons = flood(*count, time.Now().Add(*lasts))
	}
	if err := issue(client.New(cmp.Or(os.Getenv("DULY_URL"), "http://127.0.0.1:7700"), os.Getenv("DULY_TOKEN")), coupons); err != nil {
		log.Fatal(err)
	}
}

func issue(duly *client.Client, coupons []wire.NewReminder) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	for batch := range slices.Chunk(coupons, batchSize) {
		if _, err := duly.SetReminders(ctx, batch); err != nil {
			return err
		}
		fmt.Println("issued", batch[0].ID, "to", batch[len(batch)-1].ID)
	}
	return nil
}

func samples(now time.Time) []wire.NewReminder {
	date := now.UTC().AddDate(0, 0, 10).Format(time.DateOnly)
	return []wire.NewReminder{
		coupon("C-1001", "满 100 减 20 优惠券", wire.Instant(date), "Asia/Shanghai", wire.To("lin")), // a date alone is the end of that day
		coupon("C-1002", "$10 off coupon", wire.Instant(date), "America/New_York", wire.To("ada")),
		coupon("C-1003", "夜宵五折券", wire.Instant(date+"T02:00"), "Asia/Shanghai", wire.To("lin")),
		coupon("C-1004", "Flash sale coupon", wire.At(now.Add(10*time.Minute)), "America/New_York", wire.To("ada")),
	}
}

// flood describes its customers in place, so none of them needs a definition.
func flood(count int, expires time.Time) []wire.NewReminder {
	coupons := make([]wire.NewReminder, count)
	for i := range coupons {
		customer := wire.Recipient{Name: fmt.Sprint("customer-", i+1), Contact: &wire.Contact{Language: "en"}}
		coupons[i] = coupon(fmt.Sprint("F-", i+1), "Festival coupon", wire.At(expires), "Asia/Shanghai", []wire.Recipient{customer})
	}
	return coupons
}

// coupon uses the coupon's code as the reminder's id, so issuing it again with another expiry moves its reminder.
func coupon(code, title string, expires wire.Instant, zone string, to []wire.Recipient) wire.NewReminder {
	return wire.NewReminder{
		ID: code, Policy: "coupon", DueAt: expires, Zone: zone, To: to, Title: title, URL: "https://shop.example.com/coupons/" + code,
	}
}
