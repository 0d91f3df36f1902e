//go:build unix

package main

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

var races = flag.Int("races", 60, "how many takeovers race a reply on another node")

// cluster starts three nodes at once on an empty database.
func (f folder) cluster() (nodes []*server) {
	for _, started := range []func() *server{f.launch(), f.launch(), f.launch()} {
		nodes = append(nodes, started())
	}
	return nodes
}

// pulledHead takes a database and a pull agent's token.
const pulledHead = `
listen: 127.0.0.1:0
database: %q
operators:
  lead: {roles: [owner], token: "${OWNER_TOKEN}"}
agents:
  bot: {kind: pull, token: %s}`

func pulledCluster(t *testing.T, replies *apptest.Peer) (folder, []*server) {
	f := newFolder(t, fmt.Sprintf(pulledHead+`
channels:
  app: {kind: webhook, agent: bot, secrets: ["${SECRET}"], reply_url: %q,
    limits: {events_per_minute: 0, new_conversations_per_hour: 0, agent_turns_per_day: 0}}
  scarce: {kind: webhook, secrets: ["${SECRET}"], limits: {events_per_minute: 10}}
  site: {kind: widget}
`, dbtest.Postgres(t), apptest.WorkerToken, replies.URL))
	return f, f.cluster()
}

// together runs do on every node at once, and counts the statuses.
func together(nodes []*server, each int, do func(s *server, n int) apptest.Answer) map[int]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	statuses := map[int]int{}
	for n := range each * len(nodes) {
		all.Go(func() {
			status := do(nodes[n%len(nodes)], n).Status
			mu.Lock()
			defer mu.Unlock()
			statuses[status]++
		})
	}
	all.Wait()
	return statuses
}

func TestNodesCountAnEventOnceAndShareTheirLimits(t *testing.T) {
	f, nodes := pulledCluster(t, apptest.NewPeer(t, apptest.Accept))
	for round := range 30 {
		got := together(nodes, 2, func(s *server, _ int) apptest.Answer {
			return s.Say("app", fmt.Sprint("e", round), "k", "Hello")
		})
		if got[202] != 1 || got[200] != 5 {
			t.Fatalf("round %d: %v", round, got)
		}
	}
	nodes[0].Get("/v1/conversations/conv_1").Has("last_seq", "30")
	claims := together(nodes, 2, func(s *server, _ int) apptest.Answer {
		answer := s.As(apptest.WorkerToken).Post("/v1/agent/claim", `{"wait": "0s"}`)
		answer.Status = int(answer.Get("items.#").Int())
		return answer
	})
	limited := together(nodes, 10, func(s *server, n int) apptest.Answer {
		return s.Say("scarce", fmt.Sprint(n), fmt.Sprint(n), "Hello")
	})
	if claims[1] != 1 || limited[202] != 10 || limited[429] != 20 {
		t.Errorf("claims by size: %v; answers under a limit of 10: %v", claims, limited)
	}
	f.expect(0, "Verified", "verify")
}

func TestATakeoverOnOneNodeFencesAReplyOnAnother(t *testing.T) {
	replies := apptest.NewPeer(t, apptest.Accept)
	_, nodes := pulledCluster(t, replies)
	random, decisions := rand.New(rand.NewPCG(9, 9)), map[string]int{}
	for race := range *races {
		first, second, third := nodes[race%3], nodes[(race+1)%3], nodes[(race+2)%3]
		path := apptest.Conversation(first.Say("app", fmt.Sprint(race), fmt.Sprint(race), "Help").Expect(202))
		turn := second.As(apptest.WorkerToken).Post("/v1/agent/claim", `{"wait": "30s"}`).Has("items.#", "1")
		var decision string
		var both sync.WaitGroup
		lead := time.Duration(random.IntN(8000)-4000) * time.Microsecond
		both.Go(func() {
			time.Sleep(lead)
			decision = third.As(turn.Text("items.0.token")).
				Post("/v1/turns/"+turn.Text("items.0.id")+"/reply", apptest.Messages("agent")).Text("messages.0.decision")
		})
		time.Sleep(-lead)
		taken := first.Post(path+"/messages", `{"text": "person"}`)
		both.Wait()

		taken.Expect(201)
		log := second.Await(path+"/entries", `items.#(text=="person").delivery.state`, "sent")
		before := log.Get(`items.#(text=="agent").seq`).Int() < log.Get(`items.#(kind=="handoff").seq`).Int()
		state := log.Text(`items.#(text=="agent").delivery.state`)
		if before != (decision == "deliver") || (state != "withdrawn" && (state != "sent" || !before)) {
			t.Fatalf("race %d: %s, %s: %s", race, decision, state, log.Raw)
		}
		if state == "sent" {
			replies.Next().Has("text", "agent")
		}
		replies.Next().Has("text", "person", "conversation", fmt.Sprint(race))
		decisions[decision+"/"+state]++
	}
	t.Log(decisions)
	if len(decisions) < 2 || len(replies.Calls) > 0 {
		t.Errorf("one side always won, or %d replies came late", len(replies.Calls))
	}
}

func TestAnyNodeTakesAnyRequest(t *testing.T) {
	_, nodes := pulledCluster(t, apptest.NewPeer(t, apptest.Accept))
	token := nodes[0].Send(http.MethodPost, "/widget/site/visitors", nil, nil).Expect(201).Text("token")
	const upload = "--b\r\nContent-Disposition: form-data; name=id\r\n\r\n1\r\n" +
		"--b\r\nContent-Disposition: form-data; name=file; filename=a.txt\r\n\r\ncontent\r\n--b--\r\n"
	path := apptest.Conversation(nodes[1].Send(http.MethodPost, "/widget/site/messages",
		http.Header{
			"Authorization": {"Bearer " + token}, "Content-Type": {"multipart/form-data; boundary=b"},
		}, []byte(upload)).Expect(202))

	signedIn := nodes[0].Send(http.MethodPost, "/v1/session", http.Header{"Content-Type": {"application/json"}},
		[]byte(`{"token": "`+apptest.OwnerToken+`"}`))
	cookie, _, _ := strings.Cut(signedIn.Header.Get("Set-Cookie"), ";")
	link := nodes[2].Send(http.MethodGet, path+"/entries", http.Header{"Cookie": {cookie}}, nil).Expect(200).
		Text("items.0.attachments.0.url")
	if got := nodes[0].Get(strings.TrimPrefix(link, nodes[2].URL)).Raw; got != "content" {
		t.Errorf("the upload holds %q", got)
	}

	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, nodes[2].URL+"/widget/site/stream", nil)
	req.Header.Set("Authorization", "Bearer "+token)
	stream, err := nodes[2].HTTP.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	lines := bufio.NewScanner(stream.Body)
	var took []time.Duration
	for n := range 50 {
		text, began := fmt.Sprintf("reply-%d-end", n), time.Now()
		nodes[n%2].Post(path+"/messages", `{"text": "`+text+`"}`).Expect(201)
		for !strings.Contains(lines.Text(), text) {
			if !lines.Scan() {
				t.Fatalf("the stream ended before %s", text)
			}
		}
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	t.Logf("from an operator's request to the visitor's stream on another node: median %v, at most %v", took[25], took[49])
	// Without notices, every one would wait for the next look.
	if took[25] > time.Second {
		t.Error("the nodes do not wake each other")
	}
}

func TestNodesSurviveAKillAFreezeAndTheDatabase(t *testing.T) {
	database := dbtest.NewServer(t)
	tr := newTraffic(t, database.URL)
	f := newFolder(t, tr.config)
	nodes := f.cluster()
	tr.pause = 100 * time.Millisecond
	tr.aim(nodes...)
	tr.start(8)
	tr.flow(100)

	// The node that polls Telegram is killed, and whichever takes that over is frozen.
	polls := func(s *server) bool { return strings.Contains(s.output.String(), "channel=chat up=true") }
	var frozen *server
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		holder := slices.IndexFunc(nodes, polls)
		frozen = nodes[holder]
		frozen.signal(signal)
		began := time.Now()
		nodes = slices.Delete(nodes, holder, holder+1)
		apptest.Until(t, "another node polls Telegram", func() bool { return slices.ContainsFunc(nodes, polls) })
		t.Logf("%v: the poll moved after %v", signal, time.Since(began).Round(100*time.Millisecond))
		tr.flow(50)
	}
	frozen.signal(syscall.SIGCONT)
	nodes = append(nodes, frozen, f.serve())
	tr.aim(nodes...)
	tr.flow(100)

	database.Crash()
	for _, s := range nodes {
		s.Await("/readyz", "code", "unavailable")
		s.Say("app", "never", "k", "Hello").Expect(503, "unavailable")
	}
	if err := database.Start(); err != nil {
		t.Fatal(err)
	}
	for _, s := range nodes {
		s.Await("/readyz", "status", "ready")
	}
	tr.flow(100)
	tr.drain(nodes[0])
	tr.audit(f)
}
