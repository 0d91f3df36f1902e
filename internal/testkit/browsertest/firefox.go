package browsertest

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/need"
)

//go:embed firefox_prefs.js
var firefoxPrefs string

// StartFirefox runs the Firefox on PATH until the test ends. It skips the test without GATEWAY_TEST_ALL=1.
//
// Its tabs lack [Tab.Do], [Tab.Command] and the dark [Tab.Scheme]. [Tab.Phone] gives the size and the taps of a
// phone, but media queries go on seeing a mouse.
func StartFirefox(t testing.TB) *Browser {
	t.Helper()
	need.AllChecks(t)
	program := findProgram(t, "firefox-esr", "firefox")
	address, err := launchFirefox(t, program)
	if err != nil {
		t.Fatalf("start Firefox: %v", err)
	}
	f := &firefox{tabs: map[string]*firefoxTab{}}
	f.bidi, err = dialBidi(address+"/session", f.hear)
	if err != nil {
		t.Fatalf("connect to Firefox: %v", err)
	}
	t.Cleanup(func() {
		_ = f.send("browser.close", object{}) // a gentle end, so that the profile can be removed
		_ = f.socket.Close()
	})
	if err := f.beginSession(); err != nil {
		t.Fatalf("begin a session in Firefox: %v", err)
	}
	return &Browser{name: "firefox", tabs: f}
}

// launchFirefox returns the address of the new process's BiDi server.
func launchFirefox(t testing.TB, program string) (string, error) {
	profile := t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPrefs), 0o600); err != nil {
		return "", err
	}
	process := exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0")
	process.Env = append(os.Environ(),
		"HOME="+profile, // it writes outside its profile too
		"MOZ_CRASHREPORTER_DISABLE=1",
		"MOZ_REMOTE_SETTINGS_DEVTOOLS=1", // a release heeds services.settings.server only with this
	)
	output, err := process.StderrPipe()
	if err != nil {
		return "", err
	}
	if err := process.Start(); err != nil {
		return "", err
	}
	kill := func() { _ = process.Process.Kill() }
	t.Cleanup(func() {
		defer time.AfterFunc(patience/4, kill).Stop()
		_ = process.Wait()
	})
	defer time.AfterFunc(patience, kill).Stop()
	return readBidiAddress(output)
}

func readBidiAddress(output io.Reader) (string, error) {
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			go func() { _, _ = io.Copy(io.Discard, output) }() // a full pipe would stop it
			return address, nil
		}
		said = append(said, lines.Text())
	}
	return "", fmt.Errorf("it opened no BiDi port, and said %q", said)
}

type firefox struct {
	*bidi

	mu sync.Mutex
	// tabs maps the browsing context of a tab or of a frame to the tab.
	tabs map[string]*firefoxTab
}

func (f *firefox) beginSession() error {
	prompts := object{"default": "dismiss", "beforeUnload": "accept"}
	capabilities := object{"alwaysMatch": object{"unhandledPromptBehavior": prompts}}
	if err := f.send("session.new", object{"capabilities": capabilities}); err != nil {
		return err
	}
	return f.send("session.subscribe", object{"events": []string{
		"browsingContext.contextCreated", "browsingContext.userPromptOpened", "log.entryAdded",
		"network.beforeRequestSent", "network.responseStarted", "network.responseCompleted", "network.fetchError",
	}})
}

func (f *firefox) open(events *journal) (driver, func(), error) {
	created, err := f.call("browser.createUserContext", object{})
	if err != nil {
		return nil, nil, err
	}
	user := created.Get("userContext").String()
	remove := func() error { return f.send("browser.removeUserContext", object{"userContext": user}) }
	tab, _, err := f.openFor(user, events)
	if err != nil {
		return nil, nil, errors.Join(err, remove())
	}
	return tab, func() { _ = remove() }, nil
}

// openFor gives the tab a window of its own, since one behind another is hidden and draws no frames.
func (f *firefox) openFor(user string, events *journal) (driver, func(), error) {
	created, err := f.call("browsingContext.create", object{"type": "window", "userContext": user})
	if err != nil {
		return nil, nil, err
	}
	tab := &firefoxTab{browser: f, user: user, context: created.Get("context").String(), events: events}
	f.adopt(tab.context, tab)
	return tab, func() { _ = tab.command("browsingContext.close", object{}) }, nil
}

func (f *firefox) adopt(context string, tab *firefoxTab) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tabs[context] = tab
}

func (f *firefox) tabOf(context string) *firefoxTab {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tabs[context]
}
