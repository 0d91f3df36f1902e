package whatsapptest

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

// Person is someone who writes, by the ids that WhatsApp gives of them.
type Person struct{ Phone, User string }

// Ada shows both of her ids.
func Ada() Person { return Person{"16505551234", "US.13491208655302741918"} }

// Sends returns a message that was written at a time. content is the JSON of its type's own field.
func (p Person) Sends(at time.Time, kind, content string) string {
	ids, _ := json.Marshal(struct {
		Phone string `json:"from,omitempty"`
		User  string `json:"from_user_id,omitempty"`
		ID    string `json:"id"`
	}{p.Phone, p.User, "wamid." + rand.Text()})
	return fmt.Sprintf(`%s, "timestamp": "%d", "type": %q, %q: %s}`, ids[:len(ids)-1], at.Unix(), kind, kind, content)
}

// Says is Sends for a text, now.
func (p Person) Says(text string) string {
	body, _ := json.Marshal(text)
	return p.Sends(time.Now(), "text", `{"body": `+string(body)+`}`)
}

// Press returns a person's choice of the latest button or row with a title.
func (s *Server) Press(by Person, title string) string {
	for _, m := range slices.Backward(s.Posted()) {
		for _, option := range options(m.Request) {
			if kind := m.Request.Get("interactive.type").Str + "_reply"; option.Get("title").Str == title {
				return by.Sends(time.Now(), "interactive", fmt.Sprintf(`{"type": %q, %[1]q: %s}`, kind, option.Raw))
			}
		}
	}
	s.t.Fatalf("nothing offers %q", title)
	return ""
}

// Echo returns a text that staff have sent from the Business app.
func Echo(to Person, text string) string {
	return fmt.Sprintf(`{"from": %q, "to": %q, "to_user_id": %q, "id": "wamid.%s", "timestamp": "%d", "type": "text",
		"text": {"body": %q}}`, Number, to.Phone, to.User, rand.Text(), time.Now().Unix(), text)
}

// Status returns one of the message's statuses. A failed one has the code of an undeliverable message.
func (m Message) Status(status string) string {
	var failure string
	if status == "failed" {
		failure = `, "errors": [{"code": 131026, "title": "Message undeliverable", "message": "Message undeliverable",
			"error_data": {"details": "Message Undeliverable."}}]`
	}
	return fmt.Sprintf(`{"id": %q, "status": %q, "timestamp": "%d", "recipient_id": %q, "biz_opaque_callback_data": %q%s}`,
		m.ID, status, time.Now().Unix(), m.Request.Get("to").Str, m.Request.Get("biz_opaque_callback_data").Str, failure)
}

// Webhook wraps items of one list: messages, statuses or message_echoes. It escapes all but ASCII, as Meta does.
func Webhook(list string, items ...string) []byte {
	field := "messages"
	if list == "message_echoes" {
		field = "smb_message_echoes"
	}
	body := fmt.Sprintf(`{"object": "whatsapp_business_account", "entry": [{"id": "1", "changes": [{"field": %q,
		"value": {"messaging_product": "whatsapp", "metadata": {"display_phone_number": %q, "phone_number_id": %q},
		"contacts": [{"profile": {"name": "Ada"}, "user_id": %q}], %q: [%s]}}]}]}`,
		field, Number, NumberID, Ada().User, list, strings.Join(items, ","))
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(body)) {
		if unit < 0x80 {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// Sign returns the headers of a webhook.
func Sign(body []byte) http.Header {
	mac := hmac.New(sha256.New, []byte(Secret))
	mac.Write(body)
	signature := fmt.Sprintf("sha256=%x", mac.Sum(nil))
	return http.Header{"Content-Type": {"application/json"}, "X-Hub-Signature-256": {signature}}
}
