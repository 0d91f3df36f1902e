package contacts

import (
	"encoding/json"
	"maps"
	"strings"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

const (
	maxName           = 200
	maxAttributes     = 50
	maxAttributeName  = 64
	maxAttributeBytes = 4000
)

// Edit changes what the team has written on a contact. An attribute that is null is removed.
type Edit struct {
	// Name, if empty, lets a party's own stand again.
	Name       *string    `json:"name"`
	Attributes Attributes `json:"attributes"`
}

func (e Edit) check() error {
	if e.Name != nil && utf8.RuneCountInString(*e.Name) > maxName {
		return channels.Refuse(channels.Malformed, "name may have %d characters; shorten it", maxName)
	}
	for name, value := range e.Attributes {
		if strings.TrimSpace(name) == "" || name != payload.Clip(name, maxAttributeName) {
			return channels.Refuse(channels.Malformed, "an attribute's name has 1 to %d characters", maxAttributeName)
		}
		if len(value) > maxAttributeBytes {
			return channels.Refuse(channels.Malformed, "the attribute %q may have %d bytes; keep a link to the rest",
				name, maxAttributeBytes)
		}
	}
	return nil
}

// apply returns a card after the edit. Only the contact's own takes new values, and every one loses what is removed.
func (e Edit) apply(k card, own bool) card {
	k.attributes = maps.Clone(k.attributes)
	for name, value := range e.Attributes {
		if string(value) == "null" {
			delete(k.attributes, name)
		} else if own {
			k.attributes[name] = value
		}
	}
	if e.Name != nil {
		if name := payload.OneLine(payload.Clean(*e.Name)); own || name == "" {
			k.name = name
		}
	}
	return k
}

// Edit changes a contact that came from [Lock].
func (c Contact) Edit(tx *sqlstore.Tx, e Edit) error {
	if err := e.check(); err != nil {
		return err
	}
	var after Contact
	for i, k := range c.cards {
		after.cards = append(after.cards, e.apply(k, i == 0))
	}
	if len(after.Attributes()) > maxAttributes {
		return channels.Refuse(channels.Malformed, "a contact may have %d attributes; set one to null first", maxAttributes)
	}
	for _, k := range after.cards {
		encoded, err := json.Marshal(k.attributes)
		if err != nil {
			return err
		}
		err = tx.Queue(`UPDATE contacts SET name = $2, attributes = $3 WHERE id = $1`, k.id, k.name, string(encoded))
		if err != nil {
			return err
		}
	}
	return reindex(tx, c.ID)
}
