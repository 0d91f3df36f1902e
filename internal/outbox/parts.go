package outbox

import (
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/content"
)

// piece is one part of a reply, before its files are read.
type piece struct {
	channels.Content
	// plain says the same in text alone, if the piece has more. listed says that the text numbers choices.
	plain  string
	listed bool
}

// plan divides a reply into the parts that a channel takes. Its attachments have their URL and no data.
func plan(c channels.Content, t channels.Traits) []piece {
	if t.Forms.Fields {
		return []piece{{Content: c}}
	}
	var uploaded, linked []channels.Attachment
	for _, file := range c.Attachments {
		if file.Size <= t.Forms.MaxFile {
			uploaded = append(uploaded, file)
		} else {
			linked = append(linked, file)
		}
	}
	list := content.ChoiceList(c.Choices)
	// The list stands in for buttons that are refused, so it must fit beside the text.
	reserved := weight(list, t) + len(paragraphBreak)
	buttons := list != "" && t.Forms.Buttons && (t.MaxText == 0 || reserved <= t.MaxText/2)
	text, limit := channels.Append(c.Text, content.FileList(linked), content.SourceList(c.Sources)), t.MaxText
	if !buttons {
		text = channels.Append(text, list)
	} else if limit > 0 {
		limit -= reserved
	}
	var pieces []piece
	if text != "" || len(uploaded) == 0 || t.Forms.FilesWithText {
		for _, part := range channels.Split(text, limit, t.Weigh) {
			pieces = append(pieces, piece{Content: channels.Content{Text: part}})
		}
		last := &pieces[len(pieces)-1]
		last.listed = list != "" && !buttons
		if buttons {
			last.Choices = c.Choices
		}
		if t.Forms.FilesWithText {
			last.Attachments, uploaded = uploaded, nil
		} else if len(uploaded) > 0 && !buttons && weight(last.Text, t) <= t.Forms.MaxCaption {
			last.Attachments, uploaded = uploaded[:1], uploaded[1:]
		}
	}
	for file := range slices.Chunk(uploaded, 1) {
		pieces = append(pieces, piece{Content: channels.Content{Attachments: file}})
	}
	for i, p := range pieces {
		if len(p.Attachments)+len(p.Choices) > 0 {
			pieces[i].plain = channels.Append(p.Text, content.FileList(p.Attachments), content.ChoiceList(p.Choices))
		}
	}
	return pieces
}

// paragraphBreak is the most that [channels.Append] adds between two texts that have no open code block.
const paragraphBreak = "\n\n"

func weight(text string, t channels.Traits) (total int) {
	for _, r := range text {
		if t.Weigh == nil {
			total++
		} else {
			total += t.Weigh(r)
		}
	}
	return total
}
