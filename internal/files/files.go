// Package files gives out attachments through links that expire.
package files

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

const (
	linkLife = 6 * time.Hour
	purpose  = "file"
)

// ErrGone says that the platform no longer gives the file out.
var ErrGone = errors.New("the platform did not give the file out")

// Store links to the files of a database.
type Store struct {
	DB        *sqlstore.DB
	PublicURL string
	Adapters  map[string]channels.Adapter
}

// File is an attachment's content.
type File struct {
	Name        string
	ContentType string
	Data        []byte
}

// Link fills in the address of each file that the gateway serves.
func (s *Store) Link(files []ledger.File, now time.Time) {
	for i, f := range files {
		if f.ID != "" {
			claim := f.ID + "." + strconv.FormatInt(now.Add(linkLife).Unix(), 10)
			files[i].URL = s.PublicURL + "/files/" + auth.NewSigner(s.DB.Secret()).Seal(purpose, claim)
		}
	}
}

// Open returns the file behind a link's token, or [ledger.ErrNotFound].
func (s *Store) Open(ctx context.Context, token string) (f File, err error) {
	claim, _ := auth.NewSigner(s.DB.Secret()).Open(purpose, token)
	id, expiry, _ := strings.Cut(claim, ".")
	expires, err := strconv.ParseInt(expiry, 10, 64)
	if err != nil {
		return f, ledger.ErrNotFound
	}
	var channel, ref string
	err = s.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		if tx.Now().Unix() > expires {
			return ledger.ErrNotFound
		}
		return ledger.Found(tx.QueryRow(`SELECT c.channel, f.name, f.content_type, f.ref, f.data
			FROM files f JOIN conversations c ON c.id = f.conversation_id WHERE f.id = $1`, ledger.ParseID[ledger.FileID](id)).
			Scan(&channel, &f.Name, &f.ContentType, &ref, &f.Data))
	})
	if err != nil || ref == "" {
		return f, err
	}
	fetcher, ok := s.Adapters[channel].(channels.Fetcher)
	if !ok {
		return f, fmt.Errorf("%w: its channel is no longer configured", ErrGone)
	}
	if f.Data, err = fetcher.Fetch(ctx, ref); err != nil {
		return f, fmt.Errorf("%w: %w", ErrGone, err)
	}
	return f, nil
}
