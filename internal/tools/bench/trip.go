package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// world is an agent that answers at once and a receiver of its replies.
type world struct {
	server *httptest.Server
	from   source
	// replied has a signal for each conversation.
	replied []chan struct{}
}

func newWorld() *world {
	w := &world{from: smallEvents(), replied: make([]chan struct{}, conversations)}
	for n := range w.replied {
		w.replied[n] = make(chan struct{}, 1)
	}
	answer := `{"messages":[{"text":"` + prose(200) + `"}]}`
	w.server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a trip that breaks never ends, which fails the run
		if r.URL.Path == "/turn" {
			_, _ = io.WriteString(out, answer)
			return
		}
		n, _ := strconv.Atoi(strings.TrimPrefix(gjson.GetBytes(body, "conversation").Str, "ticket-"))
		w.replied[n] <- struct{}{}
	}))
	return w
}

func (w *world) setup() setup {
	agent := fmt.Sprintf(`{kind: webhook, url: "%s/turn", secret: %q, concurrency: %d}`, w.server.URL, secret, connections)
	return setup{agent: agent, replyURL: w.server.URL + "/reply"}
}

// trip sends an event and waits for its reply, so that each event has a turn of its own.
func (w *world) trip(p *process, conversation int) error {
	if err := p.send(w.from.event(conversation)); err != nil {
		return err
	}
	select {
	case <-w.replied[conversation]:
		return nil
	case <-time.After(time.Minute):
		return errors.New("no reply came")
	}
}

// ownConversation picks one that no other connection does.
func ownConversation(connection int) int {
	return rand.IntN(conversations/connections)*connections + connection
}

func (b *bench) trip() error {
	w, figures := newWorld(), series{}
	defer w.server.Close()
	for range b.rounds {
		err := b.with("gateway", setup{}, func(p *process) error {
			_, err := fill(p, w.from)
			return errors.Join(err, b.rate(p, w.from, conversations, figures, "intake"))
		})
		if err != nil {
			return err
		}
		if err := b.with("gateway", w.setup(), func(p *process) error { return b.trips(w, p, figures) }); err != nil {
			return err
		}
	}
	figures.show("intake", "events/s")
	figures.show("whole trips", "trips/s", "intake")
	figures.show("a trip at 100 a second, median", "ms")
	figures.show("a trip at 100 a second, 99th percentile", "ms")
	return nil
}

func (b *bench) trips(w *world, p *process, figures series) error {
	took, err := b.paced(100, func(n int) error { return w.trip(p, n%conversations) })
	if err == nil {
		err = each(conversations, connections, func(n int) error { return w.trip(p, n) })
	}
	if err != nil {
		return err
	}
	figures.add("a trip at 100 a second, median", quantile(took, 0.5))
	figures.add("a trip at 100 a second, 99th percentile", quantile(took, 0.99))
	rate, _, err := b.saturate(func(connection int) error { return w.trip(p, ownConversation(connection)) })
	figures.add("whole trips", rate)
	return err
}
