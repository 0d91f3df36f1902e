//go:build unix

package main

import (
	"bufio"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

const binaryVariable = "GATEWAY_TEST_BINARY"

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "gateway")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "gateway")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags", "-s -X main.version=1.2.3", "-o", binary,
		".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	if err := os.Setenv(binaryVariable, binary); err != nil {
		panic(err)
	}
	_ = flag.Set("test.parallel", "6") // the tests wait much; the command line still decides
	dbtest.Main(m)
}

// folder is where a user runs the built binary.
type folder struct {
	t   *testing.T
	dir string
}

// newFolder makes one that holds config as gateway.yaml, unless that is empty.
func newFolder(t *testing.T, config string) folder {
	t.Parallel()
	f := folder{t, t.TempDir()}
	if config != "" {
		f.write(usualConfig, config)
	}
	return f
}

func (f folder) write(name, content string) {
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) read(name string) string {
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		f.t.Fatal(err)
	}
	return strings.TrimSpace(string(content))
}

func (f folder) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(f.t.Context(), os.Getenv(binaryVariable), args...)
	cmd.Dir, cmd.Env = f.dir, []string{
		"GATEWAY_LISTEN=127.0.0.1:0", "SECRET=" + apptest.Secret, "OWNER_TOKEN=" + apptest.OwnerToken,
		"HOME=" + f.dir,
	}
	return cmd
}

// expect runs a command to its end, checks its exit code and that its output holds want, and returns that.
func (f folder) expect(code int, want string, args ...string) string {
	f.t.Helper()
	cmd := f.command(args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), want) {
		f.t.Fatalf("gateway %q: %v\n%.4000s\nwant exit code %d and %q", args, err, out, code, want)
	}
	return string(out)
}

// server is a running process. Its Client acts as the owner.
type server struct {
	*apptest.Client
	cmd    *exec.Cmd
	ended  chan struct{}
	output printed
}

// printed is what a process has printed so far.
type printed struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *printed) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *printed) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (f folder) serve(args ...string) *server {
	f.t.Helper()
	return f.launch(args...)()
}

// launch starts a gateway, and returns what waits until it listens.
func (f folder) launch(args ...string) func() *server {
	f.t.Helper()
	return f.start(f.command(args...))
}

func (f folder) start(cmd *exec.Cmd) func() *server {
	f.t.Helper()
	s := &server{cmd: cmd, ended: make(chan struct{})}
	pipe, err := s.cmd.StdoutPipe()
	s.cmd.Stderr = s.cmd.Stdout
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		f.t.Fatal(err)
	}
	address, listening := make(chan string, 1), regexp.MustCompile(`listening.*(https?://[\d.:]+)`)
	go func() {
		defer close(s.ended)
		defer close(address)
		for lines := bufio.NewScanner(pipe); lines.Scan(); {
			fmt.Fprintln(&s.output, lines.Text())
			if match := listening.FindStringSubmatch(lines.Text()); match != nil {
				address <- match[1]
			}
		}
		_ = s.cmd.Wait() // stop reads the exit code
	}()
	f.t.Cleanup(func() {
		s.stop(syscall.SIGKILL)
		if f.t.Failed() {
			out := s.output.String()
			f.t.Log(out[max(0, len(out)-3000):])
		}
	})
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return func() *server {
		s.Client = (&apptest.Client{T: f.t, URL: apptest.Next(f.t, address), Token: apptest.OwnerToken, HTTP: client})
		if s.URL == "" {
			f.t.Fatal("the gateway did not start")
		}
		return s
	}
}

// reload sends SIGHUP, and waits until the log says want once more.
func (s *server) reload(want string) {
	s.T.Helper()
	before := strings.Count(s.output.String(), want)
	s.signal(syscall.SIGHUP)
	apptest.Until(s.T, "the log says "+want, func() bool { return strings.Count(s.output.String(), want) > before })
}

func (s *server) signal(signal os.Signal) { _ = s.cmd.Process.Signal(signal) } // it may have ended already

// stop sends a signal and returns the exit code.
func (s *server) stop(signal os.Signal) int {
	s.signal(signal)
	return s.wait()
}

func (s *server) wait() int {
	<-s.ended
	return s.cmd.ProcessState.ExitCode()
}
