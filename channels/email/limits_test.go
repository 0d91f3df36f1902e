package email

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/testkit/heaptest"
	"chatgateway/internal/testkit/need"
)

const (
	oddSize  = 2 << 20
	aReply   = fromAnn + "\r\nSubject: Re: Odd\r\n"
	asBase64 = "Content-Transfer-Encoding: base64\r\n\r\n"
	inHTML   = "Content-Type: text/html\r\n\r\n"
)

func filled(unit string) string { return strings.Repeat(unit, oddSize/len(unit)) }

// within puts a part into so many multiparts.
func within(depth int, part string) string {
	var opening, closing string
	for i := range depth {
		opening += fmt.Sprintf("Content-Type: multipart/mixed; boundary=b%dx\r\n\r\n--b%dx\r\n", i, i)
		closing = fmt.Sprintf("\r\n--b%dx--\r\n", i) + closing
	}
	return opening + part + closing
}

func beside(n int, part string) string {
	return mixed + "\r\n\r\n" + strings.Repeat("--b\r\n"+part+"\r\n", n) + "--b--"
}

func TestOddMailCostsInLineWithItsLength(t *testing.T) {
	need.FullRun(t)
	file := "Content-Type: image/png\r\n" + asBase64 + filled(strings.Repeat("A", 76)+"\r\n")
	strayMail := "Content-Type: message/rfc822\r\n\r\n" + aReply + asBase64 + "SGkh" + strings.Repeat("!", maxStrayBytes/2)
	longType := "Content-Type: a/b" + strings.Repeat("; a="+strings.Repeat("x", 100), 90) + "\r\n\r\nx"
	for name, c := range map[string]struct{ mail, unreadable string }{
		"not base64":            {asBase64 + filled("!"), unreadableShape},
		"not base64, attached":  {beside(maxEnclosed, strayMail), unreadableShape},
		"300 parts deep":        {within(300, file), unreadableShape},
		"deep and never closed": {strings.Split(within(maxDepth, "\r\nx"), "\r\n--b9x--")[0], ""},
		"one part too deep":     {within(maxDepth+1, "\r\nx"), unreadableShape},
		"5 parts deep":          {within(5, file), ""},
		"25,000 parameters": {
			"Content-Type: text/plain" + strings.Repeat(";a=b", 25_000) + "\r\n\r\nx", unreadableShape,
		},
		"many long types":         {beside(20, longType), unreadableShape},
		"many parts":              {beside(oddSize/10, "\r\nx"), unreadableShape},
		"many fields":             {filled("A:\n") + "\nx", unreadableShape},
		"many fields in a part":   {within(2, filled("A:\n")+"\nx"), unreadableShape},
		"a signature, and no gap": {within(1, "\r\nHi\r\n-- \r\n"+filled("a line of a log, and then some more\r\n")), ""},
		"many lines":              {"\r\n" + filled(">\nx\n"), ""},
		"deep HTML":               {inHTML + filled("<blockquote>") + "x", ""},
	} {
		raw := []byte(aReply + c.mail)
		var ev channels.Event
		heaptest.AtMost(t, name, 40*oddSize, func() { ev = receive(t, raw) })
		equal(t, name, ev.Unreadable, c.unreadable)
		equal(t, name+": the party", ev.Party.ID, "ann@example.org")
		equal(t, name+": it is kept", bytes.Equal(ev.Attachments[len(ev.Attachments)-1].Data, raw), true)
	}
}

func TestAHugeFieldHidesNoSender(t *testing.T) {
	ev := receive(t, []byte("References: <a@b>\r\n"+filled(" <a@b>\r\n")+aReply+"\r\nHi"))
	equal(t, "unreadable", ev.Unreadable, unreadableShape)
	equal(t, "party", ev.Party.ID, "ann@example.org")
}

func TestAHugeTagEndsTheTextUnlessItIsAPicture(t *testing.T) {
	picture := `<img src="data:image/png;base64,` + filled("AAAA") + `">`
	equal(t, "a picture", receive(t, []byte(aReply+inHTML+"See"+picture+" this")).Text, "See this")
	equal(t, "attributes", receive(t, []byte(aReply+inHTML+"See<a "+filled("b ")+"> this")).Text, "See"+cutMark)
}

func TestAReplyOfTooManyLinesStaysWhole(t *testing.T) {
	body := "Hi\n\nOn 1 May 2024 at 10:00, Help <help@example.com> wrote:\n" + strings.Repeat("> a\n", 20_000) + "Bye"
	equal(t, "it is whole", receive(t, []byte(aReply+"\r\n"+body)).Text == body, true)
}

func TestATextTooLongToDecodeSaysSo(t *testing.T) {
	need.FullRun(t)
	spaces := strings.Repeat(" ", maxText/2) + "<b>"
	ev := receive(t, []byte(aReply+inHTML+"Grün"+strings.Repeat(spaces, 9)+"more"))
	equal(t, "HTML", ev.Text, "Grün"+cutMark)
	packed := winmail(tnefAttribute{1, 0x0002800c, strings.Repeat("x", maxSource+1)})
	equal(t, tnefName, withParts(t, packed).Unreadable, unreadableTNEF)
}
