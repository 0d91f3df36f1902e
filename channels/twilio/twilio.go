// Package twilio is the channel for one Twilio sender: a number for SMS and MMS, or one on WhatsApp.
// A conversation's key is the party's address as Twilio writes it.
package twilio

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	lru "github.com/hashicorp/golang-lru/v2"

	"chatgateway/channels"
	"chatgateway/internal/lib/cache"
	"chatgateway/internal/lib/markup"
)

// Settings are the channel's configuration keys.
type Settings struct {
	AccountSID string `yaml:"account_sid" validate:"required"`
	// Secrets are the account's auth tokens. Any verifies a webhook, and the first calls the API.
	Secrets []channels.Secret `yaml:"secrets"`
	// From is the sender: a number such as +15550100123, a short code, or whatsapp: and a number.
	From   string `yaml:"from" validate:"required"`
	APIURL string `yaml:"api_url" validate:"omitempty,http_url"`
	// ReopenTemplate invites a party on WhatsApp to write again, when a reply comes after the window.
	ReopenTemplate Template `yaml:"reopen_template"`
}

// Template names an approved content template that has no variables.
type Template struct {
	ContentSID string `yaml:"content_sid"`
}

const (
	twilioAPI      = "https://api.twilio.com"
	whatsAppPrefix = "whatsapp:"

	maxText = 1600
	// maxCaption leaves room for the link that stands in for a file which is refused.
	maxCaption = 1000
	maxMedia   = 5_000_000

	window = 24 * time.Hour
	// patience is how long a reply waits for an invited party. A weekend fits into it.
	patience = 72 * time.Hour
)

var (
	accountShape = regexp.MustCompile(`^AC\w+$`)
	senderShape  = regexp.MustCompile(`^((whatsapp:)?\+[1-9]\d{5,14}|\d{3,8})$`)
)

type adapter struct {
	Settings
	client   *http.Client
	hookURL  string
	markdown markup.Markdown
	started  time.Time
	// stored has the latest messages that are on record, in quarantine too, where catching up would put them again.
	stored *lru.Cache[string, struct{}]
}

// New returns the adapter of a Twilio channel.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	s.APIURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(s.APIURL, twilioAPI), "/"), apiVersion)
	a := &adapter{Settings: s, client: env.HTTP, hookURL: env.HookURL, markdown: markup.New(), started: time.Now()}
	a.stored = cache.New[string, struct{}](storedKept)
	var faults []error
	fault := func(key, problem string) { faults = append(faults, &channels.SettingError{Key: key, Problem: problem}) }
	if s.AccountSID != "" && !accountShape.MatchString(s.AccountSID) {
		fault("account_sid", "must be the Account SID, which starts with AC; copy it from Twilio's console")
	}
	if len(s.Secrets) == 0 || slices.Contains(s.Secrets, "") {
		fault("secrets", "needs the account's Auth Token, and not an API key; copy it from Twilio's console")
	}
	if s.From != "" && !senderShape.MatchString(s.From) {
		fault("from", `must be a number such as "+15550100123", in quotes, a short code, or whatsapp: and a number`)
	}
	if s.ReopenTemplate.ContentSID != "" && !a.isWhatsApp() {
		fault("reopen_template", "is for a sender on WhatsApp, since a text can be sent at any time; remove it")
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return a, nil
}

func (a *adapter) isWhatsApp() bool { return strings.HasPrefix(a.From, whatsAppPrefix) }

func (a *adapter) Traits() channels.Traits {
	return channels.Traits{
		Outlet: channels.Pushed, CatchesUp: true, Reports: true, MaxText: maxText, Weigh: utf16.RuneLen,
		Forms: channels.Forms{MaxFile: maxMedia, MaxCaption: maxCaption}, Defaults: a.defaults,
	}
}

func (a *adapter) defaults(p *channels.Policy) {
	p.Debounce = 2 * time.Second // a long text can come in pieces, and each answer is paid for
	if !a.isWhatsApp() {
		p.Carries = &channels.Carries{
			Markup: "none", BilledChars: 160,
			Advice: "You are writing SMS, which are paid for by every 160 characters, or by every 70 once there is an " +
				"emoji. Answer in one short message of plain text, without Markdown or emoji.",
		}
		return
	}
	p.Carries = &channels.Carries{
		Markup: "basic", BilledChars: maxText,
		Advice: "You are writing on WhatsApp, where each message is paid for. Answer in one short message, " +
			"without headings or tables.",
	}
	p.Window, p.Invites = window, a.ReopenTemplate.ContentSID != ""
	if p.Invites {
		p.GiveUpAfter = patience
	}
}
