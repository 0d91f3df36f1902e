package email

import (
	"os"
	"path/filepath"
	"testing"

	"chatgateway/internal/dbtest"
)

func TestCorpus(t *testing.T) {
	root := os.Getenv("GATEWAY_CORPUS")
	if root == "" {
		dbtest.Missing(t, "GATEWAY_CORPUS does not name a folder of recorded mail")
	}
	cases := map[string]struct{ party, title, text, aside, file, content string }{
		"android.eml":             {party: "bob@example.com", title: "Test", text: "Hello"},
		"apple_mail.eml":          {party: "xxx@gmail.com", title: "Test", text: "Hello"},
		"gmail.eml":               {party: "xxx@gmail.com", title: "Test", text: "Hello"},
		"iphone.eml":              {party: "xxx@gmail.com", title: "Test", text: "Hello"},
		"outlook.eml":             {party: "me@example.com", title: "Test", text: "Hello"},
		"thunderbird.eml":         {party: "bob@xxx.mailgun.org", title: "Test", text: "Hello"},
		"japanese.eml":            {party: "raasdnil@gmail.com", title: "まみむめも", text: "かきくえこ"},
		"japanese_iso_2022.eml":   {party: "raasdnil@gmail.com", title: "まみむめも", text: "すみません。"},
		"japanese_attachment.eml": {party: "raasdnil@gmail.com", title: "testing", text: "testing", file: "てすと.txt", content: "this is a test\nこれわてすと"},
		"report_530.eml":          {party: "mailer-daemon@tttttt.com.au", title: "Returned mail: see transcript for details", aside: asideBounce},
	}
	paths, _ := filepath.Glob(filepath.Join(root, "email", "*", "*.eml"))
	equal(t, "the number of files", len(paths), len(cases))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			raw, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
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
