package app

import (
	"maps"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/bridge"
	"chatgateway/internal/config"
	"chatgateway/internal/ledger"
	"chatgateway/internal/outbox"
)

func bridgesOf(cfg *config.Config) (all []*ledger.Bridge) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Bridges)) {
		all = append(all, &cfg.Bridges[id].Bridge)
	}
	return all
}

// addBridges leaves out those whose channel is suspended, so their threads wait.
func (w *wiring) addBridges(senders map[string]outbox.Sender) {
	for id, b := range w.cfg.Bridges {
		via := w.cfg.Channels[b.Via]
		if carrier, ok := via.Adapter.(bridge.Carrier); ok && !via.Policy.Suspended {
			sender := bridge.Sender{Carrier: carrier, Room: b.Room, Gap: b.Gap, PublicURL: w.cfg.PublicURL}
			senders[ledger.BridgeTarget(id)] = sender
		}
	}
}

// answerInRooms lets intake answer on each channel that has rooms, also before any is a bridge.
func (w *wiring) answerInRooms() {
	w.answers = map[string]*bridge.Answers{}
	for id, c := range w.cfg.Channels {
		if carrier, ok := c.Adapter.(bridge.Carrier); ok && c.Policy.Outlet == channels.Pushed {
			w.answers[id] = bridge.NewAnswers(carrier, w.log.With("channel", id))
		}
	}
	w.gate.Answer = func(channel string, in channels.InRoom, text string) {
		if answers := w.answers[channel]; answers != nil {
			answers.Say(in, text)
		}
	}
}

// addressingOf says whom a channel can write to first. One that is only a bridge would ignore their answer.
func addressingOf(c *config.Channel) string {
	if c.Policy.BridgeOnly {
		return ""
	}
	return channels.AddressingOf(c.Adapter)
}
