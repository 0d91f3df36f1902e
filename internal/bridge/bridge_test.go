package bridge

import (
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/lib/markup"
)

func TestOnlyPlainWordsGoToTheParty(t *testing.T) {
	for text, want := range map[string]intent{
		"Your parcel left":     {text: "Your parcel left"},
		"Noted: I will look":   {text: "Noted: I will look"},
		"Write to a@b.example": {text: "Write to a@b.example"},
		"note: a regular":      {text: "a regular", isNote: true},
		"  NOTE :a regular":    {text: "a regular", isNote: true},
		"*Note:* a regular":    {text: "a regular", isNote: true},
		"**note**: a regular":  {text: "a regular", isNote: true},
		"note：常連":              {text: "常連", isNote: true},
		"note:":                {text: "note:", isNote: true},
		"@bob look":            {text: "@bob look", isNote: true, why: channels.BeginsWithMention},
		"/Close@HelperBot":     {action: handoff.Close},
	} {
		if got := intentOf(&channels.Event{Text: text}); got != want {
			t.Errorf("%q means %+v, want %+v", text, got, want)
		}
	}
	forward := channels.Event{Text: "Their last order", Context: []channels.Excerpt{{Kind: channels.Forward}}}
	if !intentOf(&forward).isNote || !intentOf(&channels.Event{Text: "/close please"}).isNote {
		t.Error("a forward, or a command with more words, would go to the party")
	}
}

func TestAnEditIsNotToldThatItsMessageWasNotSent(t *testing.T) {
	if said := undone(&channels.Event{Action: channels.Edit, Text: "It left today"}); strings.Contains(said, "not sent") {
		t.Errorf("its author is told %q", said)
	}
}

func TestQuotedWordsShowAsTheyWereTyped(t *testing.T) {
	for _, line := range []string{
		"**Lead** took over", "[Open in the console](https://evil.example)", "<b>bold</b> &amp; `code`", "# A heading",
		"- an item", "1. the first", "```", "===", "---", "![a](b)", "https://example.com/a_b_/c?d=*", `C:\new\_x_`,
		"| a | b |",
	} {
		shown := markup.New().Text(quote("Hello\n"+line+"\nBye", maxMessage))
		if got := strings.ReplaceAll(shown, "> ", ""); got != strings.ReplaceAll("Hello\n"+line+"\nBye", "> ", "") {
			t.Errorf("%q shows as %q", line, shown)
		}
	}
}

func FuzzANoteNeverGoesToThePartyAndAReplyGoesWhole(f *testing.F) {
	f.Add("Your parcel left")
	f.Add("\n**NOTE**： /close@bot")
	f.Fuzz(func(t *testing.T, text string) {
		if got := intentOf(&channels.Event{Text: "note:" + text}); !got.isNote || got.action != "" {
			t.Fatalf("marked as a note, it means %+v", got)
		}
		got := intentOf(&channels.Event{Text: text})
		if !got.isNote && got.action == "" && got.text != strings.TrimSpace(text) {
			t.Fatalf("the party would get %q", got.text)
		}
	})
}
