package discordtest

import (
	"encoding/json"
	"slices"

	"github.com/bwmarrin/discordgo"

	"chatgateway/internal/testkit/standin"
)

func (m *Message) buttons() (buttons []*discordgo.Button) {
	var rows []discordgo.ActionsRow
	_ = json.Unmarshal(m.Components, &rows) // most messages have none
	for _, row := range rows {
		for _, component := range row.Components {
			if b, isButton := component.(*discordgo.Button); isButton {
				buttons = append(buttons, b)
			}
		}
	}
	return buttons
}

// Tap has a user press the latest button with a label, without telling the gateway yet.
func (s *Server) Tap(room string, by User, label string) (in *Interaction) {
	s.t.Helper()
	s.change(func() {
		for _, m := range slices.Backward(s.rooms[room].messages) {
			for _, b := range m.buttons() {
				if b.Label == label && b.CustomID != "" {
					data := map[string]any{"custom_id": b.CustomID, "component_type": discordgo.ButtonComponent}
					in = s.interact(room, by, map[string]any{"type": 3, "data": data, "message": m})
					in.pressed = m
					return
				}
			}
		}
	})
	if in == nil {
		s.t.Fatalf("the room has no button %q to press", label)
	}
	return in
}

// Press is Tap, sent over the websocket. It waits until the press is acknowledged, which only counts within 3 s.
func (s *Server) Press(room string, by User, label string) *Interaction {
	s.t.Helper()
	in := s.Tap(room, by, label)
	s.Dispatch("INTERACTION_CREATE", in.Body)
	s.Await("the response to a press", func() bool { return s.Original(in).ID != "" })
	return in
}

// Shown returns what everyone in a room can see from the bot, oldest first.
func (s *Server) Shown(room string) (shown []standin.Shown) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rooms[room] == nil {
		return nil
	}
	for _, m := range s.rooms[room].messages {
		if m.Author.ID != BotID || m.Type == threadStarter || m.Flags&Loading != 0 {
			continue
		}
		post := standin.Shown{Text: m.Content}
		for _, a := range m.Attachments {
			post.Files = append(post.Files, standin.File{Name: a.Filename, Data: s.files[a.ID]})
		}
		for _, b := range m.buttons() {
			post.Buttons = append(post.Buttons, standin.Button{Label: b.Label, URL: b.URL})
		}
		shown = append(shown, post)
	}
	return shown
}

// AwaitShown waits until the bot has written n messages in a room.
func (s *Server) AwaitShown(room string, n int) []standin.Shown {
	s.t.Helper()
	s.AwaitBotTexts(room, n)
	return s.Shown(room)
}
