package ledger

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
)

// listLookBack bounds the replies among which a bare number finds its list.
const listLookBack = 10

// Chosen is a choice that a party was offered.
type Chosen struct {
	channels.Press
	Label string
	// Rates says that it is a score.
	Rates bool
	// Route and Place are those of the message that the offer answered.
	Route []byte
	Place string
}

// Token returns what a button carries for the choice at index.
func (d *Delivery) Token(index int) string { return fmt.Sprintf("%s.%s.%d", d.ID, d.Key, index) }

// Pressed returns the choice behind a [Delivery.Token] that went out on a channel, and its
// conversation, locked. For any other token it returns nil.
func (tx *Tx) Pressed(channel, token string) (*Conversation, *Chosen, error) {
	d, index, err := tx.offerer(ChannelTarget(channel), token)
	if d == nil {
		return nil, nil, err
	}
	chosen, err := d.chosen(func([]channels.Choice) int { return index })
	return d.Conversation, chosen, err
}

// offerer locks the delivery that sent a token to a target, and returns the token's index, or else nil.
func (tx *Tx) offerer(target, token string) (d *Delivery, index int, err error) {
	id, rest, _ := strings.Cut(token, ".")
	_, digits, _ := strings.Cut(rest, ".")
	index, _ = strconv.Atoi(digits)
	d, err = tx.LockDelivery(stored.ParseID[stored.DeliveryID](id))
	if errors.Is(err, stored.ErrNotFound) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	if d.Target != target || subtle.ConstantTimeCompare([]byte(token), []byte(d.Token(index))) != 1 {
		return nil, 0, nil
	}
	return d, index, nil
}

// Offers are the choices that a conversation's party has been shown.
type Offers struct{ *Conversation }

// Offers returns the conversation's [Offers].
func (c *Conversation) Offers() Offers { return Offers{c} }

// Named returns the choice that a press names, or nil.
func (c Offers) Named(press channels.Press) (*Chosen, error) {
	replies, err := c.deliveries(`d.seq = $2 AND d.kind IN ('reply', 'notice')`, press.Seq)
	if err != nil || len(replies) == 0 || !replies[0].mayHaveArrived() {
		return nil, err
	}
	return replies[0].chosen(func(choices []channels.Choice) int {
		return slices.IndexFunc(choices, func(choice channels.Choice) bool { return choice.ID == press.ID })
	})
}

// Numbered returns the choice with this number, from 1, if the last answer on a channel ended in a list, or nil.
func (c Offers) Numbered(channel, partyID string, number int) (*Chosen, error) {
	latest, err := c.deliveries(`d.seq > 0 AND d.kind IN ('reply', 'copy', 'notice') AND d.target = $2
		ORDER BY d.seq DESC LIMIT $3`, ChannelTarget(channel), listLookBack)
	if err != nil {
		return nil, err
	}
	latest = slices.DeleteFunc(latest, func(d *Delivery) bool {
		return !d.mayHaveArrived() || (d.Kind == KindNotice && !d.Listed)
	})
	// The only notice with a list asks for a rating.
	if len(latest) == 0 || (latest[0].Kind == KindNotice && !c.Ratings().takesNumber(partyID)) {
		return nil, nil
	}
	var overtaken bool // by a person on the platform itself, which leaves no delivery
	err = c.tx.sql.QueryRow(`SELECT EXISTS (SELECT 1 FROM entries e
		WHERE e.conversation_id = $1 AND e.seq > $2 AND e.kind = 'message' AND e.role = 'operator' AND `+NotWithheld+`)`,
		c.ID, latest[0].Seq).Scan(&overtaken)
	if err != nil || overtaken {
		return nil, err
	}
	for _, d := range latest {
		if d != latest[0] && (d.Turn == 0 || d.Turn != latest[0].Turn) {
			break
		}
		if d.Listed {
			return d.chosen(func(choices []channels.Choice) int { return indexOfNumber(choices, number) })
		}
	}
	return nil, nil
}

// indexOfNumber counts only the choices that can be pressed, as their list does.
func indexOfNumber(choices []channels.Choice, number int) int {
	return slices.IndexFunc(choices, func(choice channels.Choice) bool {
		if choice.URL == "" {
			number--
		}
		return number == 0 && choice.URL == ""
	})
}

func (d *Delivery) mayHaveArrived() bool {
	return d.PartsSent > 0 || d.InDoubt || slices.Contains([]DeliveryState{Sending, Sent, Recorded, Uncertain}, d.State)
}

// chosen returns the reply's choice at the index that pick gives, or nil if none there can be pressed.
func (d *Delivery) chosen(pick func([]channels.Choice) int) (*Chosen, error) {
	c := d.Conversation
	offer, err := c.entry(d.Seq)
	if err != nil {
		return nil, err
	}
	choices := offer.Facts.Choices
	i := pick(choices)
	if i < 0 || i >= len(choices) || choices[i].URL != "" {
		return nil, nil
	}
	chosen := &Chosen{Press: channels.Press{ID: choices[i].ID, Seq: d.Seq}, Label: choices[i].Label}
	chosen.Rates = offer.Facts.Action == actionRate
	err = c.tx.sql.QueryRow(`SELECT route, place FROM entries WHERE conversation_id = $1 AND seq = $2`,
		c.ID, max(d.RouteSeq, c.work.MovedSeq)).Scan(&chosen.Route, &chosen.Place)
	return chosen, stored.Optional(err)
}
