package outbound

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	// verdictMembers are those by which a service says how a call went.
	verdictMembers = []string{"success", "ok", "errcode", "code"}
	// messageMembers are those that hold its own words, the likeliest first.
	messageMembers = []string{"msg", "message", "errmsg", "errMsg", "errorMsg", "errorMessage", "error"}
)

// ReportsFailure reports whether the body is JSON that plainly says that the call failed, as many services do under a 200.
// A body that is cut off is judged by as much as there is.
func (r Reply) ReportsFailure() bool {
	members := readEnvelope(r.Text())
	success := members["success"].Kind()
	ok := members["ok"].Kind()
	switch {
	case success == 't' || ok == 't':
		return false
	case success == 'f' || ok == 'f':
		return true
	}
	if errcode, isNumber := members.number("errcode"); isNumber && errcode != 0 {
		return true
	}
	// Without a message, a code is more likely data.
	code, _ := members.number("code")
	return code >= 400 && code <= 599 && (members["msg"] != nil || members["message"] != nil)
}

// Message returns the service's own words and code, or else the whole body.
func (r Reply) Message() string {
	text := r.Text()
	members := readEnvelope(text)
	for _, name := range messageMembers {
		message, err := jsontext.AppendUnquote(nil, members[name])
		if err != nil || len(message) == 0 {
			continue
		}
		for _, code := range []string{"errcode", "code"} {
			if members[code] != nil {
				return fmt.Sprintf("%s (%s %s)", message, code, members[code])
			}
		}
		return string(message)
	}
	return string(text)
}

// envelope is the verdict and message members at the top of a JSON object.
type envelope map[string]jsontext.Value

// readEnvelope stops at the first fault, and keeps what came before it.
func readEnvelope(text []byte) envelope {
	if !bytes.HasPrefix(text, []byte("{")) {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if _, err := decoder.ReadToken(); err != nil {
		return nil
	}
	members := envelope{}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			value = jsontext.Value("null") // a message that is cut off is still there
		}
		if slices.Contains(verdictMembers, name) || slices.Contains(messageMembers, name) {
			members[name] = value.Clone()
		}
		if err != nil {
			break
		}
	}
	return members
}

func (e envelope) number(name string) (value float64, isNumber bool) {
	if e[name].Kind() != '0' {
		return 0, false
	}
	value, _ = strconv.ParseFloat(string(e[name]), 64) // one out of range gives an infinity
	return value, true
}
