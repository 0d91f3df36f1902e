package main

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// fill gives each conversation its first message, under an id and with a body that can be sent again.
func fill(p *process, from source) (bodies [][]byte, err error) {
	bodies = make([][]byte, conversations)
	return bodies, each(conversations, connections, func(n int) error {
		bodies[n] = from.body(n)
		return p.send(from.sign(strconv.Itoa(n), bodies[n]))
	})
}

// rate takes one reading of new events into conversations that exist.
func (b *bench) rate(p *process, from source, among int, figures series, name string) error {
	written, busy := p.written(), p.busy()
	rate, count, err := b.saturate(func(int) error { return p.send(from.event(rand.IntN(among))) })
	figures.add(name, rate)
	figures.add(name+", written", (p.written()-written)/count/1000)
	figures.add(name+", on a core", float64((p.busy()-busy).Microseconds())/count)
	return err
}

// beside measures the gateway and the baselines in turn, each time from a fresh start.
func (b *bench) beside(from source, baselines []string, more func(*process, [][]byte, series) error) (series, error) {
	figures := series{}
	for range b.rounds {
		for _, name := range baselines {
			err := b.with(name, setup{}, func(p *process) error {
				_, err := fill(p, from)
				return errors.Join(err, b.rate(p, from, conversations, figures, name))
			})
			if err != nil {
				return nil, err
			}
		}
		err := b.with("gateway", setup{}, func(p *process) error {
			sent, err := fill(p, from)
			if err == nil {
				err = b.rate(p, from, conversations, figures, "gateway")
			}
			figures.add("gateway, peak memory", p.peakMegabytes())
			if err != nil || more == nil {
				return err
			}
			return more(p, sent, figures)
		})
		if err != nil {
			return nil, err
		}
	}
	for _, name := range baselines {
		figures.show(name, "events/s")
	}
	figures.show("gateway", "events/s", baselines...)
	figures.show("gateway, written", "KB an event")
	figures.show("gateway, on a core", "µs an event")
	figures.show("gateway, peak memory", "MB")
	return figures, nil
}

func (b *bench) intake() error {
	from := smallEvents()
	figures, err := b.beside(from, []string{"floor", "obvious"}, func(p *process, sent [][]byte, figures series) error {
		rates := figures["gateway"]
		took, err := b.paced(rates[len(rates)-1]/2, func(int) error { return p.send(from.event(rand.IntN(conversations))) })
		figures.add("gateway"+atHalfRate, quantile(took, 0.99))
		if err := errors.Join(err, p.awaitQuiet()); err != nil {
			return err
		}
		for name, want := range map[string]int{"duplicates": http.StatusOK, "forged": http.StatusUnauthorized} {
			written := p.written()
			rate, _, err := b.saturate(func(int) error {
				n := rand.IntN(len(sent))
				r := from.sign(strconv.Itoa(n), sent[n])
				r.want = want
				if want == http.StatusUnauthorized {
					r.body = sent[(n+1)%len(sent)]
				}
				return p.send(r)
			})
			if err != nil {
				return err
			}
			figures.add(name, rate)
			figures.add(name+", written", p.written()-written)
		}
		return nil
	})
	if err != nil {
		return err
	}
	figures.show("gateway"+atHalfRate, "ms")
	for _, name := range []string{"duplicates", "forged"} {
		figures.show(name, "requests/s", "gateway")
		figures.show(name+", written", "bytes in all")
	}
	return nil
}

func (b *bench) github() error {
	from := githubComments()
	row("a body", "%9d bytes", len(from.body(conversations)))
	_, err := b.beside(from, []string{"floor"}, nil)
	return err
}

// awaitQuiet returns once the search index has caught up and nothing more is written.
func (p *process) awaitQuiet() error {
	for before := -1.0; p.written() > before; {
		before = p.written()
		select {
		case <-time.After(6 * time.Second): // longer than the index ever rests
		case <-p.ctx.Done():
			return p.ctx.Err()
		}
	}
	return nil
}
