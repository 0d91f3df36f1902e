package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/standin/slacktest"
)

func TestAnAlertCarriesThePartysWordsAndThreadUntilTheyAreErased(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		s := slacktest.New(t)
		discordURL, discord := newService(t, limited(t, discordTakes))
		slackURL, slack := newService(t, limited(t, fitsJSON("text", 4000)))
		ntfyURL, ntfy := newService(t, limited(t, func(push) bool { return true }))
		pager, discreet := apptest.NewPeer(t, apptest.Accept), apptest.NewPeer(t, apptest.Accept)
		r := newRig(t, database, setup{pull: true, more: fmt.Sprintf(`  it: {kind: slack, %s}
notify:
  guild: {kind: discord, url: %q}
  team: {kind: slack, url: %q}
  phone: {kind: ntfy, url: %q}
  pager: {kind: webhook, url: %q, secret: "${SECRET}"}
  discreet: {kind: webhook, url: %q, secret: "${SECRET}", words: false}`,
			slackKeys(s), discordURL, slackURL, ntfyURL, pager.URL, discreet.URL)})

		m := s.Stamp(slacktest.Message{Channel: slacktest.Room, User: "UADA", Text: "<@UBOT> my `card` @everyone 1 &lt; 2"})
		conversation := apptest.Conversation(slackEvent(r, s, m))
		const words = "my `card` @everyone 1 < 2"
		thread := "https://slack.com/archives/CROOM/p" + strings.Replace(m.TS, ".", "", 1)
		r.Get(conversation).Has("url", thread)
		inbox := r.Get("/v1/inbox").Has("items.0.words", words, "items.0.thread_url", thread)
		alert := "/v1/inbox/" + inbox.Text("items.0.id")
		pager.Next().Has("words", words, "thread_url", thread)
		discreet.Next().Has("words", "", "thread_url", thread)
		onDiscord := gjson.Get(apptest.Next(t, discord).body, "content").Str
		onSlack := gjson.Get(apptest.Next(t, slack).body, "text").Str
		for want, got := range map[string]string{
			"“my \\`card\\` @\u200beveryone 1 \\< 2”\n<" + thread + ">":  onDiscord,
			"```my 'card' @\u200beveryone 1 &lt; 2```\n<" + thread + ">": onSlack,
			"“" + words + "”\n" + thread:                                 apptest.Next(t, ntfy).body,
		} {
			if !strings.Contains(got, want) {
				t.Errorf("%q lacks %q", got, want)
			}
		}

		edit := s.Edit(m, "<@UBOT> my order")
		deliver(r.Gateway, s.Sign(edit), edit)
		r.Get(alert).Has("words", "my order")
		r.Do("DELETE", conversation+"/entries/1", "").Expect(204)
		r.Get(alert).Has("words", "", "thread_url", thread)
	})
}

func TestANotifyTargetMayBeAnInvitedOperators(t *testing.T) {
	withPager(t, "operator: ines,", "", apptest.Accept, func(_ *testing.T, r *rig, pager *apptest.Peer) {
		r.Await("/v1/inbox", "items.0.subject", "Notifications to pager reach nobody")
		r.Post("/v1/operators", `{"id": "ines", "name": "Ines"}`).Expect(201)
		id := r.raise(`"operator": "ines", "severity": "urgent", "subject": "Yours"`)
		pager.Next().Has("id", id)
	})
}
