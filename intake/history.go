package intake

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/markup"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/lib/quoted"
	"chatgateway/sqlstore"
)

// A quote is compared with the latest messages among a conversation's last entries, up to so many bytes of each side.
const (
	comparedEntries  = 200
	comparedMessages = 30
	comparedBytes    = 256 << 10
)

// fileAddress is the end of a line of [content.FileList]. It is signed as it is sent, so the record lacks it.
var fileAddress = payload.LazyPattern(`(📎[^📎]{1,500}?)\s*[(<]https?://\S+/files/[^\s)>]+\s?[)>]`)

// said is a message on record.
type said struct {
	role    channels.Role
	text    string
	context []channels.Excerpt
	// lists is what a mail has below a reply's text.
	lists string
}

func listsOf(facts ledger.Facts) string {
	files := make([]channels.Attachment, len(facts.Attachments))
	for i, file := range facts.Attachments {
		files[i].Name = file.Name
	}
	return channels.Append(content.SourceList(facts.Sources), content.ChoiceList(facts.Choices), content.FileList(files))
}

// sortHistory moves into an event's text what its sender typed into the messages that it quotes, and into
// its context the messages that are not on record. It returns a copy, since the transaction may run again.
func (s *session) sortHistory(r *request, c *ledger.Conversation) (*request, error) {
	if len(r.event.History) == 0 {
		return r, nil
	}
	latest, err := s.latestSaid(c)
	if err != nil {
		return nil, err
	}
	sorted := *r
	sorted.event = withHistory(r.event, quoted.NewRecord(originals(latest)), s.policy.Limits.CharsPerMessage)
	return &sorted, nil
}

func (s *session) latestSaid(c *ledger.Conversation) ([]said, error) {
	return sqlstore.Query(s.sql, func(row sqlstore.Row) (m said, err error) {
		var encoded string
		err = row.Scan(&m.role, &m.text, &encoded)
		// Facts that cannot be decoded only leave less to compare with.
		if facts := (ledger.Facts{}); json.Unmarshal([]byte(encoded), &facts) == nil {
			m.context, m.lists = facts.Context, listsOf(facts)
		}
		return m, err
	}, `SELECT role, text, facts FROM entries WHERE conversation_id = $1 AND seq > $2 AND kind IN ('message', 'notice')
		ORDER BY seq DESC LIMIT $3`, c.ID, c.HeadSeq-comparedEntries, comparedMessages)
}

// originals returns each text as it may be quoted back, the latest first.
func originals(latest []said) (texts []string) {
	markdown, room := markup.New(), comparedBytes
	for _, m := range latest {
		for _, text := range m.forms(markdown) {
			if room -= len(text); room < 0 {
				return texts
			}
			texts = append(texts, text)
		}
	}
	return texts
}

// forms returns a message with its signature, each message that it quoted, and a reply as it was rendered.
func (m said) forms(markdown markup.Markdown) []string {
	forms := []string{m.text}
	for _, excerpt := range m.context {
		if excerpt.Kind == channels.Signature {
			forms[0] += "\n\n" + excerpt.Text
		} else {
			forms = append(forms, excerpt.Text)
		}
	}
	if m.role == channels.RoleParty {
		return forms
	}
	rendered := markdown.Text(channels.Append(m.text, m.lists))
	if !slices.Equal(quoted.Words(rendered), quoted.Words(m.text)) {
		forms = append(forms, rendered)
	}
	return forms
}

// withHistory sorts out ev.History. Answers that would take the text past limit go to the context with their quote.
func withHistory(ev channels.Event, record quoted.Record, limit int64) channels.Event {
	context := slices.Clone(ev.Context)
	room := comparedBytes
	for i, quote := range ev.History {
		if room -= len(quote.Text); room < 0 { // every other write waits for this work
			context = append(context, quote)
			continue
		}
		answers, known := record.Answers(fileAddress().ReplaceAllString(quote.Text, "$1"), i > 0)
		text := strings.TrimSpace(ev.Text + "\n\n" + answers)
		switch {
		case known && answers == "":
		case known && (limit == 0 || int64(utf8.RuneCountInString(text)) <= limit):
			ev.Text = text
		default:
			context = append(context, quote)
		}
	}
	ev.Context, ev.History = cleanContext(context), nil
	return ev
}
