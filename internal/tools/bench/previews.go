package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

const (
	answersAtOnce = 200
	// A model writes a word every wordGap.
	wordGap       = 50 * time.Millisecond
	sentenceWords = 20
)

// model streams words until it is told to finish.
type model struct {
	server *httptest.Server
	// began has the time of each answer's first word, and finish ends one answer.
	began  chan time.Time
	finish chan struct{}
}

func newModel() *model {
	m := &model{began: make(chan time.Time, answersAtOnce), finish: make(chan struct{})}
	words := strings.Fields("Hello. " + prose(20_000))
	for n := sentenceWords; n < len(words); n += sentenceWords {
		words[n] += "."
	}
	m.server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		m.began <- time.Now()
		for n := 0; ; n++ {
			fmt.Fprintf(out, `data: {"choices": [{"delta": {"content": "%s "}}]}`+"\n\n", words[n%len(words)])
			_ = http.NewResponseController(out).Flush() // a gateway that has gone ends the request
			select {
			case <-time.After(wordGap):
			case <-m.finish:
				fmt.Fprint(out, `data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}`+"\n\n")
				return
			case <-r.Context().Done():
				return
			}
		}
	}))
	return m
}

func (b *bench) previews() error {
	m, from, figures := newModel(), smallEvents(), series{}
	defer m.server.Close()
	s := setup{model: fmt.Sprintf(`{kind: openai, url: %q, model: m, concurrency: %d}`, m.server.URL, answersAtOnce)}
	for range b.rounds {
		err := b.with("gateway", s, func(p *process) error {
			if err := firstWords(p, m, figures); err != nil {
				return err
			}
			if _, err := fill(p, from); err != nil {
				return err
			}
			return b.whileStreaming(p, m, from, figures)
		})
		if err != nil {
			return err
		}
	}
	figures.show("first words, median", "ms")
	figures.show("first words, slowest", "ms")
	figures.show("intake", "events/s")
	figures.show("intake beside 200 answers", "events/s", "intake")
	figures.show("200 answers, previews", "a second")
	figures.show("200 answers, of a core", "%")
	figures.show("200 answers, written", "bytes in all")
	return nil
}

// firstWords times answers one after another, from the model's first word to the visitor's first preview.
func firstWords(p *process, m *model, figures series) error {
	took := make([]float64, 50)
	for n := range took {
		first := make(chan time.Time, 1)
		stream, err := p.watchAnswer(func() {
			select {
			case first <- time.Now():
			default:
			}
		})
		if err != nil {
			return err
		}
		select {
		case shown := <-first:
			took[n] = milliseconds(shown.Sub(<-m.began))
		case <-time.After(time.Minute):
			return errors.New("no preview came")
		}
		m.finish <- struct{}{}
		_ = stream.Close()
	}
	figures.add("first words, median", quantile(took, 0.5))
	figures.add("first words, slowest", slices.Max(took))
	return nil
}

// whileStreaming takes intake's rate before, during and after the answers, since the machine's speed drifts.
func (b *bench) whileStreaming(p *process, m *model, from source, figures series) error {
	if err := errors.Join(p.awaitQuiet(), b.rate(p, from, conversations, figures, "intake")); err != nil {
		return err
	}
	var previews atomic.Int64
	for range answersAtOnce {
		stream, err := p.watchAnswer(func() { previews.Add(1) })
		if err != nil {
			return err
		}
		defer stream.Close()
		<-m.began
	}
	if err := p.awaitQuiet(); err != nil {
		return err
	}
	written, busy, seen := p.written(), p.busy(), previews.Load()
	time.Sleep(b.length)
	figures.add("200 answers, written", p.written()-written)
	figures.add("200 answers, of a core", 100*(p.busy()-busy).Seconds()/b.length.Seconds())
	figures.add("200 answers, previews", float64(previews.Load()-seen)/b.length.Seconds())
	if err := b.rate(p, from, conversations, figures, "intake beside 200 answers"); err != nil {
		return err
	}
	for range answersAtOnce {
		m.finish <- struct{}{}
	}
	return errors.Join(p.awaitQuiet(), b.rate(p, from, conversations, figures, "intake"))
}

// watchAnswer has a new visitor open a stream and ask a question. shown hears of each preview.
func (p *process) watchAnswer(shown func()) (io.Closer, error) {
	pass, err := p.do(request{http.MethodPost, "/widget/chat/visitors", http.Header{}, nil, http.StatusCreated})
	if err != nil {
		return nil, err
	}
	token := gjson.GetBytes(pass, "token").Str
	follow := withToken(token, http.MethodGet, "/widget/chat/stream?previews=true", "", http.StatusOK)
	stream, err := p.open(follow) //nolint:bodyclose // the caller closes it
	if err != nil {
		return nil, err
	}
	go func() {
		for lines := bufio.NewScanner(stream.Body); lines.Scan(); {
			if string(lines.Bytes()) == "event: preview" {
				shown()
			}
		}
	}()
	ask := withToken(token, http.MethodPost, "/widget/chat/messages", `{"text": "Hello"}`, http.StatusAccepted)
	return stream.Body, p.send(ask)
}
