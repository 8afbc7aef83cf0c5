// Crm plays a sales team's systems: its database, its to-do API, and a stand-in for a model.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"
)

func main() {
	shanghai := time.FixedZone("Asia/Shanghai", 8*60*60)
	address := flag.String("listen", "127.0.0.1:9000", "the address to listen on")
	today := flag.String("today", time.Now().In(shanghai).Format(time.DateOnly), "the date on which a new database's follow-ups are due")
	noModel := flag.Bool("no-model", false, "play a model that is down")
	flag.Parse()
	db, err := openDatabase("crm-data/crm.db", *today)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("POST /todos", todoAPI{db})
	http.Handle("POST /v1/chat/completions", standInModel{down: *noModel})
	fmt.Println("listening on", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}
