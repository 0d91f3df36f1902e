package views

import (
	"context"
	"hash/crc32"
	"strconv"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/previews"
	"chatgateway/sqlstore"
)

// Writing is the agent's answer so far. Its text is empty if there is none.
type Writing struct {
	Text string `json:"text"`
	HTML string `json:"html"`
	// Running says that the conversation has a turn, so that words may come.
	Running bool `json:"running"`
	// Tag changes with the rest.
	Tag string `json:"tag"`
}

// Writing returns a conversation's preview once its tag is other than known, or waiting has ended.
func (r *Reader) Writing(ctx, waiting context.Context, o *auth.Operator, id, known string) (Writing, error) {
	conversation := stored.ParseID[stored.ConversationID](id)
	watcher := r.Ledger.DB.Watch(previews.Topic(conversation), ledger.TopicConversation(conversation))
	defer watcher.Close()
	for {
		w, err := inConversation(ctx, r, o, id, func(tx *sqlstore.Tx, c *ledger.Conversation) (Writing, error) {
			text, _, err := r.Previews.Read(tx, c)
			return Writing{Text: text, Running: c.LiveTurn() != 0}, err
		})
		sum := crc32.ChecksumIEEE(strconv.AppendBool([]byte(w.Text), w.Running))
		w.Tag = strconv.FormatUint(uint64(sum), 36)
		if err != nil || w.Tag != known || !watcher.Wait(waiting, sqlstore.Forever) {
			w.HTML = r.Markdown.HTML(w.Text)
			return w, err
		}
	}
}
