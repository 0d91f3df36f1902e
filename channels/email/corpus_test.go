package email

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/lib/quoted"
	"chatgateway/internal/testkit/need"
)

func corpus(t *testing.T) string {
	t.Helper()
	root := os.Getenv("GATEWAY_CORPUS")
	if root == "" {
		need.Missing(t, "GATEWAY_CORPUS does not name a folder of recorded mail")
	}
	return root
}

func TestCorpus(t *testing.T) {
	root := corpus(t)
	cases := map[string]struct{ party, title, text, aside, file, content string }{
		"android.eml":           {party: "bob@example.com", title: "Test", text: "Hello"},
		"apple_mail.eml":        {party: "xxx@gmail.com", title: "Test", text: "Hello"},
		"gmail.eml":             {party: "xxx@gmail.com", title: "Test", text: "Hello"},
		"iphone.eml":            {party: "xxx@gmail.com", title: "Test", text: "Hello"},
		"outlook.eml":           {party: "me@example.com", title: "Test", text: "Hello"},
		"thunderbird.eml":       {party: "bob@xxx.mailgun.org", title: "Test", text: "Hello"},
		"japanese.eml":          {party: "raasdnil@gmail.com", title: "まみむめも", text: "かきくえこ"},
		"japanese_iso_2022.eml": {party: "raasdnil@gmail.com", title: "まみむめも", text: "すみません。"},
		"japanese_attachment.eml": {
			party:   "raasdnil@gmail.com",
			title:   "testing",
			text:    "testing",
			file:    "てすと.txt",
			content: "this is a test\nこれわてすと",
		},
		"report_530.eml": {
			party: "mailer-daemon@tttttt.com.au",
			title: "Returned mail: see transcript for details",
			aside: asideBounce,
		},
	}
	paths, _ := filepath.Glob(filepath.Join(root, "email", "*", "*.eml"))
	equal(t, "the number of files", len(paths), len(cases))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			raw, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			// Some were saved without the headers that made them replies.
			raw = append([]byte("In-Reply-To: <1@x>\n"), withoutMboxLine(raw)...)
			raw = bytes.Replace(raw, []byte("\nSubject: Test"), []byte("\nSubject: Re: Test"), 1)
			ev, want := receive(t, raw), cases[filepath.Base(path)]
			equal(t, "party", ev.Party.ID, want.party)
			equal(t, "title", ev.Thread.Title, want.title)
			equal(t, "aside", ev.Aside, want.aside)
			equal(t, "the original", string(ev.Attachments[len(ev.Attachments)-1].Data), string(raw))
			if want.text != "" {
				equal(t, "text", ev.Text, want.text)
			}
			if want.file != "" {
				equal(t, "file", ev.Attachments[0].Name, want.file)
				equal(t, "content", string(ev.Attachments[0].Data), want.content)
			}
		})
	}
}

// quoteSample is a mail's body, and what discourse/email_reply_trimmer keeps of it.
type quoteSample struct{ name, body, trimmed string }

func quoteSamples(t *testing.T) (replies, forwards []quoteSample) {
	t.Helper()
	folder := filepath.Join(corpus(t), "quotes")
	text := func(path ...string) string {
		raw, err := os.ReadFile(filepath.Join(folder, filepath.Join(path...)))
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(raw), "\r\n", "\n")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "emails", "*.txt"))
	for _, path := range paths {
		name := filepath.Base(path)
		sample := quoteSample{name, text("emails", name), text("trimmed", name)}
		if strings.HasPrefix(name, "forwarded_") {
			forwards = append(forwards, sample)
		} else {
			replies = append(replies, sample)
		}
	}
	equal(t, "replies", len(replies), 61)
	equal(t, "forwards", len(forwards), 3)
	return replies, forwards
}

func asReply(t *testing.T, body string) channels.Event {
	t.Helper()
	return read(t, fromAnn, "Subject: Re: Hello", "In-Reply-To: <1@x>", body)
}

func spaced(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestPublicRepliesAreTrimmedAsTheirLibraryTrimsThem(t *testing.T) {
	const documented = 52
	replies, _ := quoteSamples(t)
	var others []string
	for _, sample := range replies {
		if got := asReply(t, sample.body).Text; spaced(got) != spaced(sample.trimmed) {
			others = append(others, sample.name)
		}
	}
	matched := len(replies) - len(others)
	t.Logf("%d of %d match; the others are %v", matched, len(replies), others)
	if matched < documented {
		t.Errorf("%d match, and docs/channels/email.md says %d", matched, documented)
	}
}

func TestNoPublicReplyLosesAWordOfItsAuthor(t *testing.T) {
	// The library's result is the measure, except where it cuts the author's words or keeps a quote.
	alsoTheirs := map[string]string{
		"embedded_email_1.txt": "This is after the embedded email and will not show up",
		"embedded_email_7.txt": "And here's my signature.",
	}
	notTheirs := map[string]string{
		"embedded_email_7.txt": "> Hello\n>\n> This is the embedded email.",
	}
	replies, _ := quoteSamples(t)
	for _, sample := range replies {
		rest := quoted.Words(asReply(t, sample.body).Text)
		theirs := strings.Replace(sample.trimmed, notTheirs[sample.name], "", 1) + "\n" + alsoTheirs[sample.name]
		for _, word := range quoted.Words(theirs) {
			at := slices.Index(rest, word)
			if at < 0 {
				t.Errorf("%s loses %q", sample.name, word)
				break
			}
			rest = rest[at+1:]
		}
	}
}

func TestPublicMailThatForwardsOrAnswersNothingStaysWhole(t *testing.T) {
	replies, forwards := quoteSamples(t)
	for _, sample := range forwards {
		equal(t, sample.name, spaced(asReply(t, sample.body).Text), spaced(sample.body))
	}
	for _, sample := range replies {
		equal(t, sample.name, spaced(read(t, fromAnn, "Subject: Hello", sample.body).Text), spaced(sample.body))
	}
}
