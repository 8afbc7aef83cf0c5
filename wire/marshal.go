package wire

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Marshal encodes v like json.Marshal, but passes payloads and results on byte for byte,
// where json.Marshal would compact and escape them.
func Marshal(v any) ([]byte, error) {
	var e encoder
	e.json = json.NewEncoder(&e.out)
	e.json.SetEscapeHTML(false)
	if err := e.encode(v); err != nil {
		return nil, err
	}
	return e.out.Bytes(), nil
}

// encoder writes everything to one buffer, since a batch has thousands of items.
type encoder struct {
	out  bytes.Buffer
	json *json.Encoder
}

// raw is a field of a struct that holds JSON text.
type raw struct {
	name  string
	field *json.RawMessage
}

func (e *encoder) encode(v any) error {
	switch v := v.(type) {
	case NewTask:
		return e.newTask(v)
	case TaskEdit:
		return e.splice(&v, raw{"payload", &v.Payload})
	case Completion:
		return e.splice(&v, raw{"result", &v.Result})
	case Task:
		return e.task(v)
	case TaskBatch:
		const usualFields = 128
		size := 0
		for i := range v.Tasks {
			size += usualFields + len(v.Tasks[i].Payload)
		}
		e.out.Grow(size)
		return withList(e, struct{}{}, "tasks", v.Tasks, e.newTask)
	case List[Task]:
		return withList(e, struct {
			Next string `json:"next,omitempty"`
		}{v.Next}, "items", v.Items, e.task)
	}
	return e.plain(v)
}

func (e *encoder) newTask(t NewTask) error { return e.splice(&t, raw{"payload", &t.Payload}) }

func (e *encoder) task(t Task) error {
	return e.splice(&t, raw{"result", &t.Result}, raw{"payload", &t.Payload})
}

func (e *encoder) plain(v any) error {
	if err := e.json.Encode(v); err != nil {
		return err
	}
	e.out.Truncate(e.out.Len() - len("\n"))
	return nil
}

// splice encodes *v without its raw fields, which it empties, and then appends those as they are.
func (e *encoder) splice(v any, fields ...raw) error {
	values := make([]json.RawMessage, len(fields))
	for i, f := range fields {
		values[i], *f.field = *f.field, nil
		// Text that is not one JSON value could smuggle other fields into the object.
		if len(values[i]) > 0 && !json.Valid(values[i]) {
			return errors.New(f.name + " is not valid JSON")
		}
	}
	if err := e.plain(v); err != nil {
		return err
	}
	for i, f := range fields {
		if len(values[i]) > 0 {
			e.reopen(f.name)
			e.out.Write(values[i])
			e.out.WriteByte('}')
		}
	}
	return nil
}

// withList encodes an object, and a list as its last member.
func withList[T any](e *encoder, object any, name string, items []T, encode func(T) error) error {
	if err := e.plain(object); err != nil {
		return err
	}
	e.reopen(name)
	e.out.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			e.out.WriteByte(',')
		}
		if err := encode(item); err != nil {
			return err
		}
	}
	e.out.WriteString("]}")
	return nil
}

// reopen begins another member of the object that was just written.
func (e *encoder) reopen(name string) {
	e.out.Truncate(e.out.Len() - len("}"))
	if !bytes.HasSuffix(e.out.Bytes(), []byte("{")) {
		e.out.WriteByte(',')
	}
	e.out.WriteString(`"` + name + `":`)
}
