package main

import (
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// feedLength is small, so that even these few pages take several requests.
const feedLength = 2

type page struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Text    string   `json:"text"`
	Readers []string `json:"readers"`
	// Version counts edits across all pages, so it is a position in the feed too.
	Version int  `json:"version"`
	Deleted bool `json:"deleted,omitempty"`
	// Restricted closes the page to Duly's account.
	Restricted bool `json:"restricted,omitempty"`
}

type knowledgeBase struct {
	mu sync.Mutex
	// pages are in the order of their versions.
	pages []page
}

func newKnowledgeBase() *knowledgeBase {
	return &knowledgeBase{pages: []page{
		{ID: "travel", Title: "Travel policy", Text: "Book by train.\nHotels may cost 400.\n", Readers: []string{"ada", "lin"}, Version: 1},
		{ID: "salaries", Title: "Salary bands", Text: "Reviewed in March.\nBand A starts at 20.\n", Readers: []string{"ada"}, Version: 2},
		{ID: "fax", Title: "Using the fax", Text: "Dial 9 first.\n", Readers: []string{"ada", "lin"}, Version: 3},
		{ID: "roadmap", Title: "Roadmap", Text: "Launch in May.\n", Readers: []string{"ada", "lin"}, Version: 4},
	}}
}

// feed lists what was edited or deleted after a position. Like most real ones, it says nothing of a restricted page.
func (k *knowledgeBase) feed(w http.ResponseWriter, request *http.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	position, _ := strconv.Atoi(request.FormValue("after")) // none is the start
	listed := []page{}
	for _, p := range k.pages {
		if p.Version > position && !p.Restricted && len(listed) < feedLength {
			listed = append(listed, p)
			position = p.Version
		}
	}
	reply(w, object{"pages": listed, "position": position, "more": len(listed) == feedLength})
}

func (k *knowledgeBase) get(w http.ResponseWriter, request *http.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch at := k.index(request); {
	case at < 0:
		http.NotFound(w, request)
	case k.pages[at].Restricted:
		w.WriteHeader(http.StatusForbidden)
	case k.pages[at].Deleted:
		w.WriteHeader(http.StatusGone)
	default:
		reply(w, k.pages[at])
	}
}

// edit sets the fields that the request has, and moves the page to the end of the feed.
func (k *knowledgeBase) edit(w http.ResponseWriter, request *http.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	at := k.index(request)
	if at < 0 {
		http.NotFound(w, request)
		return
	}
	if edited := k.pages[at]; read(w, request, &edited) {
		edited.Version = k.pages[len(k.pages)-1].Version + 1
		k.pages = append(slices.Delete(k.pages, at, at+1), edited)
	}
}

func (k *knowledgeBase) index(request *http.Request) int {
	return slices.IndexFunc(k.pages, func(p page) bool { return p.ID == request.PathValue("id") })
}
