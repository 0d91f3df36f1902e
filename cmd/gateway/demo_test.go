//go:build unix

package main

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/need"
)

// demo is the gateway without a configuration, and what it printed.
type demo struct {
	*apptest.Client
	cmd     *exec.Cmd
	welcome string
}

func (f folder) demo() *demo {
	f.t.Helper()
	d := &demo{cmd: f.command()}
	out, err := d.cmd.StdoutPipe()
	if err == nil {
		err = d.cmd.Start()
	}
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _, _ = d.cmd.Process.Kill(), d.cmd.Wait() })
	for lines := bufio.NewScanner(out); !strings.Contains(d.welcome, "gateway init") && lines.Scan(); {
		d.welcome += lines.Text() + "\n"
	}
	d.Client = &apptest.Client{
		T: f.t, Token: f.read(demoOwnerToken), HTTP: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	}
	d.URL = d.printed(`http://127\.0\.0\.1:\d+`)
	return d
}

func (d *demo) printed(pattern string) string {
	d.T.Helper()
	found := regexp.MustCompile(pattern).FindString(d.welcome)
	if found == "" {
		d.T.Fatalf("no %s in:\n%s", pattern, d.welcome)
	}
	return found
}

func followLink(c *apptest.Client, link string) apptest.Answer {
	c.T.Helper()
	_, pass, _ := strings.Cut(strings.TrimSpace(link), "/console#link=")
	return c.As("").Post("/v1/session", apptest.JSON(map[string]string{"link": pass}))
}

func TestTheDemoPrintsWhatWorksAndSurvivesARestart(t *testing.T) {
	f := newFolder(t, "")
	d := f.demo()
	d.Get(d.printed(`/widget/\S+`)).Expect(http.StatusOK)
	link := d.printed(`http\S+#link=\S+`)
	followLink(d.Client, link).Expect(http.StatusOK).Has("operator.id", "owner")
	visitor := d.As(d.As("").Post("/widget/site/visitors", "").Expect(http.StatusCreated).Text("token"))
	visitor.Post("/widget/site/messages", `{"id": "1", "text": "Can my parcel go to Mars?"}`).Expect(http.StatusAccepted)
	d.Await("/v1/queues", "requested", "1")

	for _, name := range []string{demoOwnerToken, demoHookSecret} {
		if secret := f.read(name); strings.Contains(d.welcome, secret) {
			t.Errorf("the secret in %s was printed", name)
		}
	}
	for _, name := range []string{"data", "data/gateway.db", demoOwnerToken, demoHookSecret} {
		if info, err := os.Stat(filepath.Join(f.dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", name, info, err)
		}
	}
	if err := d.cmd.Process.Signal(syscall.SIGINT); err != nil || d.cmd.Wait() != nil {
		t.Fatalf("the demo did not stop cleanly: %v, %v", err, d.cmd.ProcessState)
	}

	again := f.demo()
	again.As(d.Token).Get("/v1/queues").Has("requested", "1")
	again.As(visitor.Token).Get("/widget/site/messages").Has("items.0.text", "Can my parcel go to Mars?")
	followLink(again.Client, link).Expect(http.StatusUnauthorized)
	followLink(again.Client, again.printed(`http\S+#link=\S+`)).Expect(http.StatusOK)
}

func TestTheDemosCurlLineWorksAsPrinted(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		need.Missing(t, "no curl on PATH")
	}
	f := newFolder(t, "")
	d := f.demo()
	shell := exec.CommandContext(t.Context(), "sh", "-c", d.printed(`curl .*`))
	shell.Dir, shell.Env = f.dir, []string{"PATH=" + os.Getenv("PATH")}
	if out, err := shell.Output(); err != nil || !strings.Contains(string(out), `"status":"accepted"`) {
		t.Fatalf("%v: %s", err, out)
	}
	d.Await("/v1/conversations/conv_1/entries", "items.1.author.role", "agent")
}

func TestLinkSignsInTheChosenOperator(t *testing.T) {
	const operators = `
listen: 127.0.0.1:0
channels: {site: {kind: widget}}
operators:
  lead: {token: "${OWNER_TOKEN}"}
  remote: {accounts: {github: "1"}}
`
	f := newFolder(t, operators+"  second: {token: the-token-of-second}\n")
	f.write("alone.yaml", operators)
	f.write("stale.yaml", strings.Replace(operators, "${OWNER_TOKEN}", "a-token-from-before", 1))
	s := f.serve("serve")
	for operator, args := range map[string][]string{
		"second": {"--operator", "second"}, "lead": {"--config", "alone.yaml"},
	} {
		link, err := f.command(append([]string{"link", "--url", s.URL}, args...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		followLink(s.Client, string(link)).Expect(http.StatusOK).Has("operator.id", operator)
	}
	f.expect(1, "--operator; the configuration has: lead, second", "link")
	f.expect(1, "the configuration has: lead, remote, second", "link", "--operator", "third")
	f.expect(1, "has no token", "link", "--operator", "remote")
	f.expect(1, "does not know this token", "link", "--config", "stale.yaml", "--url", s.URL)
	s.stop(syscall.SIGTERM)
	f.expect(1, "is `gateway serve` running", "link", "--operator", "lead", "--url", s.URL)
}
