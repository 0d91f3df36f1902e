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
)

// startPostgres runs the machine's own server on a free loopback port, with its data in a temporary folder.
func startPostgres() (url string, stop func(), err error) {
	initdb, err := exec.LookPath("initdb")
	if packaged, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && len(packaged) > 0 {
		initdb, err = packaged[len(packaged)-1], nil
	}
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp("", "gateway-postgres-")
	if err != nil {
		return "", nil, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir)
		}
	}()
	attr, err := serverProcess(dir)
	if err != nil {
		return "", nil, err
	}
	create := exec.Command(initdb, "-D", dir, "-U", "gateway", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	create.SysProcAttr, create.Dir = attr, dir
	if out, err := create.CombinedOutput(); err != nil {
		return "", nil, fmt.Errorf("initdb: %w: %s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	_ = free.Close()

	// Tests never cut its power, so it need not sync.
	run := exec.Command(filepath.Join(filepath.Dir(initdb), "postgres"), "-D", dir, "-h", "127.0.0.1", "-p", port, "-k", "", "-N", "300", "-F")
	run.SysProcAttr, run.Dir = attr, dir
	ready, exited := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(exited)
		runtime.LockOSThread() // the server is told to end when this thread does
		supervise(run, ready)
	}()
	if err := <-ready; err != nil {
		return "", nil, err
	}
	return "postgres://gateway@127.0.0.1:" + port + "/postgres?sslmode=disable", func() {
		if run.Process.Signal(os.Interrupt) != nil {
			_ = run.Process.Kill()
		}
		<-exited
		_ = os.RemoveAll(dir)
	}, nil
}

// supervise runs the server to its end, and tells ready whether it came up.
func supervise(run *exec.Cmd, ready chan<- error) {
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
		if strings.Contains(lines.Text(), "ready to accept connections") {
			ready <- nil
			_, _ = io.Copy(io.Discard, log)
			return
		}
	}
	ready <- errors.New("the server did not start: " + said.String())
}
