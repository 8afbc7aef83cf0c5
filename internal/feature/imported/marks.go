package imported

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/likeness"
	"github.com/duly-scheduler/duly/wire"
)

// marks remember what a sheet last said: for each field, a hash of its value under a hash of its name. An empty value's hash is 0.
// That is enough to tell whether the sheet or Duly has changed a field, and takes a few bytes however long the value is.
// They are sorted by key.
type marks []mark

type mark struct {
	key  uint32
	hash int64
}

const (
	// unknownMark is the hash of a field when it is not known what the sheet said.
	unknownMark = -1
	// everyField is the key that stands for the fields that have no mark of their own.
	everyField = 0

	keyBytes  = 4
	markBytes = keyBytes + 8
)

// keyOf never returns everyField.
func keyOf(name string) uint32 {
	key := uint32(likeness.Hash(name) & math.MaxUint32)
	return max(key, 1)
}

func marksOf(f fields) marks {
	m := make(marks, 0, len(f))
	for name, value := range f {
		if value != "" {
			m = m.with(keyOf(name), likeness.Hash(value))
		}
	}
	return m
}

func (m marks) find(key uint32) (at int, has bool) {
	return slices.BinarySearchFunc(m, key, func(one mark, key uint32) int { return cmp.Compare(one.key, key) })
}

// with sets a mark. Like append, it may change m.
func (m marks) with(key uint32, hash int64) marks {
	at, has := m.find(key)
	if has {
		m[at].hash = hash
		return m
	}
	return slices.Insert(m, at, mark{key: key, hash: hash})
}

// of returns the hash of what the sheet last said in a field.
func (m marks) of(name string) int64 {
	if at, has := m.find(keyOf(name)); has {
		return m[at].hash
	}
	if at, has := m.find(everyField); has {
		return m[at].hash
	}
	return 0
}

func (m marks) encode() []byte {
	encoded := make([]byte, 0, markBytes*len(m))
	for _, one := range m {
		encoded = binary.BigEndian.AppendUint32(encoded, one.key)
		encoded = binary.BigEndian.AppendUint64(encoded, uint64(one.hash))
	}
	return encoded
}

func decodeMarks(encoded []byte) marks {
	m := make(marks, 0, len(encoded)/markBytes)
	for one := range slices.Chunk(encoded, markBytes) {
		m = append(m, mark{key: binary.BigEndian.Uint32(one), hash: int64(binary.BigEndian.Uint64(one[keyBytes:]))})
	}
	return m
}

// nextMarks are what to remember once a row is stored. A conflict keeps its old mark, so it is shown again until someone settles it.
func nextMarks(ofSheet []byte, last marks, changes []wire.FieldChange) []byte {
	if len(changes) == 0 {
		return ofSheet
	}
	next := decodeMarks(ofSheet)
	for _, change := range changes {
		if change.Outcome == wire.FieldConflict {
			next = next.with(keyOf(change.Field), last.of(change.Field))
		}
	}
	return next.encode()
}
