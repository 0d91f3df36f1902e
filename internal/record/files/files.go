// Package files gives out attachments through links that expire.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

const (
	linkLife     = 6 * time.Hour
	sentLinkLife = 30 * 24 * time.Hour
	purpose      = "file"
	// largest is the most that any platform gives out, and is reckoned with for a file of unknown size.
	largest = 25 << 20
	// openTime bounds the wait for room and for the platform together.
	openTime = time.Minute
)

// ErrGone says that the platform no longer gives the file out.
var ErrGone = errors.New("the platform did not give the file out")

// Store links to the files of a database.
type Store struct {
	DB        *sqlstore.DB
	PublicURL string
	Adapters  map[string]channels.Adapter
	// Contents is needed by Open and Read only.
	Contents *Contents
}

// File is an attachment's content.
type File struct {
	Name        string
	ContentType string
	// Data is shared with other readers, and must not be changed.
	Data []byte
	// Close must be called once Data is no longer needed.
	Close func()
}

// Link fills in the address of each file that the gateway serves, for a reader who can ask again.
func (s *Store) Link(files []ledger.File, now time.Time) { s.link(files, now.Add(linkLife)) }

// LinkForParty is [Store.Link] for addresses that are sent away.
func (s *Store) LinkForParty(files []ledger.File, now time.Time) {
	s.link(files, now.Add(sentLinkLife))
}

func (s *Store) link(files []ledger.File, expires time.Time) {
	for i, f := range files {
		if f.ID != "" {
			claim := fmt.Sprintf("%s.%d.%d", f.ID, expires.Unix(), f.Size)
			files[i].URL = s.PublicURL + "/files/" + auth.NewSigner(s.DB.Secret()).Seal(purpose, claim)
		}
	}
}

// link is what a token says.
type link struct {
	file    stored.FileID
	expires int64
	size    int
}

func parseLink(claim string) (l link, ok bool) {
	id, rest, _ := strings.Cut(claim, ".")
	expiry, size, _ := strings.Cut(rest, ".")
	l.size, _ = strconv.Atoi(size)
	if l.size <= 0 { // older links give none
		l.size = largest
	}
	var err error
	l.file = stored.ParseID[stored.FileID](id)
	l.expires, err = strconv.ParseInt(expiry, 10, 64)
	return l, err == nil
}

// Open returns the file behind a link's token, or [stored.ErrNotFound].
func (s *Store) Open(ctx context.Context, token string) (f File, err error) {
	claim, _ := auth.NewSigner(s.DB.Secret()).Open(purpose, token)
	l, ok := parseLink(claim)
	if !ok {
		return f, stored.ErrNotFound
	}
	return s.open(ctx, l)
}

// Read is [Store.Open] for one of an entry's files.
func (s *Store) Read(ctx context.Context, file ledger.File) (File, error) {
	return s.open(ctx, link{stored.ParseID[stored.FileID](file.ID), math.MaxInt64, cmp.Or(int(file.Size), largest)})
}

func (s *Store) open(ctx context.Context, l link) (f File, err error) {
	ctx, cancel := context.WithTimeout(ctx, openTime)
	defer cancel()
	var channel, ref string
	err = s.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		if tx.Now().Unix() > l.expires {
			return stored.ErrNotFound
		}
		return stored.Found(tx.QueryRow(`SELECT COALESCE(NULLIF(f.carrier, ''), c.channel), f.name, f.content_type, f.ref
			FROM files f JOIN conversations c ON c.id = f.conversation_id WHERE f.id = $1`, l.file).
			Scan(&channel, &f.Name, &f.ContentType, &ref))
	})
	if err != nil {
		return f, err
	}
	f.Data, f.Close, err = s.Contents.borrow(ctx, l.file, loader{l.size, func(ctx context.Context) ([]byte, error) {
		if ref == "" {
			return s.stored(ctx, l.file)
		}
		return s.fetch(ctx, channel, ref)
	}})
	return f, err
}

func (s *Store) stored(ctx context.Context, id stored.FileID) (data []byte, err error) {
	err = s.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		data, err = ledger.ReadFile(tx, id)
		return err
	})
	return data, err
}

func (s *Store) fetch(ctx context.Context, channel, ref string) ([]byte, error) {
	fetcher, ok := s.Adapters[channel].(channels.Fetcher)
	if !ok {
		return nil, fmt.Errorf("%w: its channel is no longer configured", ErrGone)
	}
	data, err := fetcher.Fetch(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrGone, err)
	}
	return data, nil
}
