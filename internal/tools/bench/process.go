package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	secret      = "whsec_YmVuY2htYXJrLXNlY3JldC1vZi0zMi1ieXRlcy0hISE="
	ownerToken  = "owner-token-of-the-bench"
	workerToken = "worker-token-of-the-bench"
	pullModel   = `{kind: pull, token: model-token-of-the-bench}`
	pullAgent   = `{kind: pull, token: ` + workerToken + `, timeout: 1h, turn_ttl: 24h}`
)

// setup is what varies between the gateway's configurations.
type setup struct{ database, agent, replyURL, model, more string }

func (s setup) config() string {
	const high = `{events_per_minute: 1000000000, new_conversations_per_hour: 1000000000,
    messages_per_party_per_day: 1000000000,
    waiting_per_conversation: 1000000000, waiting_per_channel: 1000000000,
    agent_turns_per_conversation_per_hour: 1000000000, agent_turns_per_day: 1000000000}`
	const unlimited = `{visitors_per_hour: 0, messages_per_minute: 0, messages_per_day: 0,
    conversations_per_hour: 0, streams: 0}`
	if s.agent == "" {
		s.agent = pullAgent
	}
	if s.model == "" {
		s.model = pullModel
	}
	if s.database == "" {
		s.database = "gateway.db"
	}
	return fmt.Sprintf(`
listen: 127.0.0.1:0
database: %q
operators:
  lead: {roles: [owner], token: %s}
agents:
  bot: %[3]s
  model: %[7]s
channels:
  app: {kind: webhook, agent: bot, secrets: [%[4]q], reply_url: %[5]q, limits: %[6]s}
  repo: {kind: github, agent: bot, secrets: [%[4]q], limits: %[6]s}
  site: {kind: widget, agent: bot, max_streams: 0, limits: %[6]s, per_address: %[8]s}
  chat: {kind: widget, agent: model, debounce: 0s, max_streams: 0, limits: %[6]s, per_address: %[8]s}
`, s.database, ownerToken, s.agent, secret, s.replyURL, high, s.model, unlimited) + s.more
}

// process is a server under test.
type process struct {
	*client
	cmd *exec.Cmd
	// startUp is how long it took to listen.
	startUp time.Duration
}

// with runs use on a server in a fresh folder. kind is "gateway" or the name of a baseline.
func (b *bench) with(kind string, s setup, use func(*process) error) error {
	dir, err := os.MkdirTemp(b.dir, kind)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "gateway.yaml"), []byte(s.config()), 0o600)); err != nil {
		return err
	}
	cmd := exec.CommandContext(b.ctx, self, "-serve", kind, "-profiles", b.profiles, "-postgres", s.database)
	if kind == "gateway" && b.profiles == "" {
		cmd = exec.CommandContext(b.ctx, b.binary, "serve")
	}
	cmd.Dir = dir
	log, err := cmd.StderrPipe()
	began := time.Now()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	defer func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait() // the figures are taken
	}()
	lines := bufio.NewReader(log)
	first, _ := lines.ReadString('\n')
	url := regexp.MustCompile(`http://[\d.:]+`).FindString(first)
	if url == "" {
		return fmt.Errorf("the %s did not start: %s", kind, first)
	}
	go func() { _, _ = io.Copy(warnings{}, lines) }()
	p := &process{newClient(b.ctx, url), cmd, time.Since(began)}
	defer p.http.CloseIdleConnections()
	return use(p)
}

// warnings passes on what a server logs above the level of information.
type warnings struct{}

func (warnings) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		if !strings.Contains(line, "INFO") && !strings.Contains(line, "bad signature") {
			fmt.Fprint(os.Stderr, line)
		}
	}
	return len(text), nil
}

// counter reads a figure of Linux's about the process, and is NaN elsewhere.
func (p *process) counter(file, name string) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	_, rest, found := strings.Cut("\n"+string(text), "\n"+name+":")
	if !found {
		return math.NaN()
	}
	value, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	return value
}

func (p *process) megabytes() float64     { return p.counter("status", "VmRSS") * 1024 / 1e6 }
func (p *process) peakMegabytes() float64 { return p.counter("status", "VmHWM") * 1024 / 1e6 }
func (p *process) written() float64       { return p.counter("io", "write_bytes") }

// busy returns the time that the process has spent on a core.
func (p *process) busy() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid))
	for _, thread := range threads {
		var nanoseconds time.Duration
		text, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(text), &nanoseconds)
		total += nanoseconds
	}
	return total
}
