package intake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// errCopyFirst says that a refused request is too large for quarantine until its copy is staged.
var errCopyFirst = errors.New("the event's copy is not stored yet")

// storedCopy is what quarantine keeps of a request: in its row, or in a blob.
type storedCopy struct {
	inline []byte
	blob   ledger.Blob
	size   int
}

// store submits a request, with what is large in it stored ahead, so that it holds up no other channel.
func (l *lane) store(ctx context.Context, r *request) outcome {
	files, unstage, err := l.gate.ledger.Stage(ctx, r.event.Attachments)
	if err != nil {
		return outcome{err: err}
	}
	defer unstage()
	r.files = files
	if o := l.submit(ctx, r); !errors.Is(o.err, errCopyFirst) {
		return o
	}
	encoded := r.encode()
	blob, err := l.gate.ledger.StageBlob(ctx, encoded)
	if err != nil {
		return outcome{err: err}
	}
	defer l.gate.ledger.Unstage(ctx, blob)
	r.copy = storedCopy{blob: blob, size: len(encoded)}
	return l.submit(ctx, r)
}

func (r *request) encode() []byte {
	if r.body != nil {
		return r.body
	}
	encoded, err := json.Marshal(&r.event)
	if err != nil {
		return []byte(r.event.Text) // its metadata is not JSON, which is why it is malformed
	}
	return encoded
}

// readCopy returns a quarantined event's key, and the request that releases it, or nil if no event is kept.
func (g *Gate) readCopy(ctx context.Context, id stored.QuarantineID) (key []byte, r *request, err error) {
	var encoded []byte
	err = g.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		var kept storedCopy
		err := tx.QueryRow(`SELECT event_key, payload, blob_id FROM quarantine WHERE id = $1 AND code <> 'malformed'`, id).
			Scan(&key, &kept.inline, &kept.blob)
		if err != nil {
			return stored.Optional(err)
		}
		encoded, err = ledger.ReadBlob(tx, kept.blob, kept.inline)
		return err
	})
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", id, err)
	}
	var ev channels.Event
	if json.Unmarshal(encoded, &ev) == nil {
		r = newRequest(ev)
		r.released = true
	}
	return key, r, nil
}
