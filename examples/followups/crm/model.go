package main

import (
	"encoding/json"
	"net/http"
	"strings"
)

// standInModel speaks OpenAI's protocol, but is no model: it fills in one sentence, and says so.
type standInModel struct{ down bool }

func (m standInModel) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if m.down {
		http.Error(w, "the stand-in model is down", http.StatusServiceUnavailable)
		return
	}
	var chat struct{ Messages []struct{ Content string } }
	if err := json.NewDecoder(request.Body).Decode(&chat); err != nil || len(chat.Messages) == 0 {
		http.Error(w, "send JSON with messages", http.StatusBadRequest)
		return
	}
	_, note, _ := strings.Cut(chat.Messages[len(chat.Messages)-1].Content, "Last note: ")
	answer, _ := json.Marshal(map[string]string{"opening": "Last time we spoke about " + note + ". (stand-in model)"})
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{
		"finish_reason": "stop", "message": map[string]string{"role": "assistant", "content": string(answer)},
	}}})
}
