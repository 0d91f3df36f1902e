package discord

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/testkit/standin/discordtest"
)

func filePart(to route, index int, name, data string) channels.Part {
	p := part(to, "")
	p.Index, p.Attachments = index, []channels.Attachment{{
		Name: name, Data: []byte(data), Size: int64(len(data)), URL: "https://gateway.example/files/" + p.Key,
	}}
	return p
}

func TestEachFileIsFoundAfterARestartAndNoOther(t *testing.T) {
	r := newRig(t, discordtest.Options{})
	dm, plain := r.dmRoute()
	_, ask := r.deferredAsk()
	for room, to := range map[string]route{dm: plain, discordtest.General: ask} {
		files := []channels.Part{
			filePart(to, 0, `Größe "1".pdf`, "one"), filePart(to, 1, "b.pdf", "two"), filePart(to, 2, "b.pdf", "three"),
		}
		for i, p := range files {
			same(t, "found early", r.finds(p), false)
			r.mustSend(p)
			r.build(r.bot.settings)
			same(t, "found", r.finds(p), true)
			r.build(r.bot.settings)
			same(t, "bytes", string(r.Shown(room)[i].Files[0].Data), string(p.Attachments[0].Data))
		}
		same(t, "settling", r.bot.Settle(t.Context(), part(to, "")), nil)
		sameList(t, "texts", r.BotTexts(room), "", "", "")
	}
}

func TestWhatStandsInForARefusedPartIsFoundAsThatPart(t *testing.T) {
	r := newRig(t, discordtest.Options{MaxFile: 2})
	_, to := r.dmRoute()
	file, offer := filePart(to, 0, "a.pdf", "one"), part(to, "#### Which?")
	offer.Choices = []channels.Choice{{Label: "A", Token: "a"}, {Label: "B", URL: "https://" + strings.Repeat("b", 600)}}
	failsAs(t, r.send(file), channels.Permanent, "larger than")
	failsAs(t, r.send(offer), channels.Permanent, "50035")
	r.mustSend(part(to, content.FileList(file.Attachments)))
	r.mustSend(part(to, channels.Append(offer.Text, content.ChoiceList(offer.Choices))))
	r.build(r.bot.settings)
	same(t, "the link", r.finds(file), true)
	same(t, "the list", r.finds(offer), true)
}

func TestTenButtonsFitAndTellTheirMessageApart(t *testing.T) {
	r := newRig(t, discordtest.Options{})
	dm, to := r.dmRoute()
	offer := func(name string) channels.Part {
		p := part(to, "#### Which?")
		for i := range 10 {
			p.Choices = append(p.Choices, channels.Choice{Label: strings.Repeat("長", 75), Token: fmt.Sprint(name, i)})
		}
		return p
	}
	first := offer("first")
	r.Inject(discordtest.Fault{Method: http.MethodPost, Path: "/messages", Apply: true, Drop: true})
	failsAs(t, r.send(first), channels.Unknown, "broke")
	same(t, "buttons", len(r.Shown(dm)[0].Buttons), 10)
	same(t, "the same words with other buttons", r.finds(offer("second")), false)
	same(t, "found", r.finds(first), true)
}
