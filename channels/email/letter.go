package email

import (
	"bytes"
	"errors"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"

	"chatgateway/channels"
	"chatgateway/internal/payload"
)

const (
	maxParts      = 1000
	maxFiles      = 100
	maxReferences = 20
	maxRecipients = 20
	maxSubject    = 500
	maxName       = 200
	originalName  = "original.eml"
	// madeUpDomain ends the id given to a message that came without one.
	madeUpDomain = "@no-id.invalid"
)

var (
	errNotMail = errors.New("the body is not a readable mail message")

	// An id is printable ASCII, so one that is cited back cannot break a header.
	bracketedID = regexp.MustCompile(`<([!-;=?-~]{1,250})>`)
	bareID      = regexp.MustCompile(`^[!-;=?-~]{1,250}$`)
	// lastAddress rescues the address from a header whose name is malformed.
	lastAddress = regexp.MustCompile(`<([^<>]+)>\s*$`)
)

// letter is a mail message, decoded.
type letter struct {
	header        textproto.MIMEHeader
	from, replyTo identity
	recipients    []identity
	subject       string
	// id and references have no angle brackets. The parent is the last reference.
	id         string
	references []string
	// body is the whole text, quotes included.
	body  string
	files []channels.Attachment
	// original is the message as it came.
	original channels.Attachment
}

func parse(raw []byte) (*letter, error) {
	envelope, err := readEnvelope(raw)
	broken := err != nil
	if broken {
		// Who wrote, and in which thread, is worth having without the body.
		if envelope, err = readEnvelope(headerOf(raw)); err != nil {
			return nil, errNotMail
		}
	}
	header := envelope.Root.Header
	l := &letter{
		header: header, subject: payload.Clip(oneLine(unicodeText(envelope.GetHeader("Subject"))), maxSubject),
		from: first(addresses(header.Get("From"))), replyTo: first(addresses(header.Get("Reply-To"))),
		recipients: slices.Concat(addresses(header.Get("To")), addresses(header.Get("Cc"))),
		id:         first(messageIDs(header.Get("Message-Id"))), references: references(header),
		body: bodyText(envelope.Root), files: files(envelope.Root), original: original(raw),
	}
	if broken {
		l.files = append(l.files, channels.Attachment{Name: "body", Error: "the body could not be decoded; see " + originalName})
	}
	if l.id == "" {
		l.id = l.fingerprint() + madeUpDomain
	}
	return l, nil
}

func readEnvelope(raw []byte) (*enmime.Envelope, error) {
	parser := enmime.NewParser(
		enmime.SkipMalformedParts(true), enmime.MultipartWOBoundaryAsSinglePart(true), enmime.MaxMIMEParts(maxParts),
		enmime.SetReadPartErrorPolicy(enmime.AllowCorruptTextPartErrorPolicy), enmime.MaxStoredPartErrors(1),
		enmime.DisableTextConversion(true), enmime.DisableCharacterDetection(true), enmime.SetCustomParseMediaType(mediaType),
	)
	return parser.ReadEnvelope(bytes.NewReader(withoutMboxLine(raw)))
}

// withoutMboxLine drops the "From " line that a delivery agent's pipe puts first.
func withoutMboxLine(raw []byte) []byte {
	raw = bytes.TrimPrefix(raw, []byte(byteOrderMark))
	if bytes.HasPrefix(raw, []byte("From ")) {
		_, raw, _ = bytes.Cut(raw, []byte("\n"))
	}
	return raw
}

// headerOf returns raw's header as that of an empty plain message.
func headerOf(raw []byte) []byte {
	header := []byte("Content-Type: text/plain\r\n")
	for line := range bytes.Lines(withoutMboxLine(raw)) {
		if len(bytes.TrimRight(line, "\r\n")) == 0 {
			break
		}
		header = append(header, line...)
	}
	return append(header, "\r\n"...)
}

// fingerprint leaves out the trace headers, which differ between two deliveries of one message.
func (l *letter) fingerprint() string {
	parts := []string{l.from.key(), l.header.Get("Date"), l.subject, strings.Join(l.references, " "), strings.TrimSpace(l.body)}
	for _, file := range l.files {
		parts = append(parts, file.Name, digest(string(file.Data)))
	}
	return digest(parts...)
}

func original(raw []byte) channels.Attachment {
	return channels.Attachment{Name: originalName, ContentType: "message/rfc822", Size: int64(len(raw)), Data: raw}
}

// addresses returns the usable addresses in a header.
func addresses(value string) (found []identity) {
	value = unicodeText(value)
	list, err := enmime.ParseAddressList(value)
	if match := lastAddress.FindStringSubmatch(value); err != nil && match != nil {
		list, _ = enmime.ParseAddressList(match[1])
	}
	for _, a := range list {
		if isPlain(a.Address) && len(found) < maxRecipients {
			found = append(found, identity{name: payload.Clip(oneLine(a.Name), maxName), address: a.Address})
		}
	}
	return found
}

func messageIDs(value string) (ids []string) {
	const mostRead = 1000
	for _, match := range bracketedID.FindAllStringSubmatch(value, mostRead) {
		ids = append(ids, match[1])
	}
	if value = strings.TrimSpace(value); len(ids) == 0 && bareID.MatchString(value) {
		return []string{value}
	}
	return ids
}

func references(header textproto.MIMEHeader) []string {
	ids := messageIDs(header.Get("References"))
	if parent := first(messageIDs(header.Get("In-Reply-To"))); parent != "" && !slices.Contains(ids, parent) {
		ids = append(ids, parent)
	}
	return shortened(ids)
}

// shortened keeps a thread's root and its latest messages.
func shortened(ids []string) []string {
	if len(ids) <= maxReferences {
		return ids
	}
	return slices.Concat(ids[:1], ids[len(ids)-maxReferences+1:])
}

// unicodeText reads bytes that came without a charset.
func unicodeText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return payload.Text([]byte(s))
}

func first[T any](list []T) (value T) {
	if len(list) > 0 {
		return list[0]
	}
	return value
}
