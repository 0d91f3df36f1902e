//go:build unix

package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/need"
)

// screen is a command in a terminal.
type screen struct {
	t      *testing.T
	cmd    *exec.Cmd
	keys   *os.File
	output printed
	read   int
}

func (f folder) inTerminal(args ...string) *screen {
	s := &screen{t: f.t, cmd: f.command(args...)}
	s.keys = need.Value(pty.StartWithSize(s.cmd, &pty.Winsize{Rows: 50, Cols: 200}))
	go func() { _, _ = io.Copy(&s.output, s.keys) }() // it ends with the terminal
	f.t.Cleanup(func() { _, _, _ = s.cmd.Process.Kill(), s.cmd.Wait(), s.keys.Close() })
	return s
}

// await returns the next text that matches.
func (s *screen) await(pattern string) string {
	s.t.Helper()
	var at []int
	apptest.Until(s.t, "the terminal shows "+pattern, func() bool {
		at = regexp.MustCompile(pattern).FindStringIndex(s.output.String()[s.read:])
		return at != nil
	})
	found := s.output.String()[s.read+at[0] : s.read+at[1]]
	s.read += at[1]
	return found
}

func (s *screen) answer(question, keys string) {
	s.t.Helper()
	s.await(`(?s)` + question + `.*> `)
	need.Value(s.keys.WriteString(keys))
}

func TestATerminalLeadsFromNothingToTheConsole(t *testing.T) {
	f := newFolder(t, "")
	f.write("refunds.md", "# Refunds\nThey take five days.")
	s := f.inTerminal("init")
	for _, step := range [][2]string{
		{"Where do people write", "fax"}, {`"fax" is unknown`, "Widget, 2"}, {"Who answers", "1 2"}, {"only one", ""},
		{"folder of documents", "nowhere"}, {"no such file", "~/refunds.md"}, {"others will reach", ""}, {"published", ""},
		{"Your site", "www.example.com"}, {"whole address", "https://www.example.com/"},
		{"GitHub token", `hush"${X}#`},
	} {
		s.answer(step[0], step[1]+"\r")
	}
	s.await("gateway serve")
	if written := f.read(usualConfig); strings.Contains(s.output.String(), "hush") ||
		!strings.Contains(written, `token: "hush\"$${X}#"`) {
		t.Errorf("the terminal shows:\n%s\nand the file has:\n%s", s.output.String(), written)
	}
	f.expect(0, "They take five days.", "ask", "How long do refunds take?")

	s = f.inTerminal("serve")
	client := &apptest.Client{T: t, URL: s.await(`http://127\.0\.0\.1:\d+`), HTTP: http.DefaultClient}
	client.Get(s.await(`/widget/site/demo`)).Expect(http.StatusOK)
	followLink(client, s.await(`http\S+#link=\S+\s`)).Expect(http.StatusOK).Has("operator.id", "owner")
}

func TestOnlyATerminalGetsALinkThatSignsIn(t *testing.T) {
	f := newFolder(t, "")
	f.expect(0, "gateway serve", "init")
	s := f.serve("serve")
	s.As("").Get("/readyz").Expect(http.StatusOK)
	apptest.Until(t, "the log names the command", func() bool {
		return strings.Contains(s.output.String(), "gateway link")
	})
	if strings.Contains(s.output.String(), "#link=") {
		t.Error(s.output.String())
	}
}

func TestAnInterviewThatIsStoppedWritesNothing(t *testing.T) {
	f := newFolder(t, "")
	s := f.inTerminal("init")
	s.answer("Where do people write", "slack\r")
	s.answer("Who answers", "none\r")
	s.answer("OAuth Token", "\x03")
	s.await("nothing was written")
	if written, _ := filepath.Glob(filepath.Join(f.dir, "*")); s.cmd.Wait() == nil || written != nil {
		t.Errorf("it ended with %v, and wrote %v", s.cmd.ProcessState, written)
	}
}

func TestInitNamesWhatIsWrongOrMissing(t *testing.T) {
	f := newFolder(t, "")
	f.expect(1, `--channel "fax" is unknown; use one of: widget, github`, "init", "--channel", "widget,fax")
	f.expect(1, "reads no documents", "init", "--agent", "n8n", "--docs", ".")
	f.expect(1, "--set names SITE; these kinds take: PUBLIC_URL, SITE_URL",
		"init", "--channel", "widget", "--set", "SITE=a")
	f.expect(1, "--set takes NAME=VALUE", "init", "--set", "hush")
	f.expect(1, "channels.site.origins", "init", "a.yaml", "--channel", "widget", "--set", "SITE_URL=example com")
	f.expect(0, "TELEGRAM_TOKEN ", "init", "--channel", "telegram")
	f.expect(1, "TELEGRAM_TOKEN is not set", "check")
}
