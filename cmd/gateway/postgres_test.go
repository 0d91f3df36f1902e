//go:build unix

package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

var postgresTrials = flag.Bool("postgres", false, "run the trials of a slow, silent, pooled or promoted PostgreSQL")

// longTrial is for what sqlstore and intake also test, with shorter times.
func longTrial(t *testing.T) {
	if !*postgresTrials {
		t.Skip("a long trial; run it with -postgres")
	}
}

// underTraffic starts nodes on a database, with eight senders.
func underTraffic(t *testing.T, database string, count int) (folder, *traffic, []*server) {
	tr := newTraffic(t, database)
	f := newFolder(t, tr.config)
	var nodes []*server
	for range count {
		nodes = append(nodes, f.serve())
	}
	tr.pause = 50 * time.Millisecond
	tr.aim(nodes...)
	tr.start(8)
	tr.flow(200)
	return f, tr, nodes
}

// resume logs how long it takes until events are acknowledged again.
func (tr *traffic) resume(after string) {
	began := time.Now()
	tr.flow(30) // more than Telegram's, which need no gateway
	tr.t.Logf("30 more events took %v after %s", time.Since(began).Round(100*time.Millisecond), after)
	tr.flow(200)
}

func TestPostgresFallsSilent(t *testing.T) {
	longTrial(t)
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	f, tr, nodes := underTraffic(t, network.URL, 1)
	network.Silence()
	tr.resume("the silence")
	tr.drain(nodes[0])
	nodes[0].Get("/readyz").Expect(200)
	tr.audit(f)
}

func TestPostgresIsPromoted(t *testing.T) {
	longTrial(t)
	primary := dbtest.NewServer(t)
	standby, _ := primary.Standby(t)
	f, tr, nodes := underTraffic(t, dbtest.Either(standby.URL, primary.URL), 3)
	primary.Crash()
	standby.Promote(t)
	tr.resume("the promotion")
	tr.drain(nodes[0])
	tr.audit(f)
}

func TestPostgresIsPooled(t *testing.T) {
	longTrial(t)
	for _, mode := range []string{"session", "transaction"} {
		t.Run(mode, func(t *testing.T) {
			f, tr, nodes := underTraffic(t, dbtest.NewServer(t).PgBouncer(t, "pool_mode = "+mode), 3)
			tr.flow(400)
			tr.drain(nodes[0])
			tr.audit(f)
		})
	}
}

// offered is what became of a steady stream of events, each of which is sent once.
type offered struct {
	mu sync.Mutex
	// stored holds when each 202 came, and refused how long each 503 took.
	stored, refused []time.Duration
}

func offer(s *server, name string, count int, gap time.Duration) *offered {
	o, began := &offered{}, time.Now()
	var senders sync.WaitGroup
	for n := range count {
		time.Sleep(time.Until(began.Add(time.Duration(n) * gap)))
		senders.Go(func() {
			body := fmt.Sprintf(`{"conversation": "%s-%d", "text": "Hello"}`, name, n)
			req, _ := http.NewRequest(http.MethodPost, s.URL+"/hooks/app", strings.NewReader(body))
			req.Header = apptest.Signed(fmt.Sprint(name, n), body)
			sent := time.Now()
			resp, err := s.HTTP.Do(req)
			if err != nil {
				s.T.Error(err)
				return
			}
			defer resp.Body.Close()
			answer, _ := io.ReadAll(resp.Body)
			o.mu.Lock()
			defer o.mu.Unlock()
			switch {
			case resp.StatusCode == http.StatusAccepted:
				o.stored = append(o.stored, time.Since(began))
			case resp.StatusCode == http.StatusServiceUnavailable && resp.Header.Get("Retry-After") != "":
				o.refused = append(o.refused, time.Since(sent))
			default:
				s.T.Errorf("%d %s", resp.StatusCode, answer)
			}
		})
	}
	senders.Wait()
	return o
}

func (o *offered) rate() float64 { return float64(len(o.stored)) / slices.Max(o.stored).Seconds() }

func (o *offered) String() string {
	text := fmt.Sprintf("%d stored, %.1f a second; %d refused", len(o.stored), o.rate(), len(o.refused))
	if len(o.refused) == 0 {
		return text
	}
	median := slices.Sorted(slices.Values(o.refused))[len(o.refused)/2]
	return fmt.Sprintf("%s, after %v at the median", text, median.Round(time.Millisecond))
}

func TestPostgresIsFarAndOverloaded(t *testing.T) {
	longTrial(t)
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	s := newFolder(t, fmt.Sprintf(pulledHead+`
channels:
  app:
    {kind: webhook, agent: bot, secrets: ["${SECRET}"],
     limits: {events_per_minute: 0, new_conversations_per_hour: 0, waiting_per_channel: 0, agent_turns_per_day: 0}}
`, network.URL, apptest.WorkerToken)).serve()
	offer(s, "warm", 128, 0)
	network.Delay(100 * time.Millisecond)
	full := offer(s, "fitting", 256, 0)
	burst := offer(s, "burst", 2000, 0)
	steady := offer(s, "steady", 8000, 2500*time.Microsecond)
	t.Logf("\n256 at once: %v\n2,000 at once: %v\n400 a second for 20 s: %v", full, burst, steady)
	acknowledged := 128 + len(full.stored) + len(burst.stored) + len(steady.stored)
	t.Logf("%.0f stored without an acknowledgement", s.metric("gateway_unanswered_messages")-float64(acknowledged))
	if steady.rate() < full.rate()*0.7 {
		t.Error("overload costs the channel its rate")
	}
}
