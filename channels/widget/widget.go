// Package widget is the channel for a website's visitors. They write to the
// gateway and read from it directly, so the adapter holds settings and no more.
package widget

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"chatgateway/channels"
)

type adapter struct {
	settings  Settings
	channel   string
	publicURL string
}

// New returns the adapter of a widget channel. Its method Widget() Settings
// gives the settings with every default filled in.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	s = s.withDefaults()
	if err := s.check(); err != nil {
		return nil, err
	}
	return &adapter{s, env.Channel, strings.TrimSuffix(env.HookURL, "/hooks/"+env.Channel)}, nil
}

func (a *adapter) Widget() Settings { return a.settings }

func (a *adapter) Traits() channels.Traits {
	return channels.Traits{Outlet: channels.Pulled, Defaults: func(p *channels.Policy) {
		p.Debounce = time.Second
		p.Limits.CharsPerMessage, p.Limits.WaitingPerConversation = 4000, 100
		p.Notices = channels.Notices{
			Requested: "We have asked a person to join. Their reply will appear here.",
			Away:      "Our team is away just now. Leave a message, and their reply will appear here.",
			Joined:    "{name} joined the conversation.",
			Left:      "{name} left the conversation.",
		}
	}}
}

func (a *adapter) Receive(context.Context, channels.Request) (channels.Inbound, error) {
	return channels.Inbound{}, channels.Refuse(channels.UnknownChannel,
		"a widget has no hook; its routes are under /widget/%s", a.channel)
}

func (a *adapter) Send(context.Context, channels.Part) (channels.Sent, error) {
	return channels.Sent{}, errors.New("visitors read their replies from the gateway, so nothing is sent")
}

func (a *adapter) Hints() []string {
	tag := fmt.Sprintf(`<script src="%s/widget.js" data-channel="%s" async></script>`, a.publicURL, a.channel)
	hints := []string{"embed it with " + tag}
	if a.settings.Demo {
		hints = append(hints, "try it at "+a.publicURL+"/widget/"+a.channel+"/demo")
	}
	if len(a.settings.Origins) == 0 {
		hints = append(hints, "origins is empty, so no other site may embed it")
	}
	return hints
}

// Addressing needs signed identities, since an anonymous visitor has no name until they write.
func (a *adapter) Addressing() string {
	if len(a.settings.Secrets) == 0 {
		return ""
	}
	return "user: and the id of a user of your site, such as user:42"
}

func (a *adapter) Initiate(_ context.Context, f channels.First) (channels.Recipient, error) {
	if id, identified := strings.CutPrefix(f.To, "user:"); !identified || id == "" {
		return channels.Recipient{}, channels.Refuse(channels.Malformed, "to must be %s", a.Addressing())
	}
	return channels.Recipient{
		Thread: channels.Thread{Key: f.To, Title: f.Title}, Party: channels.Party{ID: f.To, Kind: "user", Verified: true},
	}, nil
}
