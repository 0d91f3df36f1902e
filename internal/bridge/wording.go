package bridge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/content"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/work"
	"chatgateway/internal/lib/payload"
)

// The most characters that a thread shows of each thing. The console has the rest.
const (
	maxMessage = 8000
	maxEarlier = 600
	maxExcerpt = 160
	maxName    = 60
	maxTitle   = 50
)

const warning = "⚠️ **What you write in this thread goes to the customer.** " +
	"Begin with `note:` or a mention to keep it among yourselves."

// title names a thread in a list of them.
func title(r *ledger.Report) string {
	name := payload.Clip(payload.OneLine(cmp.Or(r.Party.Name, r.Title, r.Party.ID)), maxTitle/2)
	return payload.Clip(payload.Join(" · ", name, r.Channel, r.Conversation.String()), maxTitle)
}

// heading is the message that a thread hangs from. A phone's notification shows it, so it has the question.
func heading(r *ledger.Report) string {
	for _, e := range slices.Backward(r.Earlier) {
		if e.Author.Role == channels.RoleParty && e.Text != "" {
			return who(r) + "\n\n" + excerpt(e.Text)
		}
	}
	return who(r)
}

func who(r *ledger.Report) string {
	name := bold(cmp.Or(r.Party.Name, r.Party.ID, "Someone"))
	if !r.Party.Verified {
		name += " (not verified)"
	}
	return fmt.Sprintf("%s on %s · %s", name, inline(r.Channel), r.Conversation)
}

// message words a batch as Markdown.
func message(r *ledger.Report, console string) string {
	var blocks []string
	if r.Briefs {
		blocks = brief(r)
	}
	remarks := r.Remarks
	for _, e := range r.News {
		for ; len(remarks) > 0 && remarks[0].After < e.Seq; remarks = remarks[1:] {
			blocks = append(blocks, remark(remarks[0], r, console))
		}
		blocks = append(blocks, entry(e, maxMessage))
	}
	for _, last := range remarks {
		blocks = append(blocks, remark(last, r, console))
	}
	if r.Briefs {
		links := payload.Join(" · ", content.Link("Open in the console", console), content.Link("Where they wrote", r.URL))
		blocks = append(blocks, links, warning)
	}
	return payload.Join("\n\n", blocks...)
}

func brief(r *ledger.Report) []string {
	blocks := []string{payload.Join("\n", who(r), inline(payload.Clip(r.Title, maxExcerpt)))}
	if r.Summary != "" {
		blocks = append(blocks, summary(r.Summary))
	}
	for _, e := range r.Earlier {
		blocks = append(blocks, entry(e, maxEarlier))
	}
	return blocks
}

func summary(text string) string { return "📝 **The agent's summary**\n" + quote(text, maxMessage) }

func remark(said work.Remark, r *ledger.Report, console string) string {
	if said.Doubt {
		link := content.Link("The console has everything.", console)
		return "⚠️ The connection broke while a message was being posted here, so one may be missing. " +
			link + "\n\n" + warning
	}
	return payload.Join("\n", "ℹ️ "+inline(said.Text), excerpt(r.Quoted[said.About]))
}

func entry(e ledger.Entry, most int) string {
	name := nameOf(e.Author)
	switch {
	case e.Kind == ledger.EntryNote:
		return summary(e.Text)
	case e.Kind == ledger.EntryDeletion:
		return "🗑 A message was deleted where it was written."
	case e.Kind == ledger.EntryHandoff, e.Kind == ledger.EntryRecord:
		return payload.Join("\n", deed(e.Facts.Action, name), reason(e))
	case e.Facts.Erased:
		return name + " (erased)"
	case e.Kind == ledger.EntryEdit:
		name += " edited a message"
	case e.Facts.Decision == handoff.Draft:
		name += " drafted this. It goes only if you approve it"
	case e.Facts.Approves != 0:
		name += ", approved by " + inline(e.Facts.ApprovedBy)
	}
	return payload.Join("\n", name, quote(e.Text, most), enclosures(e.Facts))
}

func nameOf(a channels.Author) string {
	switch a.Role {
	case channels.RoleParty:
		return "👤 " + bold(cmp.Or(a.Name, a.ID, "Customer"))
	case channels.RoleAgent:
		return "🤖 **Agent**"
	case channels.RoleOperator:
		return "🎧 " + bold(cmp.Or(a.Name, a.ID))
	}
	return "⚙️ The gateway"
}

func deed(action, by string) string {
	switch action {
	case string(handoff.Request):
		return "🙋 **A person is needed**"
	case string(handoff.Takeover):
		return by + " took over. The agent is silent."
	case string(handoff.Handback), string(handoff.Dismiss):
		return by + " left it to the agent."
	case string(handoff.Close):
		return by + " closed it."
	case ledger.ActionReopen:
		return by + " reopened it."
	case ledger.ActionBan:
		return by + " banned the customer or the conversation."
	}
	return by + " erased a message. If it is shown above, delete it here too."
}

func reason(e ledger.Entry) string {
	if e.Facts.Action != string(handoff.Request) {
		return ""
	}
	return quote(e.Text, maxEarlier)
}

// enclosures lists what came with a message, in a paragraph that ends the quote above it.
func enclosures(f ledger.Facts) string {
	var lines []string
	for _, file := range f.Attachments[:min(len(f.Attachments), maxListed)] {
		line := "📎 " + cmp.Or(content.Link(file.Name, file.URL), inline(file.Name))
		lines = append(lines, payload.Join(": ", line, inline(payload.Clip(file.Error, maxExcerpt))))
	}
	if more := len(f.Attachments) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("📎 and %d more, in the console", more))
	}
	for _, choice := range f.Choices {
		lines = append(lines, "🔘 "+inline(choice.Label))
	}
	if f.Unreadable != "" {
		lines = append(lines, "❔ The gateway cannot read "+inline(f.Unreadable))
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n" + strings.Join(lines, "\n")
}

// quote sets words apart as they were written, so that none can pass for the gateway's or a colleague's.
func quote(text string, most int) string {
	text = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	var lines []string
	for line := range strings.Lines(payload.Clip(text, most)) {
		words := strings.TrimLeft(line, " \t")
		indent := strings.Repeat("\u00a0", len(line)-len(words))
		lines = append(lines, "> "+indent+content.Literal(strings.TrimRight(words, " \n")))
	}
	if utf8.RuneCountInString(text) > most {
		lines = append(lines, "\n(The rest is in the console.)")
	}
	return strings.Join(lines, "\n")
}

func excerpt(text string) string {
	return quote(payload.Clip(payload.OneLine(text), maxExcerpt), maxExcerpt)
}

func inline(text string) string { return content.Literal(payload.OneLine(text)) }

func bold(name string) string { return "**" + inline(payload.Clip(name, maxName)) + "**" }
