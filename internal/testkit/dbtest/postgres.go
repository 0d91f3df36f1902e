package dbtest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"chatgateway/internal/testkit/need"
)

// Server is a private PostgreSQL: the machine's own, on a free loopback port, with its data in a temporary folder.
type Server struct {
	URL string

	programs, dir, port string
	attr                *syscall.SysProcAttr
	process             *os.Process
	exited              chan struct{}
}

// NewServer starts a server that the test may crash.
func NewServer(t testing.TB) *Server {
	t.Helper()
	s, err := startServer()
	if err != nil {
		need.Missing(t, fmt.Sprintf("no PostgreSQL (install its server): %v", err))
	}
	t.Cleanup(s.remove)
	return s
}

func startServer() (*Server, error) {
	return createServer("initdb", "-U", "gateway", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
}

// createServer has program fill a folder, and starts a server on that.
func createServer(program string, args ...string) (_ *Server, err error) {
	initdb, err := exec.LookPath("initdb")
	if packaged, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && len(packaged) > 0 {
		initdb, err = packaged[len(packaged)-1], nil
	}
	if err == nil {
		initdb, err = filepath.EvalSymlinks(initdb) // the other programs lie beside the real one
	}
	if err != nil {
		return nil, err
	}
	s := &Server{programs: filepath.Dir(initdb)}
	s.dir, err = os.MkdirTemp(memoryFolder(), "gateway-postgres-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(s.dir)
		}
	}()
	s.attr, err = serverProcess(s.dir)
	if err != nil {
		return nil, err
	}
	// The program is told to end when its thread does, which another server's supervisor could take and end.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if out, err := s.command(program, args...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w: %s", program, err, out)
	}
	s.port, err = freePort()
	if err != nil {
		return nil, err
	}
	s.URL = localURL(s.port)
	return s, s.Start()
}

func freePort() (string, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(free.Addr().String())
	return port, errors.Join(err, free.Close())
}

func localURL(port string) string {
	return "postgres://gateway@127.0.0.1:" + port + "/postgres?sslmode=disable"
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.programs, program), append([]string{"-D", s.dir}, args...)...)
	cmd.SysProcAttr, cmd.Dir = s.attr, s.dir
	return cmd
}

// Start returns once a stopped server takes connections.
func (s *Server) Start() error {
	// Tests never cut its power, so it need not sync.
	run := s.command("postgres", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-N", "300", "-F")
	exited, err := launch(run, "ready to accept")
	s.process, s.exited = run.Process, exited
	return err
}

// launch starts a server, and returns once it has logged the words up.
func launch(run *exec.Cmd, up string) (exited chan struct{}, err error) {
	ready, exited := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(exited)
		runtime.LockOSThread() // the server is told to end when this thread does
		supervise(run, up, ready)
	}()
	return exited, <-ready
}

// Crash ends the server without a checkpoint, so that it must recover when it starts.
func (s *Server) Crash() {
	if s.process.Signal(syscall.SIGQUIT) != nil {
		_ = s.process.Kill()
	}
	<-s.exited
}

func (s *Server) remove() {
	s.Crash()
	_ = os.RemoveAll(s.dir)
}

// supervise runs the server to its end, and tells ready whether it came up.
func supervise(run *exec.Cmd, up string, ready chan<- error) {
	log, err := run.StderrPipe()
	if err == nil {
		err = run.Start()
	}
	if err != nil {
		ready <- err
		return
	}
	defer func() { _ = run.Wait() }()
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); said.WriteString(lines.Text() + "\n") {
		if strings.Contains(lines.Text(), up) {
			ready <- nil
			_, _ = io.Copy(io.Discard, log)
			return
		}
	}
	ready <- errors.New("the server did not start: " + said.String())
}
