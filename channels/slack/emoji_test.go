package slack

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestAnEmojiLeavesABridgeAsItsCharacter(t *testing.T) {
	raw := gjson.Parse(`{"type": "message", "user": "U1", "ts": "2.0", "thread_ts": "1.0",
		"text": "At 10:30:45 :+1::skin-tone-4: :+1: :ours: ` + "`:+1:`" + `",
		"blocks": [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [
			{"type": "emoji", "name": "+1", "unicode": "1f44d-1f3fd", "skin_tone": 4},
			{"type": "emoji", "name": "+1", "unicode": "1f44d"}, {"type": "emoji", "name": "ours"}]}]}]}`)
	a := &adapter{bridged: []string{"C1"}}
	got := a.describe(newMessage(raw, "C1", identity{user: "UBOT"})).Text
	if want := "At 10:30:45 👍🏽 👍 :ours: `:+1:`"; got != want {
		t.Errorf("it reads %q, want %q", got, want)
	}
}
