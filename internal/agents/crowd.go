package agents

import (
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Waking for each word of each stream is most of what a crowd of streams costs. In a crowd, a reader that has
// caught up therefore rests, and then takes several words at once. Its first words are never kept waiting.
const (
	crowd       = 20
	restEach    = 2 * time.Millisecond
	longestRest = 400 * time.Millisecond
	promptReads = 8
	// A read that takes this long has waited for the service. Its size says nothing: TLS gives a record at a time.
	waited = 5 * time.Millisecond
)

// stream is an answer's body, counted among its service's open ones.
type stream struct {
	body     io.ReadCloser
	open     *atomic.Int64
	closed   sync.Once
	reads    int
	caughtUp bool
}

func newStream(body io.ReadCloser, open *atomic.Int64) *stream {
	open.Add(1)
	return &stream{body: body, open: open}
}

func (s *stream) Read(p []byte) (int, error) {
	if open := s.open.Load(); open > crowd && s.caughtUp && s.reads > promptReads {
		time.Sleep(min(time.Duration(open)*restEach, longestRest))
	}
	began := time.Now()
	n, err := s.body.Read(p)
	s.reads, s.caughtUp = s.reads+1, time.Since(began) > waited
	return n, err
}

func (s *stream) Close() error {
	s.closed.Do(func() { s.open.Add(-1) })
	return s.body.Close()
}
