package task

import (
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Data is what a feature keeps with a task. This package stores it, and never reads it.
// It is a struct. Its members are stored in the same JSON object as those of Terms, so their names must differ.
type Data struct {
	// stored is the JSON of the terms that it was read with, or empty for new data.
	stored string
	decode sync.Once
	value  any
}

// NewData returns data to store with a task. value is a pointer to a struct.
func NewData(value any) *Data { return &Data{value: value} }

// DataOf returns a task's data, which must not be changed once it is stored. It gives an empty T if there is no data of that type.
func DataOf[T any](t *Terms) *T {
	if t == nil || t.Data == nil {
		return new(T)
	}
	d := t.Data
	d.decode.Do(func() {
		if d.value == nil {
			d.value = decodeData[T](d.stored)
		}
	})
	if value, ok := d.value.(*T); ok {
		return value
	}
	return decodeData[T](d.stored)
}

func decodeData[T any](stored string) *T {
	value := new(T)
	_ = json.Unmarshal([]byte(stored), value) // written by Terms.encode, or empty
	return value
}

// encode returns the data as a JSON object, or nil.
func (d *Data) encode() []byte {
	if d == nil {
		return nil
	}
	if d.stored == "" {
		text, _ := json.Marshal(d.value) // features keep only what can be encoded
		return text
	}
	// The data is every stored member that Terms does not know.
	var stored struct {
		Terms
		Others jsontext.Value `json:",embed"`
	}
	_ = json.Unmarshal([]byte(d.stored), &stored) // written by Terms.encode
	return stored.Others
}

// encode returns the terms and their data as one JSON object, for the column terms.
func (t *Terms) encode() string {
	if t == nil {
		return ""
	}
	const emptyObject = len("{}")
	terms, _ := json.Marshal(t) // cannot fail
	data := t.Data.encode()
	switch {
	case len(data) <= emptyObject:
		return string(terms)
	case len(terms) == emptyObject:
		return string(data)
	}
	// A comma replaces the braces between the two objects.
	return string(terms[:len(terms)-1]) + "," + string(data[1:])
}

func decodeTerms(text string) *Terms {
	if text == "" {
		return nil
	}
	t := &Terms{Data: &Data{stored: text}}
	_ = json.Unmarshal([]byte(text), t) // written by Terms.encode
	return t
}
