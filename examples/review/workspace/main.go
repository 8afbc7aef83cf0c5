// Workspace plays a team's tools: a task tracker, a knowledge base, a chat, and a stand-in for a model. It keeps all in memory.
package main

import (
	"encoding/json"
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
	today := flag.String("today", time.Now().In(shanghai).Format(time.DateOnly), "the date that the tasks' deadlines count from")
	flag.Parse()
	midnight, err := time.ParseInLocation(time.DateOnly, *today, shanghai)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	tasks := newTracker(midnight)
	pages := newKnowledgeBase()
	http.HandleFunc("GET /tasks", tasks.list)
	http.HandleFunc("GET /tasks/{id}", tasks.get)
	http.HandleFunc("POST /tasks/{id}/done", tasks.finish)
	http.HandleFunc("GET /pages", pages.feed)
	http.HandleFunc("GET /pages/{id}", pages.get)
	http.HandleFunc("PATCH /pages/{id}", pages.edit)
	http.Handle("POST /chat", new(chat))
	http.HandleFunc("POST /v1/chat/completions", standInModel)
	fmt.Println("listening on", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}

type object = map[string]any

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the caller has gone
}

// read answers 400 itself if it fails.
func read(w http.ResponseWriter, request *http.Request, value any) (ok bool) {
	err := json.NewDecoder(request.Body).Decode(value)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}
