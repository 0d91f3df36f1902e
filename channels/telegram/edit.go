package telegram

import (
	"cmp"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

// editWindow is how long a message's edit may call on the bot. Telegram also reports
// changes that nobody typed, which must not have an old message answered.
const editWindow = 48 * time.Hour

// asEdit turns the event of a message as it now stands into that of its edit.
func asEdit(ev channels.Event, update gjson.Result) channels.Event {
	m, written := update.Get("edited_message"), ev.At
	ev.At = editTime(update)
	late := ev.At.Sub(written) > editWindow
	switch {
	case ev.Ignore != "" || ev.Malformed != "":
		return ev
	case m.Get("location").Exists():
		return channels.Event{ID: ev.ID, Ignore: "a live location has moved"}
	case ev.Action == channels.Ask && !late:
		return ev // its twin makes it a duplicate if the message has asked before
	case ev.Action != channels.Say || ev.MessageID == "":
		return channels.Event{ID: ev.ID, Ignore: "it changes no message that the gateway keeps"}
	case ev.Operator != nil:
		ev.Aside = cmp.Or(ev.Aside, "an operator wrote it")
	case late:
		ev.Aside = cmp.Or(ev.Aside, "the message is over two days old")
	}
	ev.Action = channels.Edit
	return ev
}

// editTime has the update's id as its fraction, which orders the edits of one second.
func editTime(update gjson.Result) time.Time {
	at := timeOf(update.Get("edited_message.edit_date"))
	if at.IsZero() {
		return at
	}
	return at.Add(time.Duration(update.Get("update_id").Int()) % time.Second)
}

func timeOf(date gjson.Result) time.Time {
	if date.Int() <= 0 {
		return time.Time{}
	}
	return time.Unix(date.Int(), 0)
}
