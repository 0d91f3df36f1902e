package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chatgateway/channels"
	"chatgateway/internal/config"
	"chatgateway/internal/ledger"
)

func describeBridges(cmd *cobra.Command, cfg *config.Config, stored ledger.Directory) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Bridges)) {
		b := cfg.Bridges[id]
		say(cmd, "\nThe bridge %s brings %s to the room %s of %s", id, strings.Join(b.Channels, ", "), b.Room, b.Via)
		say(cmd, "  `gateway check --bridge %s` tries the room and the bot's rights there.", id)
		if !anyoneHasAccount(cfg, stored, b.Kind) {
			say(cmd, "  No operator has accounts.%s, so nobody can answer there.", b.Kind)
		}
		if onlyOpensHere(cfg.PublicURL) {
			say(cmd, "  Its links to the console open only on this machine until public_url is set.")
		}
	}
}

func anyoneHasAccount(cfg *config.Config, stored ledger.Directory, kind string) bool {
	for _, o := range cfg.Operators {
		if o.Accounts[kind] != "" {
			return true
		}
	}
	_, found := stored.First(func(m ledger.Member) bool { return m.Accounts[kind] != "" })
	return found
}

// tryBridgesVia tries every room of a channel.
func tryBridgesVia(cmd *cobra.Command, cfg *config.Config, channel string) (err error) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Bridges)) {
		if cfg.Bridges[id].Via == channel {
			err = errors.Join(err, tryBridge(cmd, cfg, id))
		}
	}
	return err
}

func tryBridge(cmd *cobra.Command, cfg *config.Config, id string) error {
	b, err := lookUp("bridge", id, cfg.Bridges)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), checkTimeout)
	defer cancel()
	findings, err := cfg.Channels[b.Via].Adapter.(channels.Bridger).CheckRoom(ctx, b.Room)
	for _, finding := range findings {
		say(cmd, "%s", finding)
	}
	if err != nil {
		return fmt.Errorf("the bridge %s does not work: %w", id, err)
	}
	say(cmd, "The bridge %s can make threads in its room, and read them.", id)
	return nil
}
