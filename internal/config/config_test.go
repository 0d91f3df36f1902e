package config_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/testkit/agentstest"
)

const (
	whsec      = "whsec_" + "c2VjcmV0LWZvci10ZXN0cy1vbmx5LTEyMzQ1Njc4"
	oneChannel = "channels:\n  app:\n    kind: webhook\n    secrets: " + whsec + "\n"
)

// parse reads text as a file in dir, with only the given variables set.
func parse(dir, text string, env map[string]string) (*config.Config, error) {
	loader := app.NewLoader(slog.New(slog.DiscardHandler))
	loader.LookUp = func(name string) (string, bool) { value, ok := env[name]; return value, ok }
	return loader.Parse(filepath.Join(dir, "gateway.yaml"), []byte(text))
}

func valid(t *testing.T, dir, text string, env map[string]string) *config.Config {
	t.Helper()
	cfg, err := parse(dir, text, env)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func TestEveryKind(t *testing.T) {
	dir := t.TempDir()
	cfg := valid(t, dir, `
listen: :9090
trusted_proxies: [10.0.0.0/8, 192.0.2.1]
operators:
  lead: {name: Support lead, roles: [owner], token: lead-token-for-tests,
    channels: [repo, guild], accounts: {github: 583231, discord: 80351110224678912345}}
agents:
  bot: {kind: webhook, url: "http://127.0.0.1:9000/turn", secret: "${S}", timeout: 2m,
    max_attempts: 3, retry_base: 5s, turn_ttl: 2h, headers: {}}
  worker: {kind: pull, token: 00123456789012345678}
  model: {kind: openai, url: "http://127.0.0.1:11434/v1", model: llama3.2, api_key: "", prompt: "…"}
  flow: {kind: n8n, url: "http://127.0.0.1:5678/webhook/x"}
  dify: {kind: dify, url: "http://127.0.0.1:5001/v1", api_key: key}
  flowise: {kind: flowise, url: "http://127.0.0.1:3000/api/v1/prediction/x"}
  faq: {kind: faq}
channels:
  repo: {kind: github, agent: bot, secrets: ["${S}"], token: t, api_url: "https://api.github.com",
    threads: [issues, discussions], respond: author, retention: 90d, limits: {events_per_minute: 0}}
  app: {kind: webhook, agent: worker, secrets: ["${S}"], paths: {text: data.body, conversation: data.ticket.id},
    reply_url: "http://127.0.0.1:9001/replies", reply_secret: "${S}"}
  guild: {kind: discord, agent: bot, application_id: 80351110224678912,
    public_key: `+strings.Repeat("ab", 32)+`, token: t}
hours: {timezone: Europe/Berlin, mon-fri: "09:00-17:00"}
subscriptions:
  crm: {url: "http://127.0.0.1:9002", secret: "${S}", types: [handoff.changed], channels: [app]}
`, map[string]string{"S": whsec})
	repo, hook := cfg.Channels["repo"].Policy, cfg.Channels["app"].Policy
	equal(t, "public URL", cfg.PublicURL, "http://127.0.0.1:9090")
	equal(t, "database", string(cfg.Database), filepath.Join(dir, "data", "gateway.db"))
	equal(t, "proxies", fmt.Sprint(cfg.TrustedProxies), "[10.0.0.0/8 192.0.2.1/32]")
	equal(
		t,
		"bare ids",
		cfg.Operators["lead"].Accounts,
		map[string]string{"github": "583231", "discord": "80351110224678912345"},
	)
	equal(t, "a token of digits", string(cfg.Agents["worker"].Token), "00123456789012345678")
	equal(t, "agents", len(cfg.Agents), 7)
	equal(
		t,
		"times",
		[]time.Duration{repo.Retention, repo.TurnTTL, cfg.Channels["guild"].Policy.Debounce},
		[]time.Duration{90 * 24 * time.Hour, 2 * time.Hour, time.Second},
	)
	equal(t, "limits", []int64{repo.Limits.EventsPerMinute, repo.Limits.AgentTurnsPerDay}, []int64{0, 5000})
	equal(t, "who is told", [][]string{repo.Operators, hook.Operators}, [][]string{{"lead"}, nil})
	equal(t, "subscribers", fmt.Sprint(repo.Subscriptions, hook.Subscriptions), "map[] map[handoff.changed:[crm]]")
}

func TestExampleFileIsValidAndComplete(t *testing.T) {
	raw, err := os.ReadFile("../../config.example.yaml")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/reference/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	cfg := valid(t, ".", string(raw), map[string]string{
		"LEAD_TOKEN":    "lead-token-for-tests",
		"WORKER_TOKEN":  "worker-token-for-tests",
		"GITHUB_SECRET": "s",
		"BOT_SECRET":    whsec,
		"APP_SECRET":    whsec,
		"CRM_SECRET":    whsec,
	})
	shown, defaults := cfg.Channels["app"].Policy, channels.DefaultPolicy()
	for _, section := range []any{defaults, defaults.Limits, defaults.Notices, defaults.Quarantine, agents.Settings{}} {
		for field := range reflect.TypeOf(section).Fields() {
			key := field.Tag.Get("yaml")
			_, ofAgents := section.(agents.Settings)
			if key != "-" &&
				(!strings.Contains(string(raw), " "+key+":") || !ofAgents && !strings.Contains(string(manual), "`"+key+"`")) {
				t.Errorf("the example or the manual lacks %s", key)
			}
		}
	}
	shown.Agent, shown.Notices, shown.Outlet = "", channels.Notices{}, 0
	shown.Operators, shown.Subscriptions, shown.NextOpen = nil, nil, nil
	equal(t, "the defaults shown", shown, defaults)
}

func TestHoweverItWasSaved(t *testing.T) {
	const text = "# café\nlisten: 9090\noperators:\n  ann: {token: \"file:token\"}\n" + oneChannel +
		"    notices:\n      away: |\n        Zurück\n        morgen\n"
	utf16 := func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return s
	}
	for name, save := range map[string]func(string) string{
		"plain":        strings.Clone,
		"CRLF":         strings.NewReplacer("\n", "\r\n").Replace,
		"BOM":          func(s string) string { return "\uFEFF" + s },
		"UTF-16":       utf16,
		"Windows-1252": strings.NewReplacer("é", "\xe9", "ü", "\xfc").Replace,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "token"), []byte(save("a-token-from-a-file\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		cfg := valid(t, dir, save(text), nil)
		equal(t, name, []string{cfg.Listen, string(cfg.Operators["ann"].Token), cfg.Channels["app"].Policy.Notices.Away},
			[]string{"127.0.0.1:9090", "a-token-from-a-file", "Zurück\nmorgen\n"})
	}
}

func TestVariablesExpandAfterParsing(t *testing.T) {
	env := map[string]string{"YAML": "a: [b\n# \"c ${EMPTY}", "EMPTY": "", "WINDOWS": "x\r"}
	for written, want := range map[string]string{
		"${YAML}": env["YAML"], "a${EMPTY}b": "ab", "${EMPTY:-d}": "d", "${UNSET:-d e}": "d e", "${WINDOWS}": "x",
		"$${YAML} costs $5": "${YAML} costs $5", "x # ${UNSET}": "x",
	} {
		cfg := valid(t, ".", oneChannel+"    notices:\n      away: "+written+"\n", env)
		equal(t, written, cfg.Channels["app"].Policy.Notices.Away, want)
	}
}

func TestAnchors(t *testing.T) {
	cfg := valid(
		t,
		".",
		"channels:\n  a: &base\n    kind: webhook\n    secrets: "+whsec+"\n    debounce: 2s\n    mode: approve\n"+
			"  b:\n    debounce: 1d 2h\n    <<: *base\n  c: *base\n",
		nil,
	)
	b, c := cfg.Channels["b"].Policy, cfg.Channels["c"].Policy
	equal(t, "merged and copied", fmt.Sprint(b.Debounce, " ", b.Mode, " ", c.Debounce), "26h0m0s approve 2s")
}

func TestAnyTextMayComeFromAFile(t *testing.T) {
	dir := t.TempDir()
	const saved = "\uFEFF# Hours\r\nNine to ${FIVE}\r\n"
	if err := os.WriteFile(filepath.Join(dir, "all.md"), []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	model := agentstest.Serve(t, agentstest.Objecting())
	cfg := valid(t, dir, `agents:
  model: {kind: openai, url: "`+model.URL+`", model: m, prompt: file:all.md}
  faq: {kind: faq, file: file:all.md}
`+oneChannel+`    notices: {away: file:all.md, left: "file: a claim online"}
`, nil)
	const want = "# Hours\nNine to ${FIVE}"
	notices := cfg.Channels["app"].Policy.Notices
	equal(t, "the notices", []string{notices.Away, notices.Left}, []string{want, "file: a claim online"})
	agentstest.Expect(t, cfg.Agents["faq"].Caller, agentstest.Turn("Hours"), agentstest.Says("Nine to ${FIVE}"))
	agentstest.Expect(t, cfg.Agents["model"].Caller, agentstest.Turn("Hours"), agentstest.Says("Fine."))
	if prompt := model.Calls()[0].JSON.Get("messages.0.content").Str; !strings.HasPrefix(prompt, want) {
		t.Errorf("the prompt is %q", prompt)
	}
}
