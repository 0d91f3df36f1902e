//go:build unix

package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/need"
)

func guide(t *testing.T, name string) string {
	return project(t, `^docs/guides/`)["docs/guides/"+name+".md"]
}

// besideDocs moves to an empty folder that has the documents which the guides name beside it.
func (f folder) besideDocs(name string) folder {
	for _, dir := range []string{name, "help", "project/docs"} {
		need.NoError(f.t, os.MkdirAll(filepath.Join(f.dir, dir), 0o700))
	}
	for _, dir := range []string{"help", "project/docs"} {
		f.write(dir+"/install.md", "# Installing\nTo install it, run the script.")
	}
	return folder{f.t, filepath.Join(f.dir, name)}
}

// shell runs printed lines, and returns their output.
func (f folder) shell(lines string) string {
	f.t.Helper()
	cmd := exec.CommandContext(f.t.Context(), "/bin/sh", "-ec", lines)
	cmd.Dir, cmd.Env = f.dir, []string{"PATH=" + filepath.Dir(os.Getenv(binaryVariable))}
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s\n%v: %s", lines, err, out)
	}
	return string(out)
}

// add puts printed keys into the configuration, beside those that it has.
func (f folder) add(keys string) {
	var config, added map[string]any
	need.NoError(f.t, yaml.Unmarshal([]byte(f.read(usualConfig)), &config))
	need.NoError(f.t, yaml.Unmarshal([]byte(keys), &added))
	merge(config, added)
	f.write(usualConfig, string(need.Value(yaml.Marshal(config))))
}

func merge(into, from map[string]any) {
	for key, value := range from {
		inner, both := into[key].(map[string]any)
		if more, isMap := value.(map[string]any); both && isMap {
			merge(inner, more)
		} else {
			into[key] = value
		}
	}
}

func inits(page string) []string { return captures(`(?m)^(gateway init(?:.*\\\n)*.*)$`, page) }

func TestEveryGuidesConfigurationIsValidAtEachStep(t *testing.T) {
	root, production := newFolder(t, ""), guide(t, "production")
	for name, page := range project(t, `^docs/guides/`) {
		for i, command := range inits(page) {
			f := root.besideDocs(filepath.Base(name) + string(rune('a'+i)))
			f.shell(command)
			steps := examples(page, "yaml")
			if strings.Contains(name, "site-chat") {
				steps = append(steps, examples(production, "yaml")...)
			}
			for _, keys := range steps {
				f.add(keys)
				f.expect(0, "The configuration is valid.", "check")
			}
		}
	}
}

func TestTheRepositoryGuideAnswersWithALinkAndItsBackupRestores(t *testing.T) {
	f := newFolder(t, "").besideDocs("gateway")
	steps := examples(guide(t, "repository"), "sh")
	if out := f.shell(steps[0] + steps[1]); !strings.Contains(out, "github.com/you/project/blob/main/docs/install.md") {
		t.Error(out)
	}
	f.add("channels: {repo: {token: ''}}") // so that nothing is posted
	s := f.serve("serve")
	f.expect(0, `"status":"accepted"`, "send", "repo", "How do I install it?", "--url", s.URL)
	apptest.Until(t, "the agent has answered", func() bool {
		return strings.Contains(f.expect(0, "", "show", "conv_1", "--url", s.URL), "run the script")
	})
	asService := strings.NewReplacer("gatewayctl", "gateway", "/var/backups/gateway/", "")
	f.shell(asService.Replace(examples(guide(t, "production"), "sh")[1]))
	f.expect(0, "run the script", "export", "--database", "trial.db")
}

func TestTheGuidesOwnAgentAnswersAndAsksForAPerson(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		need.Missing(t, "no python3 on PATH")
	}
	f, page := newFolder(t, ""), guide(t, "own-agent")
	free := need.Value(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().String()
	need.NoError(t, free.Close())
	page = strings.ReplaceAll(page, "9000", strings.TrimPrefix(address, "127.0.0.1:"))
	f.shell(inits(page)[2])
	agent := exec.CommandContext(t.Context(), "python3", "-c", examples(page, "python")[0])
	need.NoError(t, agent.Start())
	t.Cleanup(func() { _ = agent.Wait() })
	apptest.Until(t, "the agent listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	f.expect(0, "You wrote: Hello", "check", "--agent", "bot", "--text", "Hello")
	f.expect(0, "they want a refund", "check", "--agent", "bot", "--text", "A refund, please")
}
