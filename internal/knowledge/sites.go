package knowledge

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"chatgateway/internal/knowledge/crawl"
	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// A site's pages are stored, so that a start need not wait for it, and several gateways share one reading.
// A reading is numbered by its time, and counts once site_readings names it.

// readSite takes the stored reading. It visits the site if there is none, or if that is older than fresh.
func (b *Base) readSite(ctx context.Context, address string, last reading, fresh time.Duration) (reading, error) {
	last, err := b.storedSite(ctx, address, last)
	if err != nil || last.crawl != 0 && b.env.Now().Sub(time.UnixMicro(last.crawl)) < fresh {
		return last, err
	}
	began := b.env.Now().UnixMicro()
	result, err := crawl.Site(ctx, b.env.HTTP, address, last.documents)
	if err != nil {
		return last, err
	}
	next := reading{documents: result.Documents, skipped: result.Skipped, crawl: began}
	if err := b.storeSite(ctx, address, next); err != nil {
		b.env.Log.Warn("a site's pages could not be stored, so the next start reads them again", "error", err)
	}
	return next, nil
}

// storedSite returns the stored reading if it is newer than last, and else last.
func (b *Base) storedSite(ctx context.Context, address string, last reading) (found reading, err error) {
	found = last
	err = b.env.read(ctx, func(tx *sqlstore.Tx) error {
		var newer reading
		var skipped []byte
		err := tx.QueryRow(`SELECT number, skipped FROM site_readings WHERE site = $1 AND number > $2`, address, last.crawl).
			Scan(&newer.crawl, &skipped)
		if err != nil {
			return stored.Optional(err)
		}
		_ = json.Unmarshal(skipped, &newer.skipped) // the pages still serve
		newer.documents, err = sqlstore.Query(tx, scanPage,
			`SELECT document FROM site_pages WHERE site = $1 AND number = $2 ORDER BY place`, address, newer.crawl)
		if err == nil && len(newer.documents) > 0 {
			found = newer
		}
		return err
	})
	return found, err
}

func scanPage(row sqlstore.Row) (d *document.Document, err error) {
	var encoded []byte
	if err := row.Scan(&encoded); err != nil {
		return nil, err
	}
	return d, json.Unmarshal(encoded, &d)
}

func (b *Base) storeSite(ctx context.Context, address string, r reading) error {
	for place, d := range r.documents {
		encoded, _ := json.Marshal(d) // it is all text
		err := b.env.write(ctx, func(tx *sqlstore.Tx) error {
			_, err := tx.Exec(`INSERT INTO site_pages (site, number, place, document) VALUES ($1, $2, $3, $4)
				ON CONFLICT DO NOTHING`, address, r.crawl, place, string(encoded))
			return err
		})
		if err != nil {
			return err
		}
	}
	skipped, _ := json.Marshal(r.skipped)
	err := b.env.write(ctx, func(tx *sqlstore.Tx) error {
		_, err := tx.Exec(`INSERT INTO site_readings (site, number, skipped) VALUES ($1, $2, $3)
			ON CONFLICT (site) DO UPDATE SET number = $2, skipped = $3 WHERE site_readings.number < $2`,
			address, r.crawl, string(skipped))
		return err
	})
	if err != nil {
		return err
	}
	return b.env.dropPages(ctx, address, r.crawl)
}

// dropPages deletes a site's readings before a number, a few pages at a time so that other writes go on.
func (e Env) dropPages(ctx context.Context, address string, before int64) (err error) {
	for dropped := int64(1); dropped > 0 && err == nil; {
		dropped = 0
		err = e.write(ctx, func(tx *sqlstore.Tx) (err error) {
			dropped, err = tx.Exec(`DELETE FROM site_pages WHERE site = $1 AND (number, place) IN
				(SELECT number, place FROM site_pages WHERE site = $1 AND number < $2 LIMIT 50)`, address, before)
			return err
		})
	}
	return err
}

// Sweep deletes the pages of sites, and the vectors of bases, that are no longer configured. Taught answers stay.
func (l Library) Sweep(ctx context.Context, env Env) error {
	var sites, bases []string
	err := env.read(ctx, func(tx *sqlstore.Tx) (err error) {
		if sites, err = sqlstore.Query(tx, sqlstore.Column[string], `SELECT DISTINCT site FROM site_pages`); err == nil {
			bases, err = sqlstore.Query(tx, sqlstore.Column[string], `SELECT DISTINCT base FROM vectors`)
		}
		return err
	})
	for id, b := range l {
		sites = slices.DeleteFunc(sites, func(site string) bool { return slices.Contains(b.settings.Sites, site) })
		bases = slices.DeleteFunc(bases, func(base string) bool { return base == id && b.embedder != nil })
	}
	for _, site := range sites {
		if err == nil {
			err = env.dropPages(ctx, site, env.Now().UnixMicro())
		}
	}
	for _, base := range bases {
		if err == nil {
			err = env.dropVectors(ctx, base, nil)
		}
	}
	return err
}
