package telegram

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestOnlyASupergroupsConversationHasALink(t *testing.T) {
	const group = `"chat": {"id": -1001234567890, "type": "supergroup"`
	for fields, want := range map[string]string{
		group + `}`:                         "https://t.me/c/1234567890/9",
		group + `}, "message_thread_id": 4`: "https://t.me/c/1234567890/9",
		group + `, "username": "acme"}`:     "https://t.me/acme/9",
		group + `}, "message_thread_id": 4, "is_topic_message": true`: "https://t.me/c/1234567890/4",
		group + `, "is_direct_messages": true}`:                       "",
		`"chat": {"id": -5, "type": "group"}`:                         "",
		`"chat": {"id": 3, "type": "private", "username": "ann"}`:     "",
	} {
		m := gjson.Parse(`{"message_id": 9, "from": {"id": 3}, "text": "Hi", ` + fields + `}`)
		if got := helperBot().messageEvent(t.Context(), "1", m).Thread.URL; got != want {
			t.Errorf("%s links to %q, want %q", fields, got, want)
		}
	}
}
