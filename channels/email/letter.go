package email

import (
	"bytes"
	"cmp"
	"errors"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"

	"chatgateway/channels"
	"chatgateway/channels/email/internal/mimetext"
	"chatgateway/internal/lib/payload"
)

const (
	maxFiles       = 100
	maxReferences  = 20
	maxRecipients  = 20
	maxSubject     = 500
	maxName        = 200
	maxHeaderValue = 16 << 10
	originalName   = "original.eml"
	// madeUpDomain ends the id given to a message that came without one.
	madeUpDomain = "@no-id.invalid"
)

var (
	errNotMail = errors.New("the body is not a readable mail message")

	// An id is printable ASCII, so one that is cited back cannot break a header.
	bracketedID = payload.LazyPattern(`<([!-;=?-~]{1,250})>`)
	bareID      = payload.LazyPattern(`^[!-;=?-~]{1,250}$`)
	// leadingType rescues the type from a header whose parameters are malformed.
	leadingType = regexp.MustCompile(`^[\w.+-]+(/[\w.+-]+)?`)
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
	contents
	// original is the message as it came.
	original channels.Attachment
}

func parse(raw []byte) (*letter, error) {
	return (&partReader{left: newAllowance()}).letter(raw)
}

func (r *partReader) letter(raw []byte) (*letter, error) {
	asItCame := original(raw)
	if !bytes.Contains(raw, []byte("\n")) {
		raw = bytes.ReplaceAll(raw, []byte("\r"), []byte("\n")) // else all of it would be one header
	}
	root, fault := r.left.readParts(raw)
	if fault != nil {
		// Who wrote, and in which thread, is worth having without the body.
		var err error
		if root, err = newParser(plainOnly).ReadParts(bytes.NewReader(headerOf(raw))); err != nil {
			return nil, errNotMail
		}
	}
	header := root.Header
	get := headerReader(root)
	l := &letter{
		header: header, subject: payload.Clip(headerLine(mimetext.Header(get("Subject"))), maxSubject),
		from: first(addresses(get("From"))), replyTo: first(addresses(get("Reply-To"))),
		recipients: slices.Concat(addresses(get("To")), addresses(get("Cc"))),
		id:         first(messageIDs(header.Get("Message-Id"))), references: references(header),
		contents: r.read(root), original: asItCame,
	}
	if l.from.address == "" && l.automatic() == "" {
		l.from = cmp.Or(first(addresses(get("Sender"))), l.replyTo)
	}
	if fault != nil {
		l.loseBody(fault)
	}
	if l.id == "" {
		l.id = l.fingerprint() + madeUpDomain
	}
	return l, nil
}

// loseBody notes that only the header was read.
func (l *letter) loseBody(fault error) {
	l.unreadable = unreadableBody
	if errors.Is(fault, errPastLimit) {
		l.unreadable = unreadableShape
	}
	problem := "the body could not be decoded; see " + originalName
	l.files = append(l.files, channels.Attachment{Name: "body", Error: problem})
}

// headerReader returns header values as text. Bare bytes are in the charset of the body, if it names one.
func headerReader(root *enmime.Part) func(name string) string {
	label := ""
	if body := root.DepthMatchFirst(func(p *enmime.Part) bool { return p.FirstChild == nil && isText(p) }); body != nil {
		label = mimetext.Parameter(body.Header.Get("Content-Type"), "charset")
	}
	return func(name string) string {
		value := root.Header.Get(name)
		value = value[:min(len(value), maxHeaderValue)]
		if !utf8.ValidString(value) {
			value, _ = mimetext.Decode(label, []byte(value))
		}
		return value
	}
}

func newParser(readType enmime.CustomParseMediaType, more ...enmime.Option) *enmime.Parser {
	const storedErrors = 10
	keepPart := func(*enmime.Part, error) bool { return true } // see isUndecoded
	return enmime.NewParser(append(more,
		enmime.SkipMalformedParts(true), enmime.MultipartWOBoundaryAsSinglePart(true), enmime.MaxMIMEParts(maxParts),
		enmime.SetReadPartErrorPolicy(keepPart), enmime.MaxStoredPartErrors(storedErrors),
		enmime.DisableCharacterDetection(true), enmime.SetCustomParseMediaType(readType),
	)...)
}

// mediaType never fails, since the parser would drop the part. It calls every part UTF-8, which the
// parser leaves as it is: a file keeps its bytes, and text is decoded in one place.
func mediaType(value string) (kind string, params map[string]string, invalid []string, _ error) {
	kind, params, invalid, err := mediatype.Parse(value)
	if err != nil {
		kind, params = strings.ToLower(leadingType.FindString(value)), map[string]string{}
	}
	if strings.HasPrefix(kind, "multipart/") && params["boundary"] == "" {
		params["boundary"] = mimetext.Parameter(value, "boundary")
	}
	if kind == "text" {
		kind = plainType
	}
	if params != nil {
		params["charset"] = "utf-8"
	}
	return kind, params, invalid, nil
}

// withoutMboxLine drops the "From " line that a delivery agent's pipe puts first.
func withoutMboxLine(raw []byte) []byte {
	raw = bytes.TrimPrefix(raw, []byte(byteOrderMark))
	if bytes.HasPrefix(raw, []byte("From ")) {
		_, raw, _ = bytes.Cut(raw, []byte("\n"))
	}
	return raw
}

// headerOf returns raw's header as that of an empty plain message. Long fields are cut, so that they hide no other.
func headerOf(raw []byte) []byte {
	header := []byte("Content-Type: text/plain\r\n")
	room := maxHeaderValue
	for line := range bytes.Lines(withoutMboxLine(raw)) {
		line = bytes.TrimRight(line, "\r\n")
		if len(line) == 0 || len(header) > maxHeaderBytes/2 {
			break
		}
		if folded := line[0] == ' ' || line[0] == '\t'; !folded {
			room = maxHeaderValue
		}
		if room > 0 {
			header = append(append(header, line[:min(len(line), room)]...), "\r\n"...)
			room -= len(line)
		}
	}
	return append(header, "\r\n"...)
}

// fingerprint leaves out the trace headers, which differ between two deliveries of one message.
func (l *letter) fingerprint() string {
	parts := []string{
		l.from.key(), l.header.Get("Date"), l.subject, strings.Join(l.references, " "), strings.TrimSpace(l.body),
	}
	for _, file := range l.files {
		parts = append(parts, file.Name, digest(string(file.Data)))
	}
	return digest(parts...)
}

// unread names what a person must look at, because the gateway could not read it.
func (l *letter) unread() string {
	if l.original.Error != "" {
		return unreadableSize
	}
	return l.unreadable
}

func original(raw []byte) channels.Attachment {
	return channels.Attachment{Name: originalName, ContentType: "message/rfc822", Size: int64(len(raw)), Data: raw}
}

func messageIDs(value string) (ids []string) {
	const mostRead = 1000
	for _, match := range bracketedID().FindAllStringSubmatch(value, mostRead) {
		ids = append(ids, match[1])
	}
	value = strings.TrimSpace(value)
	if len(ids) == 0 && bareID().MatchString(value) {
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

func first[T any](list []T) (value T) {
	if len(list) > 0 {
		return list[0]
	}
	return value
}
