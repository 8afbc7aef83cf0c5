package main

import (
	"encoding/json"
	"net/http"
	"strings"
)

// standInModel speaks OpenAI's protocol, but is no model: it repeats the lines that a difference adds, and says so.
func standInModel(w http.ResponseWriter, request *http.Request) {
	var question struct{ Messages []struct{ Content string } }
	if !read(w, request, &question) {
		return
	}
	var added []string
	for _, message := range question.Messages {
		for line := range strings.SplitSeq(message.Content, "\n") {
			if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++") {
				added = append(added, line[1:])
			}
		}
	}
	summary := "There is no new text."
	if added != nil {
		summary = "It now says: " + strings.Join(added, " ")
	}
	answer, _ := json.Marshal(object{"summary": summary + " (stand-in model)"})
	reply(w, object{"choices": []object{{"finish_reason": "stop", "message": object{"role": "assistant", "content": string(answer)}}}})
}
