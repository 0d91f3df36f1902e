package main

import (
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"chatgateway/internal/app"
	"chatgateway/internal/starter"
	"chatgateway/internal/testkit/need"
)

// schemaCheck returns a validator that is not the library which wrote the schema.
func schemaCheck(t *testing.T) func(config string) error {
	compiler := jsonschema.NewCompiler()
	document := need.Value(jsonschema.UnmarshalJSON(strings.NewReader(configSchema())))
	need.NoError(t, compiler.AddResource("c.json", document))
	schema := need.Value(compiler.Compile("c.json"))
	return func(config string) error {
		converted := need.Value(yaml.YAMLToJSON([]byte(config)))
		return schema.Validate(need.Value(jsonschema.UnmarshalJSON(strings.NewReader(string(converted)))))
	}
}

// examples returns a page's code in a language, without the indent of a list around it.
func examples(page, language string) (found []string) {
	for _, block := range regexp.MustCompile("(?s)( *)```"+language+"(\n.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, strings.TrimRight(strings.ReplaceAll(block[2], "\n"+block[1], "\n"), " "))
	}
	return found
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	if project(t, `^config\.schema\.json$`)[starter.SchemaFile] != configSchema()+"\n" {
		t.Error("run: go run ./cmd/gateway schema > config.schema.json")
	}
}

func TestTheSchemaTakesEveryExampleAndMarksMistakes(t *testing.T) {
	check, good := schemaCheck(t), slices.Collect(maps.Values(project(t, `(example|demo)\.yaml$`)))
	for _, page := range project(t, `^(README|docs/(channels|reference)/\w+)\.md$`) {
		for _, example := range examples(page, "yaml") {
			if strings.Contains(example, "\nchannels:") {
				good = append(good, strings.ReplaceAll(example, "…}", "}"))
			}
		}
	}
	for _, config := range good {
		if err := check(config); err != nil {
			t.Errorf("%s\n%v", config, err)
		}
	}
	const site = "channels: {site: {kind: widget}}\n"
	for _, config := range []string{
		"listen: 80", site + "lisen: 80", site + "work_memory_mib: 1", site + "agents: {a: {kind: a2a}}",
		site + "notify: {a: {kind: slack, secret: s}}", "channels: {Site: {kind: widget}}", "channels: {a: {kind: fax}}",
		"channels: {a: {kind: github, origins: []}}", "channels: {a: {kind: widget, debounce: 5}}",
		"channels: {a: {kind: widget, mode: manual}}", "channels: {a: {kind: github, threads: [wikis]}}",
		"channels: {a: {kind: widget, limits: {events: 1}}}", "channels: {a: {kind: widget, demo: perhaps}}",
	} {
		if check(config) == nil {
			t.Errorf("it takes %s", config)
		}
	}
}

func TestInitKnowsEveryKindAndWritesWhatLoads(t *testing.T) {
	loader, check := app.NewLoader(slog.New(slog.DiscardHandler)), schemaCheck(t)
	loader.LookUp = func(string) (string, bool) { return "", false }
	if len(starter.Channels()) != len(loader.Channels) || len(starter.Agents()) != len(loader.Agents)+2 { // pull and none
		t.Error("a kind is missing from internal/starter")
	}
	answers := map[string]string{
		"MAIL_ADDRESS": "Help <help@example.com>", "HOST": "mail.example.com", "URL": "https://a.example.com",
		"AGENT_URL": "https://a.example.com/api/v1/prediction/f", "_ID": "1234567890123456789", "FROM": "+15550100123",
		"_SID": "AC" + strings.Repeat("0", 32), "BOT_TOKEN": "xoxb-1", "APP_TOKEN": "xapp-1",
	}
	manual := project(t, `commands\.md$`)["docs/reference/commands.md"]
	answer := func(q starter.Question) (string, error) {
		if !strings.Contains(manual, "`"+q.Name+"`") {
			t.Errorf("the manual lacks %s", q.Name)
		}
		for _, ending := range slices.Sorted(maps.Keys(answers)) {
			if strings.HasSuffix(q.Name, ending) {
				return answers[ending], nil
			}
		}
		return "123456:a-secret-of-some-length", nil
	}
	for _, agent := range starter.Agents() {
		plan := starter.Plan{Channels: starter.Channels(), Agent: agent}
		if agent.ReadsDocs {
			plan.Docs = "docs"
		}
		text := need.Value(starter.Write(plan, answer)).Text
		if _, err := loader.Parse("f", []byte(text)); err != nil || check(text) != nil {
			t.Errorf("%s: %v, %v", agent.Kind, err, check(text))
		}
	}
}
