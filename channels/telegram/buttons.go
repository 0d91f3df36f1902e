package telegram

import (
	"context"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

// answerTimeout keeps the answer to a press from holding up the updates behind it.
const answerTimeout = 2 * time.Second

type keyboard struct {
	Rows [][]button `json:"inline_keyboard"`
}

type button struct {
	Text string `json:"text"`
	Data string `json:"callback_data,omitempty"`
	URL  string `json:"url,omitempty"`
}

// keyboardOf gives each choice a row, since a phone cuts the labels that share one.
func keyboardOf(choices []channels.Choice) (k keyboard) {
	for _, choice := range choices {
		k.Rows = append(k.Rows, []button{{Text: choice.Label, Data: choice.Token, URL: choice.URL}})
	}
	return k
}

func (a *adapter) press(updateID string, query gjson.Result) channels.Event {
	ev := channels.Event{
		ID: updateID, Scope: a.botID + "/press/" + query.Get("id").String(),
		Party: userParty(query.Get("from")), Pressed: query.Get("data").String(),
	}
	switch {
	case query.Get("from.is_bot").Bool():
		ev.Ignore = "a bot pressed it"
	case ev.Pressed == "" || ev.Party.ID == "":
		ev.Ignore = "the press has no data or no user"
	}
	ev.Room = a.inRoom(query.Get("message"))
	if offer := query.Get("message"); routeOf(offer).Direct != 0 {
		ev.Beside = sharedByCustomers(offer)
	}
	return ev
}

// answerPress stops the spinner on a button, if the update is a press.
func (a *adapter) answerPress(ctx context.Context, update gjson.Result) {
	id := update.Get("callback_query.id").String()
	if id == "" || a.Token == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	// Telegram refuses a late answer, and the press counts all the same.
	_, _ = call(ctx, a, "answerCallbackQuery", map[string]string{"callback_query_id": id})
}
