package main

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
)

var crowd = flag.Int("crowd", 24, "how many clients of each kind come at once in the test under a memory cap")

const crowdedConfig = `
listen: 127.0.0.1:0
operators:
  lead: {roles: [owner], token: "${OWNER_TOKEN}"}
agents:
  bot: {kind: pull, token: "worker-token-for-tests"}
channels:
  app:
    kind: webhook
    agent: bot
    secrets: ["${SECRET}"]
    limits: {events_per_minute: 0, messages_per_party_per_day: 0}
  mail: {kind: email, agent: bot, address: help@example.com, secrets: ["${SECRET}"]}
`

// serveUnder starts a gateway under a limit that the shell's ulimit sets.
func (f folder) serveUnder(limit string) *server {
	f.t.Helper()
	cmd := f.command("serve")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, cmd.Args...)
	return f.start(cmd)()
}

func (s *server) peakMiB() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if peak == nil {
		s.T.Fatalf("the gateway has died: %v", err)
	}
	kib, _ := strconv.Atoi(string(peak[1]))
	return kib >> 10
}

func (s *server) dial() net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		s.T.Fatal(err)
	}
	s.T.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(apptest.Patience))
	return conn
}

// sendThenRead sends a whole request before it reads, as many clients do, and reads only the answer's head.
func (s *server) sendThenRead(conn net.Conn, method, path string, header http.Header, body []byte) *http.Response {
	req, _ := http.NewRequest(method, s.URL+path, bytes.NewReader(body))
	req.Header = header
	if err := req.Write(conn); err != nil {
		s.T.Errorf("%s %.20s could not be sent: %v", method, path, err)
		return &http.Response{Body: http.NoBody}
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), req)
	if err != nil {
		s.T.Errorf("%s %.20s got no answer: %v", method, path, err)
		return &http.Response{Body: http.NoBody}
	}
	return resp
}

func mailWithFile(size int) []byte {
	file := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(file)
	mail := bytes.NewBufferString("From: pat@example.org\r\nTo: help@example.com\r\nSubject: A file\r\n" +
		"Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee this.\r\n--b\r\n" +
		"Content-Disposition: attachment; filename=a.bin\r\nContent-Transfer-Encoding: base64\r\n\r\n")
	for ; len(file) > 0; file = file[min(57, len(file)):] {
		mail.WriteString(base64.StdEncoding.EncodeToString(file[:min(57, len(file))]) + "\r\n")
	}
	return append(mail.Bytes(), "--b--\r\n"...)
}

func TestACrowdOfLargeAndSlowClientsFitsUnderAMemoryCap(t *testing.T) {
	const capMiB = 1024
	s := newFolder(t, crowdedConfig).serveUnder("-d " + strconv.Itoa(capMiB<<10))
	bearer := func(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }
	mail := mailWithFile(14 << 20)
	const relay = "/hooks/mail/" + apptest.Secret
	withFile := apptest.Conversation(s.Send(http.MethodPost, relay, nil, mail).Expect(http.StatusAccepted))
	file := strings.TrimPrefix(s.Get(withFile+"/entries").Text("items.0.attachments.0.url"), s.URL)
	for i := range 100 {
		s.Say("app", strconv.Itoa(i), strconv.Itoa(max(i, 60)), strings.Repeat("<", 69_000)).Expect(http.StatusAccepted)
	}
	long := apptest.Conversation(s.Say("app", "last", "60", "And so on"))

	var clients sync.WaitGroup
	for range *crowd {
		for _, r := range []struct {
			method, path string
			header       http.Header
			body         []byte
		}{
			{http.MethodPost, relay, nil, mail},
			{http.MethodGet, file, nil, nil},
			{http.MethodGet, long + "/entries?limit=500", bearer(apptest.OwnerToken), nil},
			{http.MethodPost, "/v1/agent/claim", bearer(apptest.WorkerToken), []byte(`{"max": 100, "wait": 0}`)},
		} {
			conn := s.dial()
			clients.Go(func() {
				resp := s.sendThenRead(conn, r.method, r.path, r.header, r.body) //nolint:bodyclose // it stays unread
				toldToWait := resp.StatusCode == http.StatusServiceUnavailable && resp.Header.Get("Retry-After") != ""
				if resp.StatusCode != http.StatusOK && (!toldToWait || r.path == file) {
					t.Errorf("%s %.20s: %s", r.method, r.path, resp.Status)
				}
			})
		}
	}
	takeOver := func(key string) {
		s.Post(apptest.Conversation(s.Say("app", key, key, "Hello").Expect(http.StatusAccepted))+"/takeover", "").
			Expect(http.StatusOK)
	}
	takeOver("during")
	clients.Wait()
	takeOver("while nobody reads")
	t.Logf("the peak was %d MiB", s.peakMiB())
	if s.peakMiB() > 640 {
		t.Error("that is too much")
	}
}

func TestASenderOfARefusedBodyReadsTheRefusal(t *testing.T) {
	s := newFolder(t, crowdedConfig).serve("serve")
	body := make([]byte, 30<<20)
	for path, want := range map[string]int{"/hooks/app": 413, "/hooks/none": 404, "/v1/inbox": 401} {
		resp := s.sendThenRead(s.dial(), http.MethodPost, path, http.Header{}, body)
		text, err := io.ReadAll(resp.Body)
		_ = resp.Body.Close()
		if resp.StatusCode != want || err != nil || !bytes.Contains(text, []byte(`"detail"`)) {
			t.Errorf("%s: %s, %s, %v", path, resp.Status, text, err)
		}
	}
}

// stalling is a line that says nothing for a while after its first write, as one does that has lost packets.
type stalling struct {
	net.Conn
	once sync.Once
}

func (c *stalling) Write(p []byte) (int, error) {
	defer c.once.Do(func() { time.Sleep(3 * time.Second) })
	return c.Conn.Write(p)
}

func TestASenderWhoStallsReadsTheRefusalToo(t *testing.T) {
	s := newFolder(t, crowdedConfig).serve("serve")
	resp := s.sendThenRead(&stalling{Conn: s.dial()}, http.MethodPost, "/hooks/app", http.Header{}, make([]byte, 30<<20))
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusRequestEntityTooLarge {
		t.Error(resp.Status)
	}
}

func TestIdleClientsCannotTakeEveryDescriptor(t *testing.T) {
	agent, replies := apptest.NewPeer(t, nil), apptest.NewPeer(t, apptest.Accept)
	s := newFolder(t, between(agent, replies)).serveUnder("-n 256")
	for range 400 {
		s.dial()
	}
	s.HTTP.Timeout = 4 * time.Second // an idle client would be cut off after 5 s anyway
	s.Get("/healthz").Expect(http.StatusOK)
	s.Say("app", "1", "k", "Hello").Expect(http.StatusAccepted)
	agent.Next().Has("attempt", "1")
	if log := s.output.String(); !strings.Contains(log, "cap=128") || strings.Contains(log, "too many open files") {
		t.Error("the log does not name the cap, or descriptors ran out")
	}
}
