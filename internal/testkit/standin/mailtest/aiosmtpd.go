package mailtest

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin"
)

// systemPython sees Debian's packages, which one earlier on PATH may not.
const systemPython = "/usr/bin/python3"

//go:embed aiosmtpd.py
var aiosmtpdScript string

// Aiosmtpd is Python's SMTP server. It demands STARTTLS and AUTH LOGIN.
type Aiosmtpd struct {
	Endpoint
	t      testing.TB
	output *json.Decoder
}

// Decoded is a message as Python's email package reads it.
type Decoded struct {
	// Hellos are the names that the client gave in EHLO.
	Hellos, To                []string
	Name, Subject, Text, HTML string
	Types, Defects            []string
	Files                     []standin.File
	// Headers are the names of all parts' headers, in lower case.
	Headers []string
}

// NewAiosmtpd runs a server until the test ends. Without the package it skips the test.
func NewAiosmtpd(t testing.TB) *Aiosmtpd {
	t.Helper()
	if exec.Command(systemPython, "-I", "-c", "import aiosmtpd").Run() != nil {
		need.Missing(t, "aiosmtpd is not installed; on Debian it is python3-aiosmtpd")
	}
	certificate, key := certify(t)
	pemFile := filepath.Join(t.TempDir(), "server.pem")
	need.NoError(t, os.WriteFile(pemFile, slices.Concat(certificate, key), 0o600))
	server := exec.CommandContext(t.Context(), systemPython, "-I", "-c", aiosmtpdScript, pemFile, Address, Password)
	server.Stderr = t.Output()
	output, err := server.StdoutPipe()
	need.NoError(t, err)
	need.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	s := &Aiosmtpd{t: t, output: json.NewDecoder(output)}
	s.Endpoint = Endpoint{Host: loopback, TLS: "starttls", CA: string(certificate)}
	need.NoError(t, s.output.Decode(&s.Port))
	return s
}

// Next returns the next message that the server took.
func (s *Aiosmtpd) Next() (m Decoded) {
	s.t.Helper()
	need.NoError(s.t, s.output.Decode(&m))
	return m
}
