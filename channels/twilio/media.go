package twilio

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const (
	maxFetched   = 25 << 20
	maxRedirects = 3
	// A contact card is read within these bounds, before its webhook is answered.
	maxCard  = 256 << 10
	cardTime = 3 * time.Second
)

// attachmentAt refers to a file by its address, which lasts until the message is deleted at Twilio.
func (a *adapter) attachmentAt(address, contentType string) channels.Attachment {
	kind, _, _ := strings.Cut(contentType, "/")
	if isCard(contentType) {
		kind = "contact"
	}
	file := channels.Attachment{Name: content.NameFor(kind, contentType), ContentType: contentType, Ref: address}
	if !strings.HasPrefix(address, a.APIURL+"/") {
		file.Ref, file.Error = "", "the file is not at Twilio's API; if the account is in another region, set api_url"
	}
	return file
}

func isCard(contentType string) bool { return strings.HasSuffix(contentType, "vcard") }

// readCards adds what each contact card says, for whoever cannot open the file.
func (a *adapter) readCards(ctx context.Context, ev *channels.Event) {
	ctx, cancel := context.WithTimeout(ctx, cardTime)
	defer cancel()
	for _, file := range ev.Attachments {
		if !isCard(file.ContentType) || file.Ref == "" {
			continue
		}
		if card, err := a.download(ctx, file.Ref, maxCard); err == nil {
			ev.Context = append(ev.Context, channels.Excerpt{Kind: channels.Embed, Title: "Contact", Text: cardText(card)})
		}
	}
}

// cardText keeps the lines of a vCard that say who someone is and how to reach them.
func cardText(card []byte) string {
	unfolded := strings.NewReplacer("\r\n ", "", "\n ", "").Replace(payload.Text(card))
	var lines []string
	for line := range strings.Lines(unfolded) {
		property, value, _ := strings.Cut(line, ":")
		name, _, _ := strings.Cut(property, ";")
		switch strings.ToUpper(name[strings.LastIndex(name, ".")+1:]) { // a phone may put a group before the name
		case "FN", "ORG", "TEL", "EMAIL", "URL", "ADR":
			lines = append(lines, payload.OneLine(strings.NewReplacer(`\,`, ",", `\n`, " ", ";", " ").Replace(value)))
		}
	}
	return payload.Join("\n", lines...)
}

func (a *adapter) Fetch(ctx context.Context, address string) ([]byte, error) {
	return a.download(ctx, address, maxFetched)
}

// download follows Twilio to its file servers, which get no credentials.
func (a *adapter) download(ctx context.Context, address string, most int64) ([]byte, error) {
	for range maxRedirects + 1 {
		request := httpcall.Request{Method: http.MethodGet, URL: address}
		if strings.HasPrefix(address, a.APIURL+"/") {
			request.Header = a.authorization()
		}
		resp, err := remote.Do(ctx, a.client, request, most)
		switch {
		case err != nil:
			return nil, err
		case resp.OK() && resp.Cut:
			return nil, errors.New("the file broke off or is too large")
		case resp.OK():
			return resp.Body, nil
		case resp.Status/100 != 3:
			return nil, remote.Failure(resp, "Twilio", time.Now())
		}
		from, _ := url.Parse(address) // it has just been called
		next, err := from.Parse(resp.Header.Get("Location"))
		if err != nil || (next.Scheme != "https" && next.Scheme != from.Scheme) {
			return nil, errors.New("the gateway was sent on to an address that is not https")
		}
		address = next.String()
	}
	return nil, errors.New("the gateway was sent on too many times")
}
