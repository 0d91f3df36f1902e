package document

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/ledongthuc/pdf"
	"golang.org/x/net/html"

	"chatgateway/internal/lib/payload"
)

func fromText(data []byte) (page, error) {
	root, err := parseHTML(paragraphs(lines(data)))
	return page{root: root}, err
}

func paragraphs(text string) string {
	return "<p>" + strings.NewReplacer("\n\n", "<p>", "\n", "<br>").Replace(html.EscapeString(text))
}

const (
	maxPDFPages = 5000
	// maxPDFTime bounds one file, since a page can take a third of a second.
	maxPDFTime = 5 * time.Minute
)

// fromPDF makes a section of each page, since a PDF's headings are only large letters.
func fromPDF(data []byte) (page, error) {
	file, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return page{}, errors.New("it is damaged, locked or no PDF; save it again without a password")
	}
	if file.NumPage() > maxPDFPages {
		return page{}, fmt.Errorf("it has over %d pages; split it", maxPDFPages)
	}
	var out strings.Builder
	for n, began := 1, time.Now(); n <= file.NumPage(); n++ {
		if out.Len() > MaxBytes || time.Since(began) > maxPDFTime {
			return page{}, fmt.Errorf("it is too much to read, at page %d; split it, or save it as text", n)
		}
		if text := textOf(file.Page(n).Content().Text); strings.TrimSpace(text) != "" {
			fmt.Fprintf(&out, `<h2 id="page=%d">Page %[1]d</h2>%s`, n, paragraphs(payload.Clean(text)))
		}
	}
	if out.Len() == 0 {
		return page{}, errors.New("it has no text, as with a scan; run it through OCR")
	}
	root, err := parseHTML(out.String())
	return page{root: root, title: payload.Clean(file.Trailer().Key("Info").Key("Title").Text())}, err
}

// textOf joins letters by where they stand, since a PDF need not hold spaces or line ends.
func textOf(letters []pdf.Text) string {
	const wordGap, lineGap, paragraphGap = 0.15, 0.5, 1.6 // in heights of a letter
	var out strings.Builder
	var last pdf.Text
	for _, letter := range letters {
		if letter.S == "\n" || letter.S == "\uFFFD" {
			continue
		}
		height := max(math.Abs(letter.FontSize), 1)
		switch down := math.Abs(last.Y-letter.Y) / height; {
		case down > paragraphGap:
			out.WriteString("\n\n")
		case down > lineGap, last.W > 0 && letter.X-last.X-last.W > wordGap*height:
			out.WriteByte(' ')
		}
		out.WriteString(letter.S)
		last = letter
	}
	return out.String()
}
