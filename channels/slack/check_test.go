package slack

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	library "github.com/slack-go/slack"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/testkit/standin/slacktest"
)

// documentedScopes reads the set-up page's manifest with Slack's library.
func documentedScopes(t *testing.T) string {
	page, err := os.ReadFile("../../docs/channels/slack.md")
	if err != nil {
		t.Fatal(err)
	}
	_, steps, _ := strings.Cut(string(page), "\n## Set up\n")
	_, rest, _ := strings.Cut(steps, "```yaml\n")
	source, _, _ := strings.Cut(rest, "```")
	var manifest library.Manifest
	if err := yaml.UnmarshalWithOptions([]byte(source), &manifest, yaml.Strict()); err != nil {
		t.Fatal(err)
	}
	return strings.Join(manifest.OAuthConfig.Scopes.Bot, " ")
}

func TestCheckNamesWhatIsWrong(t *testing.T) {
	s, documented := slacktest.New(t), documentedScopes(t)
	for _, c := range []struct {
		settings Settings
		env      channels.Env
		without  string
		fails    bool
		says     string
	}{
		{says: `in "Example".] <nil>`, settings: Settings{Watch: []string{slacktest.Room}}},
		{says: "invalid_auth; set token", fails: true, settings: Settings{Token: "wrong"}},
		{says: "expires within 12 hours", fails: true, settings: Settings{Token: "xoxe.xoxb-1"}},
		{says: "scope chat:write", fails: true, without: "chat:write"},
		{says: "It lacks the scope files:read", without: "files:read"},
		{says: "files:write, so a reply's files go as links", without: "files:write"},
		{says: "It lacks the scope im:read, so after an outage", without: "im:read"},
		{
			says: "COTHER cannot be read: Slack answered not_in_channel", fails: true,
			settings: Settings{Watch: []string{"COTHER"}},
		},
		{says: `"#help" is no channel's id`, fails: true, settings: Settings{Watch: []string{"#help"}}},
		{says: "Give the Signing Secret", settings: Settings{Secrets: []channels.Secret{"xapp-1"}}},
		{says: "Set public_url", env: channels.Env{HookURL: "http://localhost:8080/hooks/team"}},
		{says: "Give the member ID", env: channels.Env{Operators: map[string]channels.Operator{"@lead": {ID: "lead"}}}},
	} {
		s.SetScopes(strings.Replace(documented, c.without, "", 1))
		c.settings.APIURL, c.settings.Token = s.URL, cmp.Or(c.settings.Token, slacktest.Token)
		c.settings.Secrets, c.env.HTTP = append(c.settings.Secrets, "s"), httpcall.NewClient()
		a, err := New(c.settings, c.env)
		if err != nil {
			t.Fatal(err)
		}
		findings, err := a.(channels.Checker).Check(t.Context())
		if got := fmt.Sprint(findings, err); (err != nil) != c.fails || !strings.Contains(got, c.says) {
			t.Errorf("got %s, want %q", got, c.says)
		}
	}
}
