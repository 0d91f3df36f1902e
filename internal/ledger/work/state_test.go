package work_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"chatgateway/internal/ledger/work"
)

// storedForm has every key that a database may hold. A key may be added, and none changed.
const storedForm = `{
	"open": [{"after": 1, "last": 2, "count": 1}], "parked": [{"after": 0, "last": 1, "count": 1}],
	"summary": 1, "revised": true, "erasures": 1,
	"settled": 3, "last_ask": 4, "asked_at": 5, "first_held": 6, "holder_owes": true,
	"turns": {"since": 7, "count": 8}, "loop_guard": true, "cost_room_at": 9,
	"waiting_since": 10, "reminders": 1, "reminded_at": 11, "holder_at": 12, "holder_name": "Lead",
	"cause": "cost_guard", "failure": {"through": 13, "replies": [14], "retrying": true},
	"before_close": {"handoff": "person", "operator": "lead", "reason": "why", "work": {"settled": 15}},
	"written_at": 16, "last_close": {"party": "p", "at": 17},
	"route": 18, "moved": 19, "placeholders": [{"seq": 20, "until": 21}],
	"mailbox": {"address": "a@example.org", "route": "cg==", "given": 1, "wrote": 22}, "seen": 23,
	"stall": {"turn": 24, "messages": [{"after": 0, "last": 1, "count": 1}], "since": 25, "relapses": 2},
	"turn": 26, "barrier": 27, "details": 28,
	"threads": {"tg/-1": {"id": "7", "briefed": true, "copied": 1, "news": 2, "remakes": 1, "cut_notes": {"lead": 35},
		"remarks": [{"text": "t", "after": 1, "about": 1, "held": true, "doubt": true}]}},
	"window_end": 31, "invited_at": 32, "opted_out": true, "consent_at": 33, "predecessor": 34,
	"assignee_alone": true, "tags": ["billing"], "snoozed_by": "lead", "answerer": "lead",
	"rating": {"close": 29, "operator": "lead", "at": 30, "score": 5, "changes": 1}
}`

func TestTheStoredFormIsReadAndWrittenWhole(t *testing.T) {
	var state work.State
	strict := json.NewDecoder(strings.NewReader(storedForm))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&state); err != nil {
		t.Fatal(err)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(state)) {
		if reflect.ValueOf(state).FieldByIndex(field.Index).IsZero() {
			t.Errorf("%s is not pinned", field.Name)
		}
	}
	written, err := json.Marshal(state)
	var got, want any
	if err != nil || json.Unmarshal(written, &got) != nil || json.Unmarshal([]byte(storedForm), &want) != nil {
		t.Fatal("the state does not round-trip:", err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("it is written as %s", written)
	}
}

func TestANewConversationStoresNothing(t *testing.T) {
	if written, _ := json.Marshal(work.State{}); string(written) != "{}" {
		t.Errorf("it is written as %s", written)
	}
}
