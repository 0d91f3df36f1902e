package discord

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/remote"
)

const (
	// nonceLife is well inside the "few minutes" for which Discord honours a nonce.
	nonceLife = time.Minute
	// clockSkew is how far our clock may be ahead of Discord's.
	clockSkew    = 30 * time.Second
	maxFindPages = 5
)

// Find looks for the part in the interaction's response, then in the room's history.
func (a *adapter) Find(ctx context.Context, p channels.Part) (channels.Sent, bool, error) {
	r, err := routeOf(p)
	if err != nil {
		return channels.Sent{}, false, err
	}
	id, err := a.find(ctx, r, p)
	if remote.IsPermanent(err) && r.Token == "" && time.Since(p.Queued) < nonceLife {
		err = nil // the nonce makes another attempt safe
	}
	if id != "" {
		a.sent.Add(id, p.Key)
	}
	return channels.Sent{ID: string(id), MessageID: string(id)}, id != "", err
}

// find returns no id and no error if the part did not arrive.
func (a *adapter) find(ctx context.Context, r route, p channels.Part) (snowflake, error) {
	original, err := a.original(ctx, r)
	if err != nil && !errors.Is(err, errNoInteraction) && !remote.IsPermanent(err) {
		return "", err
	}
	if err == nil && original.isPlaceholder() {
		return "", nil
	}
	if err == nil && p.Index == 0 && a.couldBe(original, p) {
		return original.ID, nil
	}
	if !a.hasToken() {
		return "", channels.Fail(channels.Permanent,
			"Discord did not confirm the message, and without token the gateway cannot read the channel to look for it")
	}
	self, err := asBot[user](ctx, a.rest, func(s *discordgo.Session) error { return errorOf(s.User("@me")) })
	if err != nil && !remote.IsPermanent(err) {
		return "", err
	}
	history, err := a.historySince(ctx, r, p.Queued.Add(-clockSkew))
	if err != nil {
		return "", err
	}
	ours := slices.DeleteFunc(history, func(m message) bool {
		byBot := m.Author.ID == self.ID || m.Author.ID == a.rules.application
		return !byBot || m.Type == discordgo.MessageTypeThreadStarterMessage
	})
	return a.pick(ours, p), nil
}

// pick finds the part among the bot's recent messages. History seldom shows a
// nonce, so the text must do, which an earlier part may share.
func (a *adapter) pick(ours []message, p channels.Part) snowflake {
	if i := slices.IndexFunc(ours, func(m message) bool { return string(m.Nonce) == `"`+p.Key+`"` }); i >= 0 {
		return ours[i].ID
	}
	if i := slices.IndexFunc(ours, func(m message) bool { return a.couldBe(m, p) }); i >= 0 && len(ours)-i > p.Index {
		return ours[i].ID
	}
	return ""
}

func (a *adapter) couldBe(m message, p channels.Part) bool {
	key, known := a.sent.Get(m.ID)
	another := (known && key != p.Key) || strings.HasPrefix(string(m.Nonce), `"`)
	return !another && m.shows(p)
}

// shows reports whether a message is a part, or the link or list that stands in for what Discord refused of it.
func (m *message) shows(p channels.Part) bool {
	if len(p.Attachments) > 0 {
		file := p.Attachments[0] // each is a part of its own
		linked := file.URL != "" && strings.Contains(m.Content, file.URL)
		return linked || (len(m.Attachments) == 1 && m.Attachments[0].is(file))
	}
	shown, text := strings.TrimSpace(m.Content), strings.TrimSpace(rendered(p.Text))
	if len(p.Choices) == 0 {
		return shown == text
	}
	if len(gjson.ParseBytes(m.Components).Array()) == 0 {
		return shown == strings.TrimSpace(rendered(channels.Append(p.Text, content.ChoiceList(p.Choices))))
	}
	lacksButton := func(c channels.Choice) bool { return !bytes.Contains(m.Components, []byte(c.Token)) }
	return shown == text && !slices.ContainsFunc(p.Choices, lacksButton)
}

func (a attachment) is(file channels.Attachment) bool {
	// Discord may strip a photo of its metadata.
	sameSize := a.Size == file.Size || file.ContentType == "image/jpeg"
	return sameSize && (a.Description == file.Name || a.Filename == file.Name)
}

// historySince returns the messages of the room that the route leads to, newest first.
func (a *adapter) historySince(ctx context.Context, r route, since time.Time) ([]message, error) {
	if r.Starter != "" {
		history, err := a.historySince(ctx, route{Room: r.Starter}, since)
		if !hasCode(err, discordgo.ErrCodeUnknownChannel) {
			return history, err
		}
	}
	var history []message
	var before snowflake
	for range maxFindPages {
		page, err := a.rest.messages(ctx, r.Room, before, "")
		if err != nil {
			return nil, err
		}
		history = append(history, page...)
		if len(history) == 0 {
			// Not even the party's message shows.
			return nil, channels.Fail(channels.Permanent,
				"Discord did not confirm the message, and the bot needs Read Message History to look for it")
		}
		before = history[len(history)-1].ID
		if len(page) < pageSize || before.time().Before(since) {
			return slices.DeleteFunc(history, func(m message) bool { return m.ID.time().Before(since) }), nil
		}
	}
	return nil, channels.Fail(channels.Permanent,
		"Discord did not confirm the message, and too much was written since to look for it")
}
