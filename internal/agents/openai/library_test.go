package openai_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	. "chatgateway/internal/testkit/agentstest"
	"chatgateway/internal/testkit/need"
)

// TypeScript refuses an unknown field, a wrong type or a wrong word in a literal, as OpenAI's API does.
func TestRequestsFitTheTypesOfOpenAIsOwnLibrary(t *testing.T) {
	turn := SignedIn()
	turn.History = []agents.Message{Said(channels.RoleAgent, "Hi"), Said(channels.RoleOperator, "Hello")}
	plain, objecting, reasoning := OpenAI(t, fine), OpenAI(t, objectingToAll()), OpenAI(t, toolsOnlyWithoutReasoning)
	Expect(t, connect(t, plain.URL), turn, Says("Fine."))
	Expect(t, connect(t, plain.URL, withImages), WithFiles(), Says("Fine."))
	Expect(t, connect(t, objecting.URL, withEveryPart), turn, Says("Fine."))
	Expect(t, connect(t, reasoning.URL, withToolsOn), turn, Says("Fine."))

	var requests []string
	for _, server := range []*Server{plain, objecting, reasoning} {
		for _, call := range server.Calls() {
			requests = append(requests, call.JSON.Raw)
		}
	}
	typeCheck(t, `import type { ChatCompletionCreateParams as Request } from "openai/resources/chat/completions";
export const sent: Request[] = [`+strings.Join(requests, ",\n")+`];
// @ts-expect-error This shows that the check can fail.
export const wrong: Request = {"model": "m", "messages": [], "streaming": true};
`)
}

func typeCheck(t *testing.T, source string) {
	t.Helper()
	modules, _ := filepath.Abs("../../../node_modules")
	if _, err := os.Stat(filepath.Join(modules, "openai")); err != nil {
		need.Missing(t, "no openai package (run npm ci at the project's root)")
	}
	dir := t.TempDir()
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "requests.ts"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	tsc := exec.CommandContext(t.Context(), filepath.Join(modules, ".bin", "tsc"),
		"--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "requests.ts")
	tsc.Dir = dir
	if out, err := tsc.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
