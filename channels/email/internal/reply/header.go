package reply

import (
	"regexp"
	"slices"
	"strings"

	"chatgateway/internal/lib/payload"
)

// A header block is known by its shape and by what it repeats of this mail. The labels serve where it repeats nothing.
var (
	field = payload.LazyPattern(`^\*{0,2}(\pL[\pL\pM .-]{0,24}?) ?\*{0,2}[:：]\*{0,2}\s*(.*)$`)

	fromLabel = regexp.MustCompile(`(?i)^(from|von|de|de la|da|van|från|fra|frá|od|lähettäjä|saatja|` +
		`feladó|kimden|gönderen|šalje|nuo|no|dari|từ|mittente|nadawca|от|от кого|отправитель|` +
		`від|від кого|` +
		`από|מאת|من|از|จาก|差出人|送信者|发件人|寄件者|寄件人|보낸 ?사람)$`)
	subjectLabel = regexp.MustCompile(`(?i)^(subject|betreff|objet|sujet|asunto|assunto|assumpte|oggetto|` +
		`onderwerp|ämne|emne|efni|aihe|teema|tema|tēma|temat|předmět|predmet|zadeva|tárgy|subiect|konu|` +
		`perihal|subjek|chủ đề|тема|относно|θέμα|נושא|الموضوع|موضوع|เรื่อง|` +
		`件名|主题|主旨|主題|제목)$`)
	trailingLabel = regexp.MustCompile(`(?i)^(to|cc|reply-to|an|à|para|aan|importance|importancia|wichtigkeit|` +
		`priorit[yäté]+|attachments)$`)

	titledRule = payload.LazyPattern(`^\*?[-_=]{2,} ?(\pL.{0,60}?) ?[-_=]{2,}\*?$`)
	original   = regexp.MustCompile(`(?i)^(original (message|mail|email)|reply message|` +
		`ursprüngliche nachricht|original-?nachricht|message (d['’]origine|original)|mail original|` +
		`mensaje original|mensagem original|messaggio originale|(oorspronkelijk|origineel) bericht|` +
		`ursprungligt meddelande|originalmeddelande|oprindelig meddelelse|opprinnelig melding|` +
		`alkuperäinen viesti|oryginalna wiadomość|wiadomość oryginalna|původní (zpráva|e-mail)|` +
		`eredeti üzenet|исходное сообщение|原始邮件|原始郵件|元のメッセージ|` +
		`원본 (메시지|메일))$`)
	forwarded = regexp.MustCompile(`(?i)forwarded|weitergeleitet|reenviad|transféré|réexpédié|transmis|` +
		`inoltrat|doorgestuurd|videresend|vidarebefordra|välitetty|edelleenlähetetty|encaminhad|przekaz|` +
		`přepos|preposla|proslije|továbbít|redirecțion|letil|leti başlangıcı|перес[ыи]?ла|` +
		`переадрес|` +
		`перенаправ|προωθ|שהועברה|转发|轉寄|転送|전달`)
)

const (
	minFields, maxFields = 3, 10
	// maxFolded is how many lines a wrapped list of recipients may take.
	maxFolded = 6
)

type headerField struct{ label, value string }

// headerAt reads the From, Sent and Subject lines that Outlook and others put above an earlier mail.
func (m Mail) headerAt(lines []line, i int) (boundary, bool) {
	first, ok := readField(lines[i])
	if !ok || !m.mayOpenHeader(first) {
		return boundary{}, false
	}
	fields, ends := m.readFields(lines, i)
	from := max(0, slices.IndexFunc(fields, func(f headerField) bool { return fromLabel.MatchString(f.label) }))
	subject := slices.IndexFunc(fields, m.isSubject)
	dated := slices.IndexFunc(fields, headerField.isDate)
	labelled := fromLabel.MatchString(fields[from].label)
	answered := m.isAddressedTo(fields[from].value)
	last := max(subject, dated, from)
	switch {
	case len(fields) < minFields, !labelled && subject == 0, from > 0 && !m.belongsAboveFrom(first, fields[1:]):
		return boundary{}, false
	case labelled && subject >= 0 && (dated >= 0 || len(fields) > minFields):
	case answered && dated > 0 && (subject > 0 || clock.MatchString(fields[dated].value)):
		last = max(last, min(len(fields)-1, minFields))
	default:
		return boundary{}, false
	}
	// What follows the header without a gap may be the mail's first line, so only what is known goes with it.
	for last+1 < len(fields) && trails(fields[last+1]) {
		last++
	}
	b := boundary{end: ends[last], author: fields[from].value, header: true}
	if subject >= 0 {
		b.subject = fields[subject].value
	}
	return b, true
}

func (m Mail) mayOpenHeader(f headerField) bool {
	return fromLabel.MatchString(f.label) || subjectLabel.MatchString(f.label) || f.label == "Date" ||
		m.isAddressedTo(f.value)
}

// belongsAboveFrom tells a header that begins with its subject or date from a line of the sender's right above one.
func (m Mail) belongsAboveFrom(f headerField, rest []headerField) bool {
	if subjectLabel.MatchString(f.label) {
		return !slices.ContainsFunc(rest, m.isSubject)
	}
	return f.isDate() && !slices.ContainsFunc(rest, headerField.isDate)
}

func trails(f headerField) bool {
	return trailingLabel.MatchString(f.label) || strings.HasSuffix(f.value, ">") && address.MatchString(f.value)
}

func (m Mail) isSubject(f headerField) bool {
	return subjectLabel.MatchString(f.label) || m.Subject != "" && strings.HasSuffix(f.value, m.Subject)
}

// isAddressedTo reports whether this mail goes to author, as a reply does.
func (m Mail) isAddressedTo(author string) bool {
	author = strings.ToLower(author)
	return slices.ContainsFunc(m.Recipients, func(recipient string) bool {
		recipient = strings.ToLower(recipient)
		return recipient != "" && (strings.Trim(author, `"' `) == recipient ||
			strings.Contains(recipient, "@") && strings.Contains(author, recipient))
	})
}

func (f headerField) isDate() bool { return len(f.value) <= maxPattern && date.MatchString(f.value) }

func readField(l line) (headerField, bool) {
	const maxLabel = 80
	if !strings.ContainsAny(l.text[:min(len(l.text), maxLabel)], ":：") {
		return headerField{}, false
	}
	match := field().FindStringSubmatch(l.text[:min(len(l.text), maxPattern)])
	if match == nil {
		return headerField{}, false
	}
	return headerField{match[1], match[2]}, true
}

// readFields returns the fields from lines[i] on, and the index of the line after each.
// HTML may give each a paragraph of its own, and plain text may wrap one.
func (m Mail) readFields(lines []line, i int) (fields []headerField, ends []int) {
	spaced := i+1 < len(lines) && lines[i+1].blank()
	for folded := 0; i < len(lines) && len(fields) < maxFields; i++ {
		f, ok := readField(lines[i])
		n := len(fields)
		switch {
		case ok:
			fields, ends, folded = append(fields, f), append(ends, i+1), 0
		case lines[i].blank() && spaced && ends[n-1] == i:
		case !lines[i].blank() && m.Subject != "" && strings.HasSuffix(fields[n-1].value+" "+lines[i].text, m.Subject) &&
			len(lines[i].text) < len(m.Subject):
			fields[n-1].value, ends[n-1] = fields[n-1].value+" "+lines[i].text, i+1
		case !lines[i].blank() && folded < maxFolded && wraps(lines[i-1], lines[i]) &&
			!subjectLabel.MatchString(fields[n-1].label):
			fields[n-1].value += " " + lines[i].text
			folded++
		default:
			return fields, ends
		}
	}
	return fields, ends
}

// ruleAt reads "----- Original Message -----" and its kin, with the header block below if there is one.
func (m Mail) ruleAt(lines []line, i int) (boundary, bool) {
	text := lines[i].text
	if len(text) > maxPattern || !strings.ContainsAny(text[:1], "*-_=") {
		return boundary{}, false
	}
	match := titledRule().FindStringSubmatch(text)
	if match == nil {
		return boundary{}, false
	}
	b, headed := m.headerBelow(lines, i)
	if !headed {
		b = boundaryBelowRule(lines, i)
	}
	if original.MatchString(match[1]) {
		return b, true
	}
	// A title that we do not know is taken for a forward's, since that cuts nothing.
	b.forward = forwarded.MatchString(match[1]) || headed && !m.isAddressedTo(b.author)
	return b, headed || b.forward
}

// boundaryBelowRule takes in a header that some phones write on one line.
func boundaryBelowRule(lines []line, i int) boundary {
	if i+1 < len(lines) {
		if f, ok := readField(lines[i+1]); ok && fromLabel.MatchString(f.label) {
			return boundary{end: i + 2, author: f.value, header: true}
		}
	}
	return boundary{end: i + 1, header: true}
}

// forwardAt reads "Begin forwarded message:" above a header block.
func (m Mail) forwardAt(lines []line, i int) (boundary, bool) {
	if l := lines[i]; !l.endsInColon() || len(l.text) > maxPattern || !forwarded.MatchString(l.text) {
		return boundary{}, false
	}
	b, headed := m.headerBelow(lines, i)
	if !headed {
		b.end = i + 1
	}
	b.forward = true
	return b, headed || strings.EqualFold(lines[i].text, "begin forwarded message:")
}

func (m Mail) headerBelow(lines []line, i int) (boundary, bool) {
	next := nextText(lines, i+1)
	if next == len(lines) {
		return boundary{}, false
	}
	return m.headerAt(lines, next)
}
