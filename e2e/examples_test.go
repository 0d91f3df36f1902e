package e2e

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/need"
)

// runExample starts a program until the test ends, and returns the first line of its standard error.
func runExample(t *testing.T, program *exec.Cmd, env ...string) <-chan string {
	t.Helper()
	program.Env = append(os.Environ(), env...)
	stderr, err := program.StderrPipe()
	if err == nil {
		err = program.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	first, ended := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(ended)
		defer close(first)
		for lines, n := bufio.NewScanner(stderr), 0; lines.Scan(); n++ {
			t.Log(lines.Text())
			if n == 0 {
				first <- lines.Text()
			}
		}
	}()
	t.Cleanup(func() {
		_ = program.Process.Kill()
		<-ended
		_ = program.Wait()
	})
	return first
}

func TestPushExample(t *testing.T) {
	need.FullRun(t)
	binary := filepath.Join(t.TempDir(), "push-go.exe")
	if output, err := exec.Command("go", "build", "-o", binary, "../examples/push-go").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	line := apptest.Next(t,
		runExample(t, exec.Command(binary), "AGENT_SECRET="+apptest.Secret, "AGENT_LISTEN=127.0.0.1:0"))
	_, url, listening := strings.Cut(line, "listening on ")
	if !listening {
		t.Fatalf("it said %q", line)
	}

	g := startWithAgent(t, `kind: webhook, url: %q, secret: "${SECRET}"`, url)
	awaitAgentTexts(g, apptest.Conversation(g.Say("app", "1", "c", "Grüße").Expect(202)), "You said: Grüße")

	altered, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(`{"messages": [{"text": "altered"}]}`))
	altered.Header = apptest.Signed("1", `{"messages": []}`)
	resp, err := g.HTTP.Do(altered)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusUnauthorized {
		t.Errorf("a body that was not signed got %s", resp.Status)
	}
}

func TestPullExample(t *testing.T) {
	need.FullRun(t)
	python, err := exec.LookPath("python3")
	if err != nil && os.Getenv("GATEWAY_TEST_ALL") == "1" {
		t.Fatal("GATEWAY_TEST_ALL=1 needs python3 for the pull example")
	} else if err != nil {
		t.Skip("the pull example needs python3")
	}
	g := startWithAgent(t, `kind: pull, token: "${WORKER_TOKEN}"`)
	run := func(token string) <-chan string {
		return runExample(t, exec.Command(python, "../examples/pull-python/agent.py"), "GATEWAY_URL="+g.URL,
			"AGENT_TOKEN="+token)
	}
	if line := apptest.Next(t, run("not-the-workers-token")); !strings.Contains(line, "AGENT_TOKEN") {
		t.Errorf("with a wrong token it said %q", line)
	}

	run(apptest.WorkerToken)
	conversation := apptest.Conversation(g.Say("app", "1", "c", "Grüße").Expect(202))
	awaitAgentTexts(g, conversation, "You said: Grüße")
	g.Say("app", "2", "c", "A person, please").Expect(202)
	awaitAgentTexts(g, conversation, "You said: Grüße", "I will fetch someone.")
	g.Get(conversation).Has("handoff.state", "requested")
}

func TestJavaScriptExample(t *testing.T) {
	need.FullRun(t)
	t.Parallel()
	node, err := exec.LookPath("node")
	if err != nil {
		need.Missing(t, "the JavaScript example needs node")
	}
	g := startWithAgent(t, `kind: pull, token: "${WORKER_TOKEN}"`)
	conversation := apptest.Conversation(g.Say("app", "1", "c", "Grüße").Expect(202))
	unwritten := g.Get(conversation + "/preview").Text("tag")
	runExample(t, exec.Command(node, "../examples/pull-js/agent.mjs"), "GATEWAY_URL="+g.URL,
		"AGENT_TOKEN="+apptest.WorkerToken)
	if shown := g.Get(conversation + "/preview?tag=" + unwritten); !strings.HasPrefix(shown.Text("text"), "You said:") {
		t.Errorf("the preview is %s", shown.Raw)
	}
	const answer = "You said: Grüße\n\nDid that help?"
	awaitAgentTexts(g, conversation, answer)
	g.Await(conversation+"/entries", "items.1.delivery.state", "recorded")
	body := `{"id": "2", "conversation": "c", "choice": {"id": "person", "seq": 2}}`
	g.Send(http.MethodPost, "/hooks/app", apptest.Signed("2", body), []byte(body)).Expect(202)
	awaitAgentTexts(g, conversation, answer, "I will fetch someone.")
	g.Get(conversation).Has("handoff.state", "requested")
}
