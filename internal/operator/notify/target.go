package notify

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
	"chatgateway/internal/remote"
	"chatgateway/webhooks"
)

// The kinds of target.
const (
	Webhook = "webhook"
	Discord = "discord"
	Slack   = "slack"
	Ntfy    = "ntfy"
)

// Kinds lists the kinds of target.
func Kinds() []string { return []string{Discord, Ntfy, Slack, Webhook} }

// Escaped, and beside a subject and a link, these fit Discord's 2,000 characters, Slack's 4,000 and ntfy's 4,096 bytes.
const (
	// maxExcerpt is how much people are sent of a body and the party's words together.
	maxExcerpt   = 500
	maxThreadURL = 300
)

// Target is somewhere that people hear of alerts.
type Target struct {
	Kind        string          `yaml:"kind"`
	URL         channels.Secret `yaml:"url"`
	SeverityMin alerts.Severity `yaml:"severity_min" validate:"oneof=info warning urgent critical"`
	// Operator, if set, keeps the target to what reaches that operator's inbox.
	Operator    string        `yaml:"operator"`
	RepeatAfter time.Duration `yaml:"repeat_after" validate:"gt=0"`
	MaxRepeats  int64         `yaml:"max_repeats" validate:"lte=100"`
	RetryBase   time.Duration `yaml:"retry_base" validate:"gt=0"`
	// Words says that the target is sent what the party wrote.
	Words bool `yaml:"words"`

	// Scheme signs for a webhook.
	Scheme *webhooks.Scheme `yaml:"-"`
	// Token is ntfy's access token, if the topic needs one.
	Token channels.Secret `yaml:"-"`
	// NextOpen returns the first moment from t on at which people are at work. Nil means always.
	NextOpen func(t time.Time) time.Time `yaml:"-"`
}

// DefaultTarget returns the settings that a configuration leaves out.
func DefaultTarget() Target {
	return Target{
		SeverityMin: alerts.Warning, RepeatAfter: 10 * time.Minute, MaxRepeats: 3, RetryBase: 2 * time.Second, Words: true,
	}
}

// message is one telling of an alert. It is also a webhook's body.
type message struct {
	Type string `json:"type"`
	views.Alert
	Link string `json:"link"`
	// Repeat is 0 the first time.
	Repeat int64 `json:"repeat"`

	// id is the same across retries.
	id string
}

func (m message) title() string {
	title := payload.OneLine(m.Subject)
	if m.Count > 1 {
		title += fmt.Sprintf(" (%d times)", m.Count)
	}
	if m.Repeat > 0 {
		title = "Reminder: " + title
	}
	return title
}

func (m message) excerpt() string {
	return payload.Clip(strings.TrimSpace(m.Body), maxExcerpt-utf8.RuneCountInString(m.Words))
}

// thread leaves out an address that is too long, since a part of one leads nowhere.
func (m message) thread() string {
	if len(m.ThreadURL) > maxThreadURL {
		return ""
	}
	return m.ThreadURL
}

func enclosed(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// unmention keeps "@everyone" and its like from being a mention, whatever the receiver's settings.
const unmention = "@\u200b"

func (t *Target) request(m message) (httpcall.Request, error) {
	r := httpcall.Request{Method: http.MethodPost, URL: string(t.URL)}
	if !t.Words {
		m.Words = ""
	}
	var err error
	switch t.Kind {
	case Discord:
		r.URL, r.Header = withConfirmation(r.URL), discordHeader(m)
		r.Body, err = discordBody(m)
	case Slack:
		r.Body, err = slackBody(m)
	case Ntfy:
		r.Header = t.ntfyHeader(m)
		r.Body = []byte(lines(m.excerpt(), enclosed("“", m.Words, "”"), m.thread(), m.Link))
	default:
		r.Body, err = json.Marshal(m)
		r.Header = t.Scheme.Sign(m.id, r.Body, time.Now()).Header
	}
	return r, err
}

// withConfirmation has Discord answer only once the message is saved. Without it, a lost one looks sent.
func withConfirmation(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	query := u.Query()
	query.Set("wait", "true")
	u.RawQuery = query.Encode()
	return u.String()
}

// discordHeader names the gateway in the form "DiscordBot (URL, VERSION)". Discord's firewall may block any other.
func discordHeader(m message) http.Header {
	console, _, _ := strings.Cut(m.Link, "#")
	return http.Header{"User-Agent": {"DiscordBot (" + console + ", 1) " + remote.UserAgent}}
}

func discordBody(m message) ([]byte, error) {
	const suppressEmbeds = 4
	type mentions struct {
		Parse []string `json:"parse"`
	}
	plain := strings.NewReplacer("@", unmention, `\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`,
		"[", `\[`, "<", `\<`, ">", `\>`, "#", `\#`).Replace
	content := lines("**"+plain(m.title())+"**", plain(m.excerpt()),
		enclosed("“", plain(m.Words), "”"), enclosed("<", m.thread(), ">"), m.Link)
	return json.Marshal(struct {
		Content  string   `json:"content"`
		Mentions mentions `json:"allowed_mentions"`
		Flags    int      `json:"flags"`
	}{content, mentions{[]string{}}, suppressEmbeds})
}

func slackBody(m message) ([]byte, error) {
	plain := strings.NewReplacer("@", unmention, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	// Slack has no way to escape its markup, but shows none in code.
	words := enclosed("```", plain(strings.ReplaceAll(m.Words, "`", "'")), "```")
	thread := enclosed("<", strings.ReplaceAll(m.thread(), "&", "&amp;"), ">")
	return json.Marshal(struct {
		Text        string `json:"text"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}{Text: lines("*"+plain(m.title())+"*", plain(m.excerpt()), words, thread, "<"+m.Link+"|Open in the console>")})
}

func (t *Target) ntfyHeader(m message) http.Header {
	const lowPriority = 2 // of 1 to 5, so that critical is 5
	header := http.Header{
		"Content-Type": {"text/plain; charset=utf-8"},
		"Title":        {headerText(m.title())},
		"Click":        {m.Link},
		// Plain Priority is also HTTP's own header, which proxies such as Cloudflare overwrite.
		"X-Priority": {strconv.Itoa(lowPriority + m.Severity.Urgency())},
	}
	if t.Token != "" {
		header.Set("Authorization", "Bearer "+string(t.Token))
	}
	return header
}

// headerText encodes text by RFC 2047, also where it is ASCII that ntfy would take for encoded words.
func headerText(text string) string {
	if strings.Contains(text, "=?") {
		return "=?UTF-8?b?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return mime.BEncoding.Encode("UTF-8", text)
}
