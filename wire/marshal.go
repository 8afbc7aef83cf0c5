package wire

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Marshal encodes v like json.Marshal, but passes payloads and results on byte for byte,
// where json.Marshal would compact and escape them.
func Marshal(v any) ([]byte, error) {
	switch v := v.(type) {
	case NewTask:
		return splice(&v, raw{"payload", &v.Payload})
	case TaskEdit:
		return splice(&v, raw{"payload", &v.Payload})
	case Completion:
		return splice(&v, raw{"result", &v.Result})
	case Task:
		return splice(&v, raw{"result", &v.Result}, raw{"payload", &v.Payload})
	case TaskBatch:
		return spliceList("tasks", v.Tasks, struct{}{})
	case List[Task]:
		return spliceList("items", v.Items, struct {
			Next string `json:"next,omitempty"`
		}{v.Next})
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}

// raw is a field of a struct that holds JSON text.
type raw struct {
	name  string
	field *json.RawMessage
}

// splice encodes *v without its raw fields, which it empties, and then appends those as they are.
func splice(v any, fields ...raw) ([]byte, error) {
	values := make([]json.RawMessage, len(fields))
	for i, f := range fields {
		values[i], *f.field = *f.field, nil
		// Text that is not one JSON value could smuggle other fields into the object.
		if len(values[i]) > 0 && !json.Valid(values[i]) {
			return nil, errors.New(f.name + " is not valid JSON")
		}
	}
	object, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	for i, f := range fields {
		if len(values[i]) > 0 {
			object = withMember(object, f.name, values[i])
		}
	}
	return object, nil
}

func spliceList[T any](name string, items []T, rest any) ([]byte, error) {
	list := []byte{'['}
	for i, item := range items {
		encoded, err := Marshal(item)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, encoded...)
	}
	object, err := Marshal(rest)
	if err != nil {
		return nil, err
	}
	return withMember(object, name, append(list, ']')), nil
}

func withMember(object []byte, name string, value []byte) []byte {
	object = object[:len(object)-1]
	if len(object) > 1 {
		object = append(object, ',')
	}
	object = append(append(append(object, '"'), name...), '"', ':')
	return append(append(object, value...), '}')
}
