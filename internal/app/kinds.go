package app

import (
	"log/slog"
	"os"
	"time"

	"chatgateway/channels/discord"
	"chatgateway/channels/email"
	"chatgateway/channels/github"
	"chatgateway/channels/slack"
	"chatgateway/channels/telegram"
	"chatgateway/channels/twilio"
	"chatgateway/channels/webhook"
	"chatgateway/channels/whatsapp"
	"chatgateway/channels/widget"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/a2a"
	"chatgateway/internal/agents/agui"
	"chatgateway/internal/agents/dify"
	"chatgateway/internal/agents/faq"
	"chatgateway/internal/agents/flowise"
	"chatgateway/internal/agents/n8n"
	"chatgateway/internal/agents/openai"
	"chatgateway/internal/config"
	"chatgateway/internal/lib/httpcall"
)

// webhookGrace lets an agent of the owner's finish an answer that a takeover
// made late, so operators can still read it. A model, which bills, gets none.
const webhookGrace = 5 * time.Second

// NewLoader returns a loader that knows every kind of channel and agent.
func NewLoader(log *slog.Logger) *config.Loader {
	return &config.Loader{
		Channels: map[string]config.ChannelKind{
			"discord":  config.ChannelOf(discord.New),
			"email":    config.ChannelOf(email.New),
			"github":   config.ChannelOf(github.New),
			"slack":    config.ChannelOf(slack.New),
			"telegram": config.ChannelOf(telegram.New),
			"twilio":   config.ChannelOf(twilio.New),
			"whatsapp": config.ChannelOf(whatsapp.New),
			"webhook":  config.ChannelOf(webhook.New),
			"widget":   config.ChannelOf(widget.New),
		},
		Agents: map[string]config.AgentKind{
			"a2a":     config.AgentOf(a2a.New, 0),
			"agui":    config.AgentOf(agui.New, 0),
			"dify":    config.AgentOf(dify.New, 0),
			"faq":     config.AgentOf(faq.New, 0).WithKnowledge(),
			"flowise": config.AgentOf(flowise.New, 0),
			"n8n":     config.AgentOf(n8n.New, 0),
			"openai":  config.AgentOf(openai.New, 0).WithKnowledge(),
			"webhook": config.AgentOf(agents.NewWebhook, webhookGrace).WithKnowledge(),
		},
		LookUp: os.LookupEnv,
		HTTP:   httpcall.NewClient(),
		Log:    log,
	}
}
