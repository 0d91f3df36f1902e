package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	connections   = 64
	conversations = 10_000
)

type request struct {
	method, path string
	header       http.Header
	body         []byte
	// want is the only status that counts.
	want int
}

func withToken(token, method, path, body string, want int) request {
	return request{method, path, http.Header{"Authorization": {"Bearer " + token}}, []byte(body), want}
}

type client struct {
	ctx  context.Context
	url  string
	http *http.Client
}

func newClient(ctx context.Context, url string) *client {
	transport := &http.Transport{MaxIdleConnsPerHost: connections, DisableCompression: true}
	return &client{ctx, url, &http.Client{Transport: transport}}
}

func (c *client) open(r request) (*http.Response, error) {
	req, err := http.NewRequestWithContext(c.ctx, r.method, c.url+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header = r.header
	return c.http.Do(req)
}

func (c *client) do(r request) ([]byte, error) {
	resp, err := c.open(r)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != r.want {
		err = fmt.Errorf("%s answered %d, not %d: %.300s", r.path, resp.StatusCode, r.want, body)
	}
	return body, err
}

func (c *client) send(r request) error {
	_, err := c.do(r)
	return err
}

// each calls do for 0 to count-1 from that many goroutines.
func each(count, goroutines int, do func(n int) error) error {
	var next atomic.Int64
	var all errgroup.Group
	for range goroutines {
		all.Go(func() error {
			for n := int(next.Add(1)) - 1; n < count; n = int(next.Add(1)) - 1 {
				if err := do(n); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return all.Wait()
}

// saturate has every connection call do without pause, and returns the calls a second and how many.
func (b *bench) saturate(do func(connection int) error) (rate, count float64, err error) {
	var done atomic.Int64
	began := time.Now()
	err = each(connections, connections, func(connection int) error {
		for time.Since(began) < b.length {
			if err := do(connection); err != nil {
				return err
			}
			done.Add(1)
		}
		return nil
	})
	return float64(done.Load()) / time.Since(began).Seconds(), float64(done.Load()), err
}

const atHalfRate = ", 99th percentile at half its rate"

// paced calls do at a steady rate, and returns the milliseconds from when each call was due until its end.
func (b *bench) paced(rate float64, do func(n int) error) ([]float64, error) {
	took, began := make([]float64, max(1, int(rate*b.length.Seconds()))), time.Now()
	return took, each(len(took), connections, func(n int) error {
		due := began.Add(time.Duration(float64(n) / rate * float64(time.Second)))
		time.Sleep(time.Until(due))
		err := do(n)
		took[n] = milliseconds(time.Since(due))
		return err
	})
}

// latency returns the median time of a request that is made alone, in milliseconds.
func (c *client) latency(times int, next func(n int) request) (float64, error) {
	var took []float64
	for n := range times {
		r, began := next(n), time.Now()
		if err := c.send(r); err != nil {
			return 0, err
		}
		took = append(took, milliseconds(time.Since(began)))
	}
	return quantile(took, 0.5), nil
}
