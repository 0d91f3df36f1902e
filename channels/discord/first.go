package discord

import (
	"context"
	"strconv"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
)

func (b *bot) Addressing() string {
	if !b.rules.dms {
		return ""
	}
	return "the numeric id of a Discord user who shares a server with the bot"
}

// Initiate opens the user's DM, which shows them nothing until there is a message.
func (b *bot) Initiate(ctx context.Context, f channels.First) (channels.Recipient, error) {
	if _, err := strconv.ParseUint(f.To, 10, 64); err != nil {
		return channels.Recipient{}, channels.Refuse(channels.Malformed, "to must be %s", b.Addressing())
	}
	dm, err := asBot[struct {
		ID         snowflake `json:"id"`
		Recipients []user    `json:"recipients"`
	}](ctx, b.rest, func(s *discordgo.Session) error { return errorOf(s.UserChannelCreate(f.To)) })
	if err != nil {
		return channels.Recipient{}, err
	}
	recipient := user{ID: snowflake(f.To)}
	if len(dm.Recipients) > 0 {
		recipient = dm.Recipients[0]
	}
	return channels.Recipient{
		Thread: channels.Thread{Key: string(dm.ID), Title: f.Title},
		Party:  partyOf(recipient, nil), Route: encode(route{Room: dm.ID}),
	}, nil
}
