package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

const (
	// ChunkBytes is the most that one transaction stores of a file, since on SQLite every other write waits for it.
	ChunkBytes = 512 << 10
	// stagedLife is how long a blob waits for the row that will own it.
	stagedLife = time.Hour
)

// Blob names bytes that are stored in chunks, ahead of the row that owns them. Zero is none.
type Blob int64

// StageBlob stores data a chunk at a time. Unless [Tx.KeepBlob] follows, it is deleted again.
func (l *Ledger) StageBlob(ctx context.Context, data []byte) (blob Blob, err error) {
	err = l.Write(ctx, func(tx *Tx) error {
		id, err := tx.sql.Insert(`INSERT INTO blobs (size, drop_at) VALUES ($1, $2) RETURNING id`,
			len(data), tx.Now().Add(stagedLife))
		blob = Blob(id)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("begin to store %d bytes: %w", len(data), err)
	}
	for start := 0; start < len(data); start += ChunkBytes {
		err := l.Write(ctx, func(tx *Tx) error {
			err := tx.sql.Queue(`INSERT INTO chunks (blob_id, start, data) VALUES ($1, $2, $3)`,
				blob, start, data[start:min(start+ChunkBytes, len(data))])
			return err
		})
		if err != nil {
			l.Unstage(ctx, blob)
			return 0, fmt.Errorf("store %d bytes: %w", len(data), err)
		}
	}
	return blob, nil
}

// Unstage has those of the blobs deleted that nothing has kept. If it cannot, they go once they are too old.
func (l *Ledger) Unstage(ctx context.Context, blobs ...Blob) {
	blobs = slices.DeleteFunc(blobs, func(b Blob) bool { return b == 0 })
	if len(blobs) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = l.Write(ctx, func(tx *Tx) error {
		for _, blob := range blobs {
			loose, err := tx.sql.Exec(`UPDATE blobs SET drop_at = 1 WHERE id = $1 AND drop_at > 0`, blob)
			if err != nil {
				return err
			}
			if loose > 0 {
				tx.sql.Wake(TopicBlobs)
			}
		}
		return nil
	})
}

// KeepBlob has a staged blob stay until it is dropped.
func (tx *Tx) KeepBlob(blob Blob) error {
	if blob == 0 {
		return nil
	}
	kept, err := tx.sql.Exec(`UPDATE blobs SET drop_at = 0 WHERE id = $1 AND drop_at > $2`, blob, tx.Now())
	if err == nil && kept == 0 {
		return errors.New("a file was deleted while it waited for its message; send it again")
	}
	return err
}

// DropBlob has a blob deleted in the background.
func (tx *Tx) DropBlob(blob Blob) error {
	if blob == 0 {
		return nil
	}
	tx.sql.Wake(TopicBlobs)
	return tx.sql.Queue(`UPDATE blobs SET drop_at = 1 WHERE id = $1`, blob)
}

// DeleteDroppedBlob deletes a chunk that nothing owns, and returns how long to wait for the next.
func (l *Ledger) DeleteDroppedBlob(ctx context.Context) (wait time.Duration, err error) {
	const next = `SELECT id FROM blobs WHERE drop_at > 0 AND drop_at <= $1 ORDER BY drop_at LIMIT 1`
	var blob Blob
	err = l.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		return stored.Optional(tx.QueryRow(next, stored.TimeOf(tx.Now())).Scan(&blob))
	})
	if err != nil || blob == 0 {
		return stagedLife / 10, err
	}
	return 0, l.Write(ctx, func(tx *Tx) error {
		// The lock settles a race with a message that keeps it at the last moment.
		if err := tx.sql.QueryRow(next+` FOR UPDATE`, tx.Now()).Scan(&blob); err != nil {
			return stored.Optional(err)
		}
		deleted, err := tx.sql.Exec(`DELETE FROM chunks WHERE blob_id = $1
			AND start = (SELECT MAX(start) FROM chunks WHERE blob_id = $1)`, blob)
		if err != nil || deleted > 0 {
			return err
		}
		err = tx.sql.Queue(`DELETE FROM blobs WHERE id = $1`, blob)
		return err
	})
}

// ReadBlob returns a blob's bytes. With no blob it returns inline, which its owner's row held instead.
func ReadBlob(tx *sqlstore.Tx, blob Blob, inline []byte) ([]byte, error) {
	if blob == 0 {
		return inline, nil
	}
	var size int
	if err := tx.QueryRow(`SELECT size FROM blobs WHERE id = $1`, blob).Scan(&size); err != nil {
		return nil, fmt.Errorf("read the size of blob %d: %w", blob, err)
	}
	data := make([]byte, 0, size)
	err := tx.Each(func(row sqlstore.Row) error {
		chunk, err := sqlstore.Column[[]byte](row)
		data = append(data, chunk...)
		return err
	}, `SELECT data FROM chunks WHERE blob_id = $1 ORDER BY start`, blob)
	if err == nil && len(data) != size {
		err = fmt.Errorf("blob %d has %d of its %d bytes; restore a backup", blob, len(data), size)
	}
	return data, err
}
