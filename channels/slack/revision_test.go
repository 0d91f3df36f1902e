package slack

import (
	"fmt"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/testkit/standin/slacktest"
)

func (r *rig) wantStatus(body []byte, want channels.Status) {
	r.t.Helper()
	if got := r.deliverBody(body); got.Status != want {
		r.t.Errorf("got %+v, want it %s", got, want)
	}
}

func TestAnEditThatAddsTheMentionIsAnsweredOnceWhicheverTwinComesFirst(t *testing.T) {
	r := newRig(t)
	r.round()
	for first := range 2 {
		m := r.write(slacktest.Room, "", "UADA", "anyone?")
		changed := r.slack.Edit(m, "<@UBOT> anyone?")
		mention := r.slack.Current(m)
		mention.Type = "app_mention"
		twins := [][]byte{changed, slacktest.Event(mention)}
		r.wantStatus(twins[first], channels.Accepted)
		r.wantStatus(twins[1-first], channels.Ignored)
		r.wantStatus(twins[first], channels.Ignored)
		r.wantStatus(slacktest.Event(m), channels.Ignored)
		r.round()
		r.wantTurns("anyone?")
	}
}

func TestChangesThatCallOnNobodyStartNoTurn(t *testing.T) {
	r := newRig(t, slacktest.Room)
	r.wantStatus(r.slack.Unfurl(r.write(slacktest.Room, "", "UADA", "https://a.b")), channels.Ignored)
	r.wantStatus(r.slack.Edit(r.write(slacktest.Room, "", slacktest.BotUser, "Hi"), "Ho"), channels.Ignored)
	r.wantStatus(r.slack.Edit(r.write(slacktest.Room, "", "ULEAD", "Hi"), "Ho"), channels.Ignored)
	r.wantStatus(r.slack.Edit(r.write("COTHER", "", "UADA", "Hi"), "Ho"), channels.Ignored)
	r.wantStatus(r.slack.Delete(r.write(slacktest.Room, "", "UADA", "Hi")), channels.Ignored)
	r.wantTurns()
}

func TestTheAgentSeesNothingOfADeletedMessage(t *testing.T) {
	r := newRig(t)
	parent := r.write(slacktest.Room, "", "UADA", "<@UBOT> one")
	r.deliver(parent)
	reply := r.write(slacktest.Room, parent.TS, "UADA", "two")
	r.deliver(reply)
	r.deliver(r.write(slacktest.Room, parent.TS, "UADA", "three"))
	r.wantStatus(r.slack.Edit(parent, "one, to nobody"), channels.Held)
	for _, m := range []slacktest.Message{parent, reply} {
		deleted := r.slack.Delete(m)
		r.wantStatus(deleted, channels.Held)
		r.wantStatus(deleted, channels.Ignored)
	}
	r.wantTurns("three")
}

func TestCatchingUpBringsAMissedEditAndRepeatsNoOther(t *testing.T) {
	r := newRig(t)
	r.round()
	var written []slacktest.Message
	for i := range 3 {
		written = append(written, r.write(slacktest.Room, "", "UADA", fmt.Sprint("<@UBOT> old ", i)))
	}
	// Slack gives an edit's time in whole seconds, so the mark must lie before this one.
	r.Check(r.adapter.host.Save(t.Context(), markValue, (parseStamp(written[0].TS) - 2e6).String()))
	r.deliver(written[0])
	r.wantStatus(r.slack.Edit(written[0], "<@UBOT> heard"), channels.Held)
	r.deliver(written[1])
	r.slack.Edit(written[1], "<@UBOT> missed")
	r.slack.Edit(written[2], "<@UBOT> both missed")
	r.round()
	r.round()
	if got := r.deliver(written[2]); !got.Duplicate {
		t.Errorf("the late event of a message that was read as edited gives %+v", got)
	}
	r.wantTurns("heard", "missed", "both missed")
	if rows := r.Count("quarantine"); rows != 0 {
		t.Errorf("quarantine has %d rows", rows)
	}
}
