package ledger

import (
	"context"
	"slices"

	"chatgateway/channels"
)

// Written is an agent's or an operator's content on its way into a transaction.
type Written struct {
	channels.Content
	// files stand for its Attachments.
	files []Upload
}

// Text returns content that has nothing else.
func Text(text string) Written { return Written{Content: channels.Content{Text: text}} }

// Carried returns content that came by another channel than its conversation's, which alone can fetch its files.
func Carried(text string, files []Upload, carrier string) Written {
	w := Text(text)
	for _, file := range files {
		file.carrier = carrier
		w.files = append(w.files, file)
	}
	return w
}

// StageContent is [Ledger.Stage] for the files of c.
func (l *Ledger) StageContent(ctx context.Context, c channels.Content) (w Written, unstage func(), err error) {
	files, unstage, err := l.Stage(ctx, c.Attachments)
	return Written{c, files}, unstage, err
}

// entryOf returns the entry for written content, with its files stored.
func (c *Conversation) entryOf(kind string, author channels.Author, w Written) (*Entry, error) {
	files, err := c.tx.storeFiles(c.ID, w.files)
	facts := Facts{Attachments: files, Choices: w.Choices, Sources: w.Sources}
	return &Entry{Kind: kind, Author: author, Text: w.Text, Facts: facts}, err
}

// carries reports whether the entry was made of this content, as far as that shows without reading its files.
func (e *Entry) carries(c channels.Content) bool {
	sameFile := func(stored File, given channels.Attachment) bool {
		return stored.Name == given.Name && stored.Size == int64(len(given.Data))
	}
	return e.Text == c.Text && slices.EqualFunc(e.Facts.Attachments, c.Attachments, sameFile) &&
		slices.Equal(e.Facts.Choices, c.Choices) && slices.Equal(e.Facts.Sources, c.Sources)
}
