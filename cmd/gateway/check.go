package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chatgateway/channels"
	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/httpcall"
)

const checkTimeout = 30 * time.Second

func checkCommand(source *configSource) *cobra.Command {
	var agent, channel, bridge, base, text string
	var provider bool
	cmd := &cobra.Command{
		Use: "check", Short: "Report every fault in the configuration, or try a part of it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if agent == "" && cmd.Flags().Changed("text") {
				return misused(cmd, errors.New("--text is for a trial turn; say whose with --agent"))
			}
			cfg, err := source.loadQuietly()
			if err != nil {
				return err
			}
			if agent == "" && channel == "" && bridge == "" && base == "" && !provider {
				stored, unread := storedOperators(cmd, cfg)
				describe(cmd, cfg, stored, source.isDemo())
				describeBridges(cmd, cfg, stored)
				describeAccounts(cmd, cfg, stored, unread)
				describeKnowledge(cmd, cfg)
			}
			if agent != "" {
				err = tryAgent(cmd, cfg, agent, text)
			}
			if channel != "" {
				err = errors.Join(err, tryChannel(cmd, cfg, channel), tryBridgesVia(cmd, cfg, channel))
			}
			if bridge != "" {
				err = errors.Join(err, tryBridge(cmd, cfg, bridge))
			}
			if base != "" {
				err = errors.Join(err, tryKnowledge(cmd, cfg, base))
			}
			if provider {
				err = errors.Join(err, tryProvider(cmd, cfg))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&agent, "agent", "", "send this agent a trial turn")
	cmd.Flags().StringVar(&text, "text", trialGreeting, "the trial turn's message")
	cmd.Flags().StringVar(&channel, "channel", "", "try this channel's credentials")
	cmd.Flags().StringVar(&bridge, "bridge", "", "try this bridge's room, and the bot's rights there")
	cmd.Flags().StringVar(&base, "knowledge", "", "read this knowledge base, and list what is left out")
	cmd.Flags().BoolVar(&provider, "oidc", false, "ask the provider of single sign-on for its discovery document")
	return cmd
}

func describe(cmd *cobra.Command, cfg *config.Config, stored ledger.Directory, demo bool) {
	if demo {
		say(cmd, "There is no %s here, so this is the built-in demo.", usualConfig)
	}
	say(cmd, "The configuration is valid.")
	for _, id := range slices.Sorted(maps.Keys(cfg.Channels)) {
		describeChannel(cmd, cfg, id, remarksOnStaff(cfg, stored, id))
	}
}

func remarksOnStaff(cfg *config.Config, stored ledger.Directory, id string) []string {
	assignTo := cfg.Channels[id].Policy.AssignTo
	switch roles, anyone := rolesOn(cfg, stored, id); {
	case !anyone:
		return []string{"No operator may see it and answer, so nobody comes when a person is needed."}
	case assignTo != "" && !slices.Contains(roles, assignTo):
		return []string{"None of its operators has the role in assign_to, so its requests go to everyone."}
	}
	return nil
}

// describeChannel says where a channel is reached, and what it lacks.
func describeChannel(cmd *cobra.Command, cfg *config.Config, id string, remarks []string) {
	c := cfg.Channels[id]
	switch {
	case c.Policy.Outlet == channels.Pulled:
		say(cmd, "\n%s (%s) serves visitors at %s/widget/%s", id, c.Kind, cfg.PublicURL, id)
	case c.Adapter.Traits().TakesHook():
		say(cmd, "\n%s (%s) takes events at %s/hooks/%s", id, c.Kind, cfg.PublicURL, id)
	default:
		say(cmd, "\n%s (%s) fetches its events, so it needs no public address", id, c.Kind)
	}
	var notes []string
	if c.Policy.BridgeOnly {
		notes = append(notes, "It answers nobody outside the rooms of its bridges.")
	} else if c.Policy.Agent == "" {
		notes = append(notes, "It has no agent, so every message requests a person.")
	}
	if c.Policy.Outlet == channels.Recorded {
		notes = append(notes, "It has nowhere to send, so replies are recorded only.")
	}
	if c.Policy.Outlet == channels.Pushed && c.Kind != "webhook" && !c.Policy.BridgeOnly && onlyOpensHere(cfg.PublicURL) {
		notes = append(notes, "Links to files will not open for its parties until public_url is set.")
	}
	notes = append(notes, remarks...)
	if adviser, ok := c.Adapter.(channels.Adviser); ok {
		notes = append(notes, adviser.Hints()...)
	}
	for _, note := range notes {
		say(cmd, "  %s", note)
	}
}

func onlyOpensHere(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && httpcall.IsLoopback(parsed.Hostname())
}

// lookUp returns the configured thing that the user named.
func lookUp[T any](what, id string, configured map[string]*T) (*T, error) {
	if found := configured[id]; found != nil {
		return found, nil
	}
	known := strings.Join(slices.Sorted(maps.Keys(configured)), ", ")
	return nil, fmt.Errorf("no %s is called %q; the configuration has: %s", what, id, known)
}

func tryChannel(cmd *cobra.Command, cfg *config.Config, id string) error {
	c, err := lookUp("channel", id, cfg.Channels)
	if err != nil {
		return err
	}
	checker, ok := c.Adapter.(channels.Checker)
	if !ok {
		say(cmd, "The channel %s has no credentials to try.", id)
		if _, simulates := c.Adapter.(channels.Simulator); simulates {
			say(cmd, "`gateway send %s` posts a test event.", id)
		}
		return nil
	}
	if keeper, ok := c.Adapter.(channels.Keeper); ok {
		keeper.SetHost(app.TrialHost(cfg, id, func(err error) {
			say(cmd, "The configured credential is tried, since a renewed one could not be read: %v", err)
		}))
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), checkTimeout)
	defer cancel()
	findings, err := checker.Check(ctx)
	for _, finding := range findings {
		say(cmd, "%s", finding)
	}
	if err != nil {
		return fmt.Errorf("the channel %s does not work: %w", id, err)
	}
	return nil
}
