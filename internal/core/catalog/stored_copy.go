package catalog

import (
	"github.com/duly-scheduler/duly/internal/store"
)

// storedCopy is one row that holds a definition's document: a version, or a submission.
type storedCopy struct {
	id        int64
	namespace string
	Key
	version      int64 // 0 for a submission
	origin, file string
	document     []byte
}

func (c storedCopy) owner() string { return owner(c.namespace, c.Key) }

func (c storedCopy) isSubmission() bool { return c.version == 0 }

func loadStoredCopies(tx *store.Tx, ids []int64) (copies []storedCopy, err error) {
	err = tx.Query(`
		SELECT d.id, d.namespace, d.kind, d.name, v.version, '', '', v.document
		FROM definitions d JOIN definition_versions v ON v.definition = d.id WHERE d.id {in $1}
		UNION ALL
		SELECT d.id, d.namespace, d.kind, d.name, 0, o.origin, o.file, o.document
		FROM definitions d JOIN definition_origins o ON o.definition = d.id WHERE d.id {in $1} AND o.document <> ''`, store.Args{ids},
		func(row store.Row) error {
			var c storedCopy
			err := row.Scan(&c.id, &c.namespace, &c.Kind, &c.Name, &c.version, &c.origin, &c.file, &c.document)
			if err != nil {
				return err
			}
			copies = append(copies, c)
			return nil
		})
	return copies, err
}

// contents is a stored copy taken apart.
type contents struct {
	document     []byte // without its seals
	sealed       seals
	plain, masks texts
}

// read takes a copy apart.
// It finds no plain secrets in a document that its kind cannot read. A newer node wrote that, and has sealed it.
func (c storedCopy) read(kind Kind) contents {
	document, sealed, err := cutSeals(c.document)
	if err != nil {
		return contents{}
	}
	plainSecrets, masks, err := findSecrets(kind, document)
	if err != nil {
		return contents{}
	}
	if sealed == nil {
		sealed = seals{} // resealing adds to it
	}
	return contents{document: document, sealed: sealed, plain: plainSecrets, masks: masks}
}
