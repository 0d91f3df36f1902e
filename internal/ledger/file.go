package ledger

import (
	"context"
	"fmt"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// File describes an attachment. One with an ID is served by the gateway.
type File struct {
	ID          string `json:"id,omitempty"`
	Name        string `json:"name"`
	ContentType string `json:"content_type,omitempty"`
	Size        int64  `json:"size,omitempty"`
	URL         string `json:"url,omitempty"`
	Error       string `json:"error,omitempty"`
}

// Upload is an attachment on its way into a transaction.
type Upload struct {
	channels.Attachment
	// blob holds its Data, if that is stored already.
	blob Blob
	// carrier is the channel that knows its Ref, unless that is the conversation's own.
	carrier string
}

// Stage stores ahead whatever of a message's files one transaction should not.
// Call unstage once that transaction is over, however it ended.
func (l *Ledger) Stage(ctx context.Context, files []channels.Attachment) (uploads []Upload, unstage func(), err error) {
	var blobs []Blob
	unstage = func() { l.Unstage(ctx, blobs...) }
	room := ChunkBytes
	for _, file := range files {
		upload := Upload{Attachment: file}
		if len(file.Data) <= room {
			room -= len(file.Data)
		} else {
			upload.blob, err = l.StageBlob(ctx, file.Data)
			blobs = append(blobs, upload.blob)
		}
		if err != nil {
			unstage()
			return nil, nil, err
		}
		uploads = append(uploads, upload)
	}
	return uploads, unstage, nil
}

func (tx *Tx) storeFiles(in stored.ConversationID, uploads []Upload) ([]File, error) {
	var files []File
	for _, u := range uploads {
		size := max(u.Size, int64(len(u.Data)))
		file := File{Name: u.Name, ContentType: u.ContentType, Size: size, URL: u.URL, Error: u.Error}
		if u.URL == "" && u.Error == "" {
			id, err := tx.storeFile(in, u)
			if err != nil {
				return nil, fmt.Errorf("store a file of %s: %w", in, err)
			}
			file.ID = id.String()
		}
		files = append(files, file)
	}
	return files, nil
}

func (tx *Tx) storeFile(in stored.ConversationID, u Upload) (stored.FileID, error) {
	if u.blob != 0 {
		u.Data = nil
	}
	if err := tx.KeepBlob(u.blob); err != nil {
		return 0, err
	}
	id, err := tx.sql.Insert(`INSERT INTO files (conversation_id, name, content_type, ref, data, blob_id, carrier)
		VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`, in, u.Name, u.ContentType, u.Ref, u.Data, u.blob, u.carrier)
	return stored.FileID(id), err
}

// dropFileBlobs lets go of the chunks of a conversation's files, up to the last one.
func (tx *Tx) dropFileBlobs(in stored.ConversationID, last int64) error {
	blobs, err := sqlstore.Query(tx.sql, sqlstore.Column[Blob],
		`SELECT blob_id FROM files WHERE conversation_id = $1 AND id <= $2 AND blob_id > 0`, in, last)
	if err != nil {
		return err
	}
	for _, blob := range blobs {
		if err := tx.DropBlob(blob); err != nil {
			return err
		}
	}
	return nil
}

// ReadFile returns the bytes of a file that is stored here, or [stored.ErrNotFound].
func ReadFile(tx *sqlstore.Tx, id stored.FileID) ([]byte, error) {
	var inline []byte
	var blob Blob
	if err := tx.QueryRow(`SELECT data, blob_id FROM files WHERE id = $1`, id).Scan(&inline, &blob); err != nil {
		return nil, stored.Found(err)
	}
	return ReadBlob(tx, blob, inline)
}

func (tx *Tx) deleteFile(id stored.FileID) error {
	var blob Blob
	if err := tx.sql.QueryRow(`SELECT blob_id FROM files WHERE id = $1`, id).Scan(&blob); err != nil {
		return stored.Optional(err)
	}
	if err := tx.DropBlob(blob); err != nil {
		return err
	}
	return tx.sql.Queue(`DELETE FROM files WHERE id = $1`, id)
}
