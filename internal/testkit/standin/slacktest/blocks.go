package slacktest

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"chatgateway/internal/testkit/standin"
)

// The documented limits of Block Kit.
const (
	maxBlocks, maxElements            = 50, 25
	maxSection, maxLabel              = 3000, 75
	maxActionID, maxValue, maxAddress = 255, 2000, 3000
)

// barePing is what Slack makes a ping of in mrkdwn that is not verbatim.
var barePing = regexp.MustCompile(`\B@\w`)

// RefuseButtons has every further message with buttons refused.
func (s *Server) RefuseButtons() { s.refusesButtons.Store(true) }

func within(text string, most int) bool { return text != "" && utf8.RuneCountInString(text) <= most }

func (s *Server) takesBlocks(blocks slack.Blocks) bool {
	return len(blocks.BlockSet) <= maxBlocks && !slices.ContainsFunc(blocks.BlockSet, func(block slack.Block) bool {
		switch b := block.(type) {
		case *slack.SectionBlock:
			return !s.takesSection(b.Text)
		case *slack.ActionBlock:
			return s.refusesButtons.Load() || b.Elements == nil || !takesButtons(b.Elements.ElementSet)
		}
		return true
	})
}

func (s *Server) takesSection(text *slack.TextBlockObject) bool {
	if text == nil || !within(text.Text, maxSection) {
		return false
	}
	s.checkText(text.Text)
	if text.Type == slack.MarkdownType && !text.Verbatim && barePing.MatchString(text.Text) {
		s.t.Errorf("Slack would find a ping in %.200s", text.Text)
	}
	return text.Type == slack.MarkdownType || text.Type == slack.PlainTextType && !text.Verbatim
}

func takesButtons(elements []slack.BlockElement) bool {
	ids := map[string]bool{}
	for _, element := range elements {
		b, isButton := element.(*slack.ButtonBlockElement)
		if !isButton || b.Text == nil || b.Text.Type != slack.PlainTextType || !within(b.Text.Text, maxLabel) {
			return false
		}
		if ids[b.ActionID] || len(b.ActionID) > maxActionID || len(b.Value) > maxValue || len(b.URL) > maxAddress {
			return false
		}
		ids[b.ActionID] = true
	}
	return len(elements) > 0 && len(elements) <= maxElements
}

func (m Message) buttons() (buttons []*slack.ButtonBlockElement) {
	for _, block := range m.Blocks.BlockSet {
		if actions, isActions := block.(*slack.ActionBlock); isActions {
			for _, element := range actions.Elements.ElementSet {
				buttons = append(buttons, element.(*slack.ButtonBlockElement))
			}
		}
	}
	return buttons
}

// Shown has the sections of a message with blocks, whose text only notifications show.
// Shown returns a message of the app's as people see it.
func (m Message) Shown() standin.Shown {
	shown := standin.Shown{Files: m.uploaded}
	if len(m.Blocks.BlockSet) == 0 {
		shown.Text = m.Text
	}
	for i, block := range m.Blocks.BlockSet {
		section, isSection := block.(*slack.SectionBlock)
		if isSection && i > 0 {
			shown.Text += "\n"
		}
		if isSection {
			shown.Text += section.Text.Text
		}
	}
	for _, b := range m.buttons() {
		shown.Buttons = append(shown.Buttons, standin.Button{Label: b.Text.Text, URL: b.URL})
	}
	return shown
}

// Press returns the form that Slack posts when a user presses the latest button with this label, also a link's.
func (s *Server) Press(user, label string) []byte {
	s.t.Helper()
	for _, m := range slices.Backward(s.Posted()) {
		for _, b := range m.buttons() {
			if b.Text.Text == label {
				return s.encodePress(user, m, b)
			}
		}
	}
	s.t.Fatalf("there is no button %q", label)
	return nil
}

func (s *Server) encodePress(user string, m Message, b *slack.ButtonBlockElement) []byte {
	action := slack.BlockAction{
		Type: "button", BlockID: "b1", ActionID: b.ActionID, Text: *b.Text, Value: b.Value, ActionTs: s.now(),
	}
	press := slack.InteractionCallback{
		Type: slack.InteractionTypeBlockActions, Team: slack.Team{ID: Team}, User: slack.User{ID: user, TeamID: Team},
		Container: slack.Container{Type: "message", ChannelID: m.Channel, MessageTs: m.TS, ThreadTs: m.Thread},
		Message:   s.listed(m), ActionCallback: slack.ActionCallbacks{BlockActions: []*slack.BlockAction{&action}},
	}
	press.Channel.ID = m.Channel
	encoded, err := json.Marshal(&press)
	if err != nil {
		s.t.Errorf("the library cannot write the press: %v", err)
	}
	return []byte(url.Values{"payload": {string(encoded)}}.Encode())
}
