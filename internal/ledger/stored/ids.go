package stored

import (
	"strconv"
	"strings"
)

// Ids are integers inside, where random keys would scatter every index, and
// prefixed strings outside. None is ever reused.
type (
	// ConversationID identifies a conversation.
	ConversationID int64
	// TurnID identifies a turn.
	TurnID int64
	// DeliveryID identifies a delivery.
	DeliveryID int64
	// BanID identifies a ban.
	BanID int64
	// QuarantineID identifies a refused event.
	QuarantineID int64
	// AlertID identifies an alert.
	AlertID int64
	// FileID identifies a stored attachment.
	FileID int64
	// ContactID identifies a contact.
	ContactID int64
)

func (id ConversationID) String() string { return formatID("conv_", int64(id)) }
func (id TurnID) String() string         { return formatID("turn_", int64(id)) }
func (id DeliveryID) String() string     { return formatID("dlv_", int64(id)) }
func (id BanID) String() string          { return formatID("ban_", int64(id)) }
func (id QuarantineID) String() string   { return formatID("qua_", int64(id)) }
func (id AlertID) String() string        { return formatID("alert_", int64(id)) }
func (id ContactID) String() string      { return formatID("contact_", int64(id)) }
func (id FileID) String() string         { return formatID("file_", int64(id)) }

// formatID writes no id as the empty string.
func formatID(prefix string, id int64) string {
	if id == 0 {
		return ""
	}
	return prefix + strconv.FormatInt(id, 10)
}

// ID is any of the id types.
type ID interface {
	~int64
	String() string
}

// ParseID reads an id's outside form. Anything else gives 0, which no row has.
func ParseID[T ID](text string) T {
	_, digits, _ := strings.Cut(text, "_")
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil && n > 0 && T(n).String() == text {
		return T(n)
	}
	return 0
}
