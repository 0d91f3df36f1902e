package whatsapp

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"chatgateway/channels"
)

// person is someone on WhatsApp, by at least one of their ids. It is also the route to them.
type person struct {
	// Phone is digits alone. Someone with a username may hide it.
	Phone string `json:"phone,omitempty"`
	// User is the business-scoped user id, which changes with their number.
	User string `json:"user,omitempty"`
	// Message is theirs that is being answered.
	Message string `json:"message,omitempty"`
}

func (p person) id() string { return cmp.Or(p.User, p.Phone) }

func (p person) ids() []string {
	return slices.DeleteFunc([]string{p.User, p.Phone}, func(id string) bool { return id == "" })
}

func (p person) party(name string) channels.Party {
	return channels.Party{ID: p.id(), Name: name, Kind: "user", Verified: true}
}

func (p person) route() []byte {
	encoded, _ := json.Marshal(p) // strings always marshal
	return encoded
}

// thread describes their conversation. It leaves the metadata alone if their number is hidden this time.
func (p person) thread() channels.Thread {
	t := channels.Thread{Key: p.id()}
	if p.Phone != "" {
		t.Metadata, _ = json.Marshal(map[string]string{"phone": "+" + p.Phone})
	}
	return t
}

func personOf(route []byte) (p person, err error) {
	if json.Unmarshal(route, &p) != nil || p.id() == "" {
		return p, channels.Fail(channels.Permanent, "the conversation names nobody on WhatsApp")
	}
	return p, nil
}

var (
	phoneNumber = regexp.MustCompile(`^\+?([1-9]\d{6,14})$`)
	userID      = regexp.MustCompile(`^[A-Z]{2}\.[\w.]{1,140}$`)
	// spacing is what people write between the digits of a number.
	spacing = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", ".", "")
)

// Addressing needs the template, since nothing else may go to someone who has not written.
func (a *adapter) Addressing() string {
	if !a.invites() {
		return ""
	}
	return "a phone number with its country code, such as +15550100123, or a WhatsApp user id"
}

func (a *adapter) Initiate(_ context.Context, f channels.First) (channels.Recipient, error) {
	var to person
	if userID.MatchString(f.To) {
		to.User = f.To
	} else if number := phoneNumber.FindStringSubmatch(spacing.Replace(f.To)); number != nil {
		to.Phone = number[1]
	} else {
		return channels.Recipient{}, channels.Refuse(channels.Malformed, "to must be %s", a.Addressing())
	}
	thread := to.thread()
	thread.Title = f.Title
	return channels.Recipient{Thread: thread, Party: to.party(""), Route: to.route(), Refs: to.ids()}, nil
}
