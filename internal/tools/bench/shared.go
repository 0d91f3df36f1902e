package main

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"net/url"
	"strings"
	"time"
)

// farDelay is what a database in another zone adds to each round trip.
const farDelay = 2 * time.Millisecond

// server is the PostgreSQL under test.
type server struct {
	*bench
	admin   *sql.DB
	address url.URL
	figures series
}

// onServer takes every reading in each round.
func (b *bench) onServer(readings func(*server) error, show func(series)) error {
	if b.postgres == "" {
		row("skipped", "name a server with -postgres")
		return nil
	}
	address, err := url.Parse(b.postgres)
	if err != nil {
		return errors.New("-postgres must be a postgres:// URL")
	}
	admin, err := sql.Open("pgx", b.postgres)
	if err != nil {
		return err
	}
	defer admin.Close()
	s := &server{b, admin, *address, series{}}
	for range b.rounds {
		if err := readings(s); err != nil {
			return err
		}
	}
	show(s.figures)
	return nil
}

// shared measures intake on PostgreSQL: beside a bare INSERT, from afar, and on three nodes.
func (b *bench) shared() error {
	return b.onServer(func(s *server) error {
		return errors.Join(
			s.withNodes("insert", 1, setup{}, s.intake("a bare INSERT", nil)),
			s.withNodes("gateway", 1, setup{}, s.intake("one node", nil)),
			s.fromAfar(),
			s.withNodes("gateway", 3, setup{}, s.intake("three nodes", nil)))
	}, func(figures series) {
		figures.show("a bare INSERT", "events/s")
		figures.show("one node", "events/s", "a bare INSERT")
		figures.show("2 ms away", "events/s", "one node")
		figures.show("three nodes", "events/s", "one node")
		figures.show("2 ms away, round trips", "for 100 events")
		for _, name := range []string{"a bare INSERT", "one node"} {
			figures.show(name+", logged", "KB an event")
			figures.show(name+atHalfRate, "ms")
		}
	})
}

// sharedTrips measures whole trips on PostgreSQL beside SQLite's.
func (b *bench) sharedTrips() error {
	w := newWorld()
	defer w.server.Close()
	return b.onServer(func(s *server) error {
		trips := func(name string) func([]*process) error {
			return func(nodes []*process) error {
				err := each(conversations, connections, func(n int) error { return w.trip(nodes[n%len(nodes)], n) })
				rate, _, failed := b.saturate(func(n int) error { return w.trip(nodes[n%len(nodes)], ownConversation(n)) })
				s.figures.add(name, rate)
				return errors.Join(err, failed)
			}
		}
		return errors.Join(
			b.with("gateway", w.setup(), func(p *process) error { return trips("SQLite")([]*process{p}) }),
			s.withNodes("gateway", 1, w.setup(), trips("one node")),
			s.withNodes("gateway", 3, w.setup(), trips("three nodes")))
	}, func(figures series) {
		figures.show("SQLite", "trips/s")
		figures.show("one node", "trips/s", "SQLite")
		figures.show("three nodes", "trips/s", "one node")
	})
}

// intake returns what takes one reading of new events into conversations that exist. far is the line, if there is one.
func (s *server) intake(name string, far *distance) func([]*process) error {
	from := smallEvents()
	return func(nodes []*process) error {
		send := func(node, conversation int) error { return nodes[node%len(nodes)].send(from.event(conversation)) }
		if err := each(conversations, connections, func(n int) error { return send(n, n) }); err != nil {
			return err
		}
		sendAny := func(node int) error { return send(node, mathrand.IntN(conversations)) }
		if far != nil {
			far.roundTrips.Store(0)
		}
		before, beforeErr := s.logged()
		rate, count, sendErr := s.saturate(sendAny)
		after, afterErr := s.logged()
		s.figures.add(name, rate)
		s.figures.add(name+", logged", (after-before)/count/1000)
		if far != nil {
			s.figures.add(name+", round trips", 100*float64(far.roundTrips.Load())/count)
		}
		if err := errors.Join(beforeErr, sendErr, afterErr); err != nil || far != nil || len(nodes) > 1 {
			return err
		}
		took, err := s.paced(rate/2, sendAny)
		s.figures.add(name+atHalfRate, quantile(took, 0.99))
		return err
	}
}

// logged returns how many bytes the server has written to its log.
func (s *server) logged() (bytes float64, err error) {
	err = s.admin.QueryRow(`SELECT (pg_current_wal_lsn() - '0/0')::float8`).Scan(&bytes)
	return bytes, err
}

func (s *server) fromAfar() error {
	line, err := newDistance(net.JoinHostPort(s.address.Hostname(), cmp.Or(s.address.Port(), "5432")), farDelay)
	if err != nil {
		return err
	}
	defer line.Close()
	far := *s
	far.address.Host = line.Addr().String()
	return far.withNodes("gateway", 1, setup{}, far.intake("2 ms away", line))
}

// withNodes runs use on servers of a kind that share a new schema, and drops that.
func (s *server) withNodes(kind string, count int, config setup, use func([]*process) error) error {
	address := s.address
	schema, query := "bench_"+strings.ToLower(rand.Text()), address.Query()
	if _, err := s.admin.Exec(`CREATE SCHEMA ` + schema); err != nil {
		return fmt.Errorf("make a schema: %w", err)
	}
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	config.database = address.String()

	var start func(nodes []*process) error
	start = func(nodes []*process) error {
		if len(nodes) == count {
			return use(nodes)
		}
		return s.with(kind, config, func(p *process) error { return start(append(nodes, p)) })
	}
	err := start(nil)
	_, kept := s.admin.Exec(`DROP SCHEMA ` + schema + ` CASCADE`)
	return errors.Join(err, kept)
}
