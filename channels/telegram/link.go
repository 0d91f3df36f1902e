package telegram

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"
)

// linkTo returns the address of a message's topic, or else of the message. Only supergroups have such addresses.
func linkTo(m gjson.Result) string {
	// A supergroup's id in the Bot API lies that far below its own, negated.
	const supergroups = -1_000_000_000_000
	room := roomOf(m)
	if m.Get("chat.type").Str != "supergroup" || m.Get("chat.is_direct_messages").Bool() || room.Chat >= supergroups {
		return ""
	}
	chat := cmp.Or(m.Get("chat.username").Str, fmt.Sprintf("c/%d", supergroups-room.Chat))
	return fmt.Sprintf("https://t.me/%s/%d", chat, cmp.Or(room.Topic, m.Get("message_id").Int()))
}
