package github

import (
	"encoding/json"
	"fmt"
	"testing"

	gh "chatgateway/internal/testkit/standin/githubtest"
)

func TestCommandsCountOnlyAsTheOwnWordsOfStaff(t *testing.T) {
	const takeover, reply = "takeover by lead", "takeover by lead, then handback: "
	r := newRig(t)
	for body, want := range map[string]string{
		"/handback":                  "handback: ",
		"  /Handback \r\n":           "handback: ",
		"Fixed.\r\n/handback":        reply + "Fixed.",
		"/handback Fixed.":           reply + "Fixed.",
		"Fixed. /handback":           reply + "Fixed.",
		"> Why?\n\n/handback":        reply + "> Why?",
		"/ask Is it known?":          "answer: Is it known?",
		"/ask":                       "answer: /ask",
		"/handback\n/ask Is it new?": "answer, then handback: Is it new?",

		"> /handback": "", "> Say\n/handback": "", "```\n/handback\n```": "", "    /handback": "", "`/handback`": "",
		"`a\n/handback\nb`": "", "<!--\n/handback\n-->": "", "- /ask why": "", "Write /handback": "", "/handbacks": "",
		"/ask/me": "", "No.\n\nFrom: Ann <notifications@github.com>\nSent: Monday\nSubject: Help\n\n/handback": "",
	} {
		ev := r.receive(r.issue().Comment(lead(), body).Created())
		got := outcome(ev)
		if ev.HandbackBy != nil {
			got += ", then handback"
		}
		if want == "" {
			want = takeover + ": " + body
		}
		equal(t, fmt.Sprintf("%q by staff", body), got+": "+ev.Text, want)

		ev = r.receive(r.issue().Comment(gh.Bystander(), body).Created())
		if outcome(ev) != "aside" || ev.HandbackBy != nil || ev.Text != body {
			t.Errorf("%q by a bystander is %s with %q", body, outcome(ev), ev.Text)
		}
	}
	equal(t, "a private member's", outcome(r.receive(r.issue().Comment(gh.PrivateMember(), "/handback").Created())),
		"handback")
}

func TestCommandsInRecordedComments(t *testing.T) {
	corpus, r := gh.Corpus(t), newRig(t)
	for _, event := range []string{"issue_comment", "pull_request_review_comment", "discussion_comment"} {
		for association, want := range map[string]string{"OWNER": "handback", "FIRST_TIMER": ""} {
			d := corpus[event+"/created.payload.json"]
			var body map[string]any
			if err := json.Unmarshal(d.Body, &body); err != nil {
				t.Fatal(err)
			}
			comment := body["comment"].(map[string]any)
			comment["body"], comment["author_association"] = "/handback", association
			d.Body, _ = json.Marshal(body)
			equal(t, event+" by "+association, string(r.receive(d).Action), want)
		}
	}
}
