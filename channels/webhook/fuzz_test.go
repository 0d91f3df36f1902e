package webhook

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"chatgateway/channels"
)

func FuzzASignedBodyIsMalformedOrAWholeEvent(f *testing.F) {
	f.Add(`{"conversation": 12.0, "text": "Hi", "party": {"id": "p"}, "metadata": [1]}`, "application/json")
	f.Add(`{"conversation": "a", "choice": {"id": 1, "seq": 2.0}}`, "application/json")
	f.Add(`conversation=a&text=gr%FC%DF`, form)
	f.Add(`payload=%7B%22conversation%22%3A%22a%22%7D`, form)
	f.Add("\xff\xfeH\x00i\x00", "text/plain")
	f.Fuzz(func(t *testing.T, body, contentType string) {
		for _, group := range []string{groupField, groupSingle} {
			ev, err := receive(t, Settings{Group: group}, body, "Content-Type", contentType)
			if refused(err, channels.Malformed) {
				continue
			}
			if err != nil || ev.ID != "signed" || ev.Thread.Key == "" || ev.Party.ID == "" ||
				(ev.Text == "" && ev.Choice == nil) || ev.Operator != nil {
				t.Fatalf("got %+v, %v", ev, err)
			}
			if ev.Metadata != nil && (!json.Valid(ev.Metadata) || ev.Metadata[0] != '{') {
				t.Fatalf("the metadata is %q", ev.Metadata)
			}
		}
	})
}

func FuzzFieldsArriveAsTheyWereSent(f *testing.F) {
	f.Add("ticket \"7\"", "grüß <b>\u2028😀\\")
	f.Fuzz(func(t *testing.T, key, text string) {
		if key == "" || text == "" || !utf8.ValidString(key) || !utf8.ValidString(text) {
			t.Skip()
		}
		body, _ := json.Marshal(map[string]string{"conversation": key, "text": text})
		ev, err := receive(t, Settings{}, string(body), "Content-Type", form)
		if err != nil || ev.Thread.Key != key || ev.Text != text {
			t.Fatalf("got %q and %q, %v", ev.Thread.Key, ev.Text, err)
		}
	})
}
