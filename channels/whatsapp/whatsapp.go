// Package whatsapp is the channel for a number on Meta's WhatsApp Cloud API.
//
// A conversation is one person. Its key is the first id under which they were known: their
// business-scoped user id, or else their phone number. Every later id becomes a ref.
package whatsapp

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"chatgateway/channels"
	"chatgateway/internal/lib/cache"
	"chatgateway/internal/lib/markup"
	"chatgateway/webhooks"
)

// Settings are the channel's configuration keys.
type Settings struct {
	// Secrets are the app's secrets, which sign its webhooks.
	Secrets []channels.Secret `yaml:"secrets"`
	// VerifyToken is what Meta presents when the webhook is registered.
	VerifyToken channels.Secret `yaml:"verify_token" validate:"required"`
	// Token is a system user's. Without it replies are recorded only.
	Token         channels.Secret `yaml:"token"`
	PhoneNumberID string          `yaml:"phone_number_id" validate:"required,number"`
	APIURL        string          `yaml:"api_url" validate:"omitempty,http_url"`
	// ReopenTemplate invites the party to write again, when a reply comes after the window.
	ReopenTemplate Template `yaml:"reopen_template"`
}

// Template names an approved template that has no variables.
type Template struct {
	Name     string `yaml:"name"`
	Language string `yaml:"language"`
}

const (
	graphAPI   = "https://graph.facebook.com"
	apiVersion = "v25.0"

	window = 24 * time.Hour
	// patience is how long a reply waits for an invited party. A weekend fits into it.
	patience = 72 * time.Hour
	maxBody  = 3 << 20
	// sendGap keeps to the 20 messages a second of a number that is also in the Business app.
	sendGap     = time.Second / 20
	typingsKept = 1000
)

var versioned = regexp.MustCompile(`/v\d+\.\d+$`)

type adapter struct {
	Settings
	scheme   *webhooks.Scheme
	client   *http.Client
	hookURL  string
	staff    channels.Staff
	markdown markup.Markdown
	// typed has when typing was last shown under each message.
	typed *lru.Cache[string, time.Time]
}

// New returns the adapter of a WhatsApp channel.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	var faults []error
	// Meta signs in the same way as GitHub, which took the header from the same protocol.
	scheme, err := webhooks.GitHub(channels.Reveal(s.Secrets)...)
	if err != nil {
		faults = append(faults, &channels.SettingError{Key: "secrets", Problem: err.Error()})
	}
	if (s.ReopenTemplate.Name == "") != (s.ReopenTemplate.Language == "") {
		const problem = "needs the template's name and its language, as WhatsApp Manager shows them, such as en_US"
		faults = append(faults, &channels.SettingError{Key: "reopen_template", Problem: problem})
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	s.APIURL = strings.TrimRight(cmp.Or(s.APIURL, graphAPI), "/")
	if !versioned.MatchString(s.APIURL) {
		s.APIURL += "/" + apiVersion
	}
	return &adapter{
		Settings: s, scheme: scheme, client: env.HTTP, hookURL: env.HookURL, staff: env.Staff(), markdown: markup.New(),
		typed: cache.New[string, time.Time](typingsKept),
	}, nil
}

func (a *adapter) invites() bool { return a.Token != "" && a.ReopenTemplate.Name != "" }

func (a *adapter) Traits() channels.Traits {
	traits := channels.Traits{
		MaxBody: maxBody, MaxText: maxText - maxHeading, Weigh: utf16Units, Gap: sendGap, Reports: true,
		Forms:    channels.Forms{MaxFile: maxDocument, Buttons: true, MaxCaption: maxCaption - maxHeading},
		Defaults: a.defaults,
	}
	if a.Token != "" {
		traits.Outlet = channels.Pushed
	}
	return traits
}

func (a *adapter) defaults(p *channels.Policy) {
	p.Debounce = 2 * time.Second // people write in bursts here, and each answer is paid for
	p.Carries = &channels.Carries{
		Markup: "basic", Buttons: true, BilledChars: maxText,
		Advice: "You are writing on WhatsApp, where each message is paid for. Answer in one short message, " +
			"without headings or tables. Labels of choices may have 20 characters.",
	}
	if a.Token != "" {
		p.Window, p.Invites = window, a.invites()
	}
	if a.invites() {
		p.GiveUpAfter = patience
	}
}
