package email

import (
	"cmp"
	"context"
	"encoding/json"
	"net/mail"

	"chatgateway/channels"
)

func (a *adapter) Addressing() string {
	if a.smtp == nil {
		return ""
	}
	return "a mail address"
}

// Initiate starts a thread of its own for each message, as a mail program does.
func (a *adapter) Initiate(_ context.Context, f channels.First) (channels.Recipient, error) {
	to := identity{address: f.To}
	if named, err := mail.ParseAddress(f.To); err == nil {
		to = identity{name: named.Name, address: named.Address}
	}
	r, err := a.newThread(to.address)
	if err != nil {
		return channels.Recipient{}, channels.Refuse(channels.Malformed, "%v", err)
	}
	r.Subject, r.First = cmp.Or(f.Title, "A message from "+cmp.Or(a.self.name, a.self.address)), true
	encoded, err := json.Marshal(r)
	thread := channels.Thread{Key: r.key(f.Key), Title: f.Title}
	return channels.Recipient{Thread: thread, Party: party(to), Route: encoded}, err
}
