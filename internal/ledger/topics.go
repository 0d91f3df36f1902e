package ledger

import (
	"encoding/hex"

	"chatgateway/internal/ledger/stored"
)

// Topics for [sqlstore.DB.Watch].
const (
	// TopicDeadlines: a turn's lease or life may end sooner than was known.
	TopicDeadlines = "deadlines"
	// TopicTimers: a conversation's timer was set.
	TopicTimers = "timers"
	// TopicBlobs: a blob was dropped.
	TopicBlobs = "blobs"
)

// TopicConversation is woken when anything in the conversation changes: its transcript, a turn or a delivery.
func TopicConversation(id stored.ConversationID) string { return "conversation/" + id.String() }

// TopicChannel is woken with the [TopicConversation] of each of the channel's conversations.
func TopicChannel(channel string) string { return "channel/" + channel }

// TopicTurns is woken when a turn of the channel is queued.
func TopicTurns(channel string) string { return "turns/" + channel }

// TopicStarted is woken when a turn of the channel starts.
func TopicStarted(channel string) string { return "started/" + channel }

// TopicCancelled is woken when a running turn is cancelled.
func TopicCancelled(id stored.TurnID) string { return "cancelled/" + id.String() }

// TopicOutbox is woken when a delivery to the target becomes due.
func TopicOutbox(target string) string { return "outbox/" + target }

// TopicOpened is woken when the conversation with this key begins, which has no topic of its own until then.
func TopicOpened(channel, key string) string {
	return "opened/" + hex.EncodeToString(stored.Key(channel, key))
}
