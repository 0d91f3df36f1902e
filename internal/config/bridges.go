package config

import (
	"cmp"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
)

// Bridge is a room of the team's chat.
type Bridge struct {
	ledger.Bridge
	// Gap is the least time between two sends to it.
	Gap time.Duration
}

type bridgeKeys struct {
	Via          string        `yaml:"via" validate:"required"`
	Room         string        `yaml:"room" validate:"required"`
	Channels     []string      `yaml:"channels"`
	When         string        `yaml:"when" validate:"oneof=requested always"`
	SendInterval time.Duration `yaml:"send_interval" validate:"max=1m"`
}

// bridge comes before the channels, whose adapters are told of their rooms.
func (b *builder) bridge(id string, n *node, path string) *Bridge {
	s := bridgeKeys{Channels: b.channelIDs, When: "requested"}
	b.section(n, path, &s)
	b.known(n, path, "channels", s.Channels, b.channelIDs)
	rules := ledger.Bridge{ID: id, Via: s.Via, Room: s.Room, Channels: s.Channels, Always: s.When == "always"}
	return &Bridge{rules, s.SendInterval}
}

func (b *builder) roomsOf(channel string) (rooms []string) {
	for _, bridge := range b.config.Bridges {
		if bridge.Via == channel {
			rooms = append(rooms, bridge.Room)
		}
	}
	return rooms
}

// checkBridges comes after the channels are built.
func (b *builder) checkBridges(all *node) {
	var taken [][2]string
	for _, id := range sortedKeys(b.config.Bridges) {
		bridge, n, path := b.config.Bridges[id], all.get(id), join("bridges", id)
		if bridge.Via == "" || bridge.Room == "" {
			continue
		}
		b.known(n, path, "via", []string{bridge.Via}, b.channelIDs)
		if place := [2]string{bridge.Via, bridge.Room}; slices.Contains(taken, place) {
			b.faultAt(n, path, "room", "is also another bridge's; list all of its channels in one")
		} else {
			taken = append(taken, place)
		}
		if via := b.config.Channels[bridge.Via]; via != nil && via.Adapter != nil {
			b.checkCarrier(n, path, bridge, via)
		}
	}
}

func (b *builder) checkCarrier(n *node, path string, bridge *Bridge, via *Channel) {
	bridger, hasThreads := via.Adapter.(channels.Bridger)
	if !hasThreads {
		b.faultAt(n, path, "via", "is of kind %s, which has no rooms for a team; name a team chat's channel", via.Kind)
		return
	}
	gap, err := bridger.RoomGap(bridge.Room)
	if err != nil {
		b.faultAt(n, path, "room", "%v", err)
	}
	bridge.Kind, bridge.Gap = via.Kind, cmp.Or(bridge.Gap, gap)
}
