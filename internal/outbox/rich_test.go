package outbox_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
)

func invoice() channels.Content {
	c := channels.Content{
		Text: "Your *invoice*",
		Choices: []channels.Choice{
			{ID: "paid", Label: "I have paid"}, {Label: "Pay", URL: "https://shop.example/pay"}, {Label: "1. [Later]"},
		},
		Sources: []channels.Source{{Title: "Billing", URL: "https://shop.example/a b"}},
	}
	for _, name := range []string{"a", "bb", "ccc"} {
		c.Attachments = append(c.Attachments, channels.Attachment{Name: name + ".txt", Data: []byte(name)})
	}
	return c
}

var fileLink = regexp.MustCompile(`/files/[^>]+`)

// describe writes a part as its text, then its files and buttons in braces.
func describe(p channels.Part) string {
	text := fileLink.ReplaceAllString(p.Text, "LINK")
	for _, file := range p.Attachments {
		text += fmt.Sprintf("{%s=%s}", file.Name, file.Data)
	}
	for _, choice := range p.Choices {
		text += "{" + choice.Label + "}"
	}
	return text
}

// richCore has answered a message with an invoice, which it has not sent yet.
type richCore struct {
	*coretest.Core
	id    string
	parts []channels.Part
	// fail, if set, decides each send.
	fail func(channels.Part) error
}

func newRichCore(t *testing.T, database string, forms channels.Forms, mode string) *richCore {
	r := &richCore{}
	take := func(p channels.Part) error {
		if r.fail != nil {
			if err := r.fail(p); err != nil {
				return err
			}
		}
		r.parts = append(r.parts, p)
		return nil
	}
	r.Core = coretest.New(t, database, func(c *coretest.Core) {
		c.Sender, c.Policy.Mode = coretest.Platform{Take: take, Facts: channels.Traits{Forms: forms}}, mode
	})
	ask := coretest.Message("", "a", "My invoice?")
	ask.Route = []byte("there")
	receipt, err := r.Admit(ask)
	r.Check(err)
	r.id = receipt.ConversationID
	reply := agents.Reply{Messages: []agents.ReplyMessage{{Content: invoice()}}}
	r.Check(reply.Check())
	_, err = r.Lease(r.Claim(1)[0]).Reply(t.Context(), reply)
	r.Check(err)
	return r
}

func (r *richCore) expectParts(want ...string) {
	r.T.Helper()
	r.Flush()
	var got []string
	for _, p := range r.parts {
		got = append(got, describe(p))
	}
	if !slices.Equal(got, want) {
		r.T.Fatalf("sent %q\nwant %q", got, want)
	}
}

func (r *richCore) sendOnePart() {
	_, err := r.Outbox.Flush(r.T.Context())
	r.Check(err)
}

const (
	sourced  = "Your *invoice*\n\n- [Billing](<https://shop.example/a%20b>)"
	buttons  = "{I have paid}{Pay}{1. [Later]}"
	numbered = "\n\n1. I have paid\n2. 1\\. \\[Later\\]\n\n→ [Pay](<https://shop.example/pay>)"
	fileA    = "{a.txt=a}"
	fileB    = "{bb.txt=bb}"
	fileC    = "{ccc.txt=ccc}"
)

func everyForm() channels.Forms { return channels.Forms{MaxFile: 3, Buttons: true} }

func TestAChannelGetsWhatItTakesAndTheRestAsText(t *testing.T) {
	linked := func(names ...string) string {
		links := "📎 [" + strings.Join(names, ".txt](<LINK>)\n📎 [") + ".txt](<LINK>)"
		return strings.Replace(sourced, "\n\n", "\n\n"+links+"\n\n", 1)
	}
	for forms, want := range map[channels.Forms][]string{
		everyForm():                       {sourced + buttons, fileA, fileB, fileC},
		{}:                                {linked("a", "bb", "ccc") + numbered},
		{MaxFile: 2, FilesWithText: true}: {linked("ccc") + numbered + fileA + fileB},
		{Fields: true}:                    {"Your *invoice*{a.txt=}{bb.txt=}{ccc.txt=}" + buttons},
	} {
		newRichCore(t, dbtest.SQLite(t), forms, "auto").expectParts(want...)
	}
}

func TestWhatAPlatformRefusesGoesAsTextAndItsLinkLastsThirtyDays(t *testing.T) {
	r := newRichCore(t, dbtest.SQLite(t), everyForm(), "auto")
	r.fail = func(p channels.Part) error {
		if len(p.Choices) > 0 || p.Index == 2 && len(p.Attachments) > 0 {
			return channels.Fail(channels.Permanent, "not here")
		}
		return nil
	}
	r.expectParts(sourced+numbered, fileA, "📎 [bb.txt](<LINK>)", fileC)
	r.Say("a", " 2.")
	if said := r.Claim(1)[0].Messages[0]; said.Text != "1. [Later]" || said.Choice.Seq != 2 {
		t.Errorf("the number became %+v", said)
	}
	token := strings.TrimPrefix(fileLink.FindString(r.parts[2].Text), "/files/")
	r.Skip(29 * 24 * time.Hour)
	file, err := r.Views.Files.Open(t.Context(), token)
	if r.Check(err); string(file.Data) != "bb" {
		t.Errorf("the link gives %q", file.Data)
	}
	r.Skip(2 * 24 * time.Hour)
	if _, err := r.Views.Files.Open(t.Context(), token); err == nil {
		t.Error("the link outlasts 30 days")
	}
}

func TestPartsSurviveCrashesAndStopAtATakeover(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		r := newRichCore(t, database, everyForm(), "auto")
		for range 3 {
			r.sendOnePart()
			r.Restart()
		}
		_, err := r.Desk.Change(t.Context(), r.Owner, r.id, handoff.Takeover, desk.HandoffRequest{})
		r.Check(err)
		r.expectParts(sourced+buttons, fileA, fileB)
		_, err = r.Desk.Approve(t.Context(), r.Owner, "dlv_1", desk.DeliveryRequest{})
		r.Check(err)
		r.expectParts(sourced+buttons, fileA, fileB, fileC)
	})
}

func TestAnEditedDraftKeepsItsFilesAndChoices(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		r := newRichCore(t, database, everyForm(), "approve")
		r.expectParts()
		press := coretest.Message("", "a", "")
		press.Choice, press.Attended = &channels.Press{ID: "paid", Seq: 2}, true
		if _, err := r.Admit(press); err == nil {
			t.Error("a draft's choice was pressed")
		}
		_, err := r.Desk.Approve(t.Context(), r.Owner, "dlv_1", desk.DeliveryRequest{Text: new("Here:\n```\n7")})
		r.Check(err)
		edited := strings.Replace(sourced, "Your *invoice*", "Here:\n```\n7\n```", 1)
		r.expectParts(edited+buttons, fileA, fileB, fileC)
	})
}

func TestAPressCountsOnceAndGoesToWhoeverAnswers(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		r := newRichCore(t, database, everyForm(), "auto")
		r.Flush()
		offered := r.parts[0].Choices
		press := func(id, token string) channels.Receipt {
			receipt, err := r.Admit(channels.Event{ID: id, Pressed: token, Party: channels.Party{ID: "a"}})
			r.Check(err)
			return receipt
		}
		if first, again := press("1", offered[0].Token), press("2", offered[0].Token); first.Duplicate || !again.Duplicate {
			t.Errorf("two presses got %+v and %+v", first, again)
		}
		said := r.Answer("Thanks").Messages
		if len(said) != 1 || said[0].Text != "I have paid" || said[0].Choice.ID != "paid" {
			t.Errorf("the agent got %+v", said)
		}
		if r.Flush(); string(r.parts[4].Route) != "there" {
			t.Errorf("the answer to a press went along %q", r.parts[4].Route)
		}
		link := strings.TrimSuffix(offered[0].Token, "0") + "1"
		for _, token := range []string{link, link + "0", "dlv_1.GUESSED.0", "dlv_1", "x"} {
			if got := press("", token); got.Status != channels.Ignored {
				t.Errorf("%q got %+v", token, got)
			}
		}
		_, _, err := r.Desk.Write(t.Context(), r.Owner, r.id, ledger.Message{Written: ledger.Text("I am here")})
		r.Check(err)
		if late := press("3", offered[2].Token); late.Status != channels.Held || !r.Conversation(r.id).Waiting {
			t.Errorf("after a takeover a press got %+v", late)
		}
	})
}

func TestANumberIsAChoiceOnlyInAnswerToAList(t *testing.T) {
	for forms, want := range map[channels.Forms][]string{
		{}: {"3", "0", "I have paid", "2"}, everyForm(): {"3", "0", "1", "2"},
	} {
		r := newRichCore(t, dbtest.SQLite(t), forms, "auto")
		r.Flush()
		r.Say("a", "3")
		r.Say("a", "0")
		r.Say("a", "1")
		r.Answer("How many?")
		r.Flush()
		r.Say("a", "2")
		entries, err := r.Views.Entries(t.Context(), r.Owner, r.id, views.EntryFilter{After: 2}, views.Page{Limit: 9})
		r.Check(err)
		var got []string
		for _, e := range entries.Items {
			if e.Author.Role == channels.RoleParty {
				got = append(got, e.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("under %+v the party said %q, want %q", forms, got, want)
		}
	}
}

func TestATypedNumberIsNeverDroppedAndNoChoiceOnceAPersonHasSpoken(t *testing.T) {
	r := newRichCore(t, dbtest.SQLite(t), channels.Forms{}, "auto")
	r.Flush()
	for _, number := range []string{"1", "2", "1"} {
		r.Say("a", number)
	}
	comment := coretest.Message("own", "a", "How many licences do you have?")
	comment.Party.ID, comment.Operator = "lead", &channels.Operator{ID: "lead", Name: "Lead"}
	need.Value(r.Admit(comment))
	r.Say("a", "2")
	paid, plain := r.Count("entries WHERE text = 'I have paid'"), r.Count("entries WHERE text = '2'")
	if paid != 2 || plain != 1 {
		t.Errorf("%d are the first choice, and %d plain", paid, plain)
	}
}

func TestNoPlainerFormStartsAfterATakeover(t *testing.T) {
	r := newRichCore(t, dbtest.SQLite(t), everyForm(), "auto")
	tries := 0
	r.fail = func(channels.Part) error {
		tries++
		need.Value(r.Desk.Change(t.Context(), r.Owner, r.id, handoff.Takeover, desk.HandoffRequest{}))
		return channels.Fail(channels.Permanent, "no buttons here")
	}
	r.Flush()
	if tries != 1 || r.Count("deliveries WHERE state = 'withdrawn'") != 1 || r.Count("outages WHERE failures > 0") > 0 {
		t.Errorf("it was tried %d times, or did not end as withdrawn and blameless", tries)
	}
}

func TestErasingAReplyStopsItsRemainingParts(t *testing.T) {
	r := newRichCore(t, dbtest.SQLite(t), everyForm(), "auto")
	r.fail = func(p channels.Part) error { return r.Desk.Erase(t.Context(), r.Owner, r.id, p.Seq) }
	r.expectParts(sourced + buttons)
	if r.Count("files") != 0 || r.Count("deliveries WHERE state = 'withdrawn'") != 1 {
		t.Error("its files or its delivery are still there")
	}
}
