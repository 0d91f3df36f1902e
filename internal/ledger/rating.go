package ledger

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
)

const (
	actionRate    = "rate"
	usualQuestion = "How was our help?"
	bestScore     = 5
	// MaxComment is how many characters a rating's comment may have.
	MaxComment = 2000
)

// ErrNotAsked says that a rating answers no question.
var ErrNotAsked = errors.New("no rating is asked for; one is taken in the week after a close, under ask_rating")

// Ratings are what a party thinks of the help that they got.
type Ratings struct{ *Conversation }

// Ratings returns the conversation's [Ratings].
func (c *Conversation) Ratings() Ratings { return Ratings{c} }

// Asked reports whether the party may rate the last close.
func (c Ratings) Asked(now stored.Time) bool { return c.Handoff.Closed && c.work.Question.Stands(now) }

// Score returns the answer to the last question, or 0.
func (c Ratings) Score() int { return c.work.Question.Score }

// ask follows a close. A widget shows the question by itself, and other channels get it as choices.
func (c Ratings) ask(closeSeq int64) error {
	if !c.Policy.AskRating || c.Policy.Outlet == channels.Recorded {
		return nil
	}
	banned, err := Banned(c.tx.sql, c.Channel, c.Key, c.PartyID)
	if err != nil || banned || !c.work.AskRating(closeSeq, c.tx.Now()) || c.Policy.Outlet == channels.Pulled {
		return err
	}
	facts := Facts{Action: actionRate, Of: closeSeq}
	for score := 1; score <= bestScore; score++ {
		facts.Choices = append(facts.Choices, channels.Choice{ID: strconv.Itoa(score), Label: strings.Repeat("★", score)})
	}
	return c.sendNotice(cmp.Or(c.Policy.Notices.Rating, usualQuestion), facts)
}

// Rate takes the party's score for the last close, and reopens nothing. A later one replaces it.
func (c Ratings) Rate(by channels.Author, score int, comment string) error {
	if !c.Asked(c.tx.Now()) {
		return ErrNotAsked
	}
	if score < 1 || score > bestScore {
		return channels.Refuse(channels.Malformed, "score must be a whole number from 1 to %d", bestScore)
	}
	e := &Entry{Author: by, Text: strings.TrimSpace(payload.Clean(comment))}
	if c.Score() == score {
		last, err := c.entry(c.HeadSeq)
		if err != nil || e.Text == "" || (last.Facts.Score == score && last.Text == e.Text) {
			return err
		}
	}
	return c.keep(e, score)
}

// RateByChoice takes a press on the question, and says why not if that no longer stands.
func (c Ratings) RateByChoice(ev Arrival) (whyNot string, err error) {
	question, err := c.entry(ev.Choice.Seq)
	switch q := c.work.Question; {
	case err != nil:
		return "", err
	case ev.Party.ID != c.PartyID:
		return "only the party who opened the conversation can rate it", nil
	case question.Facts.Of != q.CloseSeq || !q.Stands(c.tx.Now()):
		return "this rating is no longer asked for", nil
	}
	score, _ := strconv.Atoi(ev.Choice.ID) // the gateway wrote it
	return "", c.keep(&Entry{Author: PartyAuthor(ev.Party), receipt: ev.Receipt}, score)
}

// takesNumber reports whether a bare number from a party can only be meant as a rating.
func (c Ratings) takesNumber(partyID string) bool {
	return partyID == c.PartyID && c.Asked(c.tx.Now()) && c.Score() == 0
}

func (c Ratings) keep(e *Entry, score int) error {
	q := &c.work.Question
	if q.Score == 0 {
		c.measure(SampleRating, strconv.Itoa(score), 0)
	}
	q.Score, q.Changes = score, q.Changes+1
	e.Kind, e.Facts = EntryRecord, Facts{Action: actionRate, Score: score}
	err := c.tx.sql.Queue(`INSERT INTO ratings (conversation_id, close_seq, channel, at, score, operator)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (conversation_id, close_seq) DO UPDATE SET score = excluded.score`,
		c.ID, q.CloseSeq, c.Channel, c.tx.Now(), score, q.Operator)
	if err := firstError(err, func() error { return c.append(e) }); err != nil {
		return err
	}
	return c.subscribers().publish(lifecycleEvent{Type: ConversationRated, Seq: e.Seq, Score: score, Operator: q.Operator})
}
