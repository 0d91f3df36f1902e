package whatsapp

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/payload"
)

// choicePrefix begins the id of each of the gateway's buttons and rows.
const choicePrefix = "choice:"

// read fills an event in with what its message holds.
func read(ev *channels.Event, m gjson.Result) {
	kind := m.Get("type").Str
	held := m.Get(gjson.Escape(kind))
	switch kind {
	case "text":
		ev.Text = held.Get("body").Str
	case "image", "video", "document", "audio", "sticker":
		ev.Text, ev.Attachments = held.Get("caption").Str, []channels.Attachment{attachmentOf(kind, held)}
	case "interactive":
		readInteractive(ev, held)
	case "button":
		ev.Text = held.Get("text").Str
	case "location":
		ev.Text = content.Location(held.Get("latitude").String(), held.Get("longitude").String(),
			held.Get("name").Str, held.Get("address").Str)
	case "contacts":
		ev.Text = cardsText(held)
	case "order":
		ev.Text = orderText(held)
	case "reaction":
		readReaction(ev, held)
	case "edit":
		if edited := held.Get("message"); edited.Get("type").Str != kind {
			read(ev, edited)
		}
		ev.Action, ev.MessageID, ev.Attachments = channels.Edit, held.Get("original_message_id").Str, nil
	case "revoke":
		ev.Action, ev.MessageID = channels.Delete, held.Get("original_message_id").Str
	default:
		ev.Unreadable = "a WhatsApp message of the type " + cmp.Or(held.Get("type").Str, kind)
	}
	ev.Context = append(ev.Context, contextOf(m)...)
}

func readInteractive(ev *channels.Event, held gjson.Result) {
	kind := held.Get("type").Str
	switch reply := held.Get(gjson.Escape(kind)); kind {
	case "button_reply", "list_reply":
		ev.Text = reply.Get("title").Str
		if token, isOurs := strings.CutPrefix(reply.Get("id").Str, choicePrefix); isOurs {
			ev.Pressed, ev.RepliesTo = token, ""
		}
	case "nfm_reply":
		ev.Text = "A form was filled in: " + reply.Get("response_json").Str
	default:
		ev.Unreadable = "a WhatsApp answer of the type " + kind
	}
}

func readReaction(ev *channels.Event, held gjson.Result) {
	ev.Text, ev.RepliesTo = held.Get("emoji").Str, held.Get("message_id").Str
	ev.Aside, ev.KnownOnly = "it is a reaction", true
	if ev.Text == "" {
		ev.Ignore = "a reaction was taken back"
	}
}

func contextOf(m gjson.Result) (context []channels.Excerpt) {
	if m.Get("context.forwarded").Bool() || m.Get("context.frequently_forwarded").Bool() {
		context = append(context, channels.Excerpt{Kind: channels.Forward})
	}
	if product := m.Get("context.referred_product.product_retailer_id").Str; product != "" {
		context = append(context, channels.Excerpt{Kind: channels.Embed, Title: "Product", Text: product})
	}
	if ad := m.Get("referral"); ad.Exists() {
		title := payload.Join(": ", "The ad or post that they came from", ad.Get("headline").Str)
		context = append(context, channels.Excerpt{
			Kind: channels.Embed, Title: title, URL: ad.Get("source_url").Str, Text: ad.Get("body").Str,
		})
	}
	return context
}

func cardsText(cards gjson.Result) string {
	var all []string
	for _, card := range cards.Array() {
		lines := []string{"Contact: " + card.Get("name.formatted_name").Str, card.Get("org.company").Str}
		for _, path := range []string{"phones.#.phone", "emails.#.email", "urls.#.url"} {
			for _, value := range card.Get(path).Array() {
				lines = append(lines, value.Str)
			}
		}
		for _, place := range card.Get("addresses").Array() {
			var parts []string
			for _, part := range []string{"street", "zip", "city", "state", "country"} {
				parts = append(parts, place.Get(part).Str)
			}
			lines = append(lines, payload.Join(", ", parts...))
		}
		all = append(all, payload.Join("\n", lines...))
	}
	return strings.Join(all, "\n\n")
}

func orderText(order gjson.Result) string {
	lines := []string{order.Get("text").Str, "An order from the catalog:"}
	for _, item := range order.Get("product_items").Array() {
		lines = append(lines, fmt.Sprintf("- %s × %s at %s %s", item.Get("quantity"), item.Get("product_retailer_id"),
			item.Get("item_price"), item.Get("currency")))
	}
	return payload.Join("\n", lines...)
}
