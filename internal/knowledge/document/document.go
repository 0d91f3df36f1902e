// Package document reads a page of documentation, in any common format, as passages of Markdown under its headings.
package document

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"chatgateway/internal/lib/panics"
	"chatgateway/internal/lib/payload"
)

// MaxBytes bounds one file or page.
const MaxBytes = 32 << 20

// ErrTooLarge says that one is past [MaxBytes].
var ErrTooLarge = fmt.Errorf("it is over %d MiB; split it", MaxBytes>>20)

// WebAddress returns an address that a reader can open, or "".
func WebAddress(u *url.URL) string {
	if u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "mailto" {
		return ""
	}
	return u.String()
}

// Document is one page.
type Document struct {
	Path  string `json:"path"`
	Title string `json:"title"`
	// URL is empty if nobody can open the page.
	URL      string    `json:"url"`
	Passages []Passage `json:"passages"`
}

// Passage is a section, or a piece of a long one.
type Passage struct {
	// Headings lead from below the title to the section.
	Headings []string `json:"headings"`
	Anchor   string   `json:"anchor"`
	// Text is Markdown.
	Text string `json:"text"`
}

// Link returns the address of a passage, or "".
func (d *Document) Link(p Passage) string {
	if d.URL == "" || p.Anchor == "" {
		return d.URL
	}
	return d.URL + "#" + (&url.URL{Fragment: p.Anchor}).EscapedFragment()
}

// Size returns the bytes of its text.
func (d *Document) Size() (size int) {
	for _, p := range d.Passages {
		size += len(p.Text)
	}
	return size
}

// Source is a file or a page as it was found.
type Source struct {
	Path string
	// Format is a file's ending, in lower case.
	Format string
	Data   []byte
	// Locate returns where a reader finds what the page links to, or "". An empty target is the page itself.
	Locate func(target string) string
	// Moves says that a slug in its front matter changes its address.
	// One with a slash in front starts at Root, as in "../".
	Moves bool
	Root  string
}

// Skipped is a file or a page that could not be read.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// page is a format's reading of a source.
type page struct {
	root *html.Node
	// title and address are what it says of itself.
	title, address string
}

// Reader reads one source after another. Its zero value is ready, and it must be closed.
type Reader struct{ pdfs pdfReader }

// Close frees what reading has left in memory.
func (r *Reader) Close() { r.pdfs.close() }

const pdfFormat = ".pdf"

var textFormats = map[string]func([]byte) (page, error){
	".md": fromMarkdown, ".markdown": fromMarkdown, ".mdx": fromMDX, ".rst": fromReST,
	".txt": fromText, ".html": fromHTML, ".htm": fromHTML,
}

func (r *Reader) parse(ctx context.Context, s Source) (page, error) {
	if s.Format == pdfFormat {
		return r.pdfs.read(ctx, s.Data)
	}
	return textFormats[s.Format](s.Data)
}

// Format returns the format of a file, or "" if it is no document.
func Format(name string) string {
	if ending := strings.ToLower(path.Ext(name)); ending == pdfFormat || textFormats[ending] != nil {
		return ending
	}
	return ""
}

const maxHeading = 200

// Read returns a source's passages, or says why it has none.
func (r *Reader) Read(ctx context.Context, s Source) (d *Document, err error) {
	defer func() {
		if p := recover(); p != nil {
			d, err = nil, panics.Brief("the reader of "+s.Format+" files", p)
		}
	}()
	p, err := r.parse(ctx, s)
	if err != nil {
		return nil, err
	}
	headings := takeHeadings(p.root)
	relink(p.root, s.Locate)
	text, err := toMarkdown(p.root)
	if err != nil {
		return nil, err
	}
	if isGarbled(text) {
		return nil, errors.New("it is not text, or not in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
	}
	d = &Document{Path: s.Path, URL: s.address(p.address)}
	d.Title = cmp.Or(p.title, firstTitle(headings), titleOfFile(s.Path))
	d.Title = payload.Clip(payload.OneLine(d.Title), maxHeading)
	d.Passages = passagesOf(text, headings, d.Title)
	if len(d.Passages) == 0 {
		return nil, errors.New("it has no text of its own")
	}
	return d, nil
}

// isGarbled knows bytes that are no text, and Cyrillic or Greek that was read as Windows-1252, by their letters.
func isGarbled(text string) bool {
	var lost, accented, letters int
	for _, r := range text {
		switch {
		case r == unicode.ReplacementChar:
			lost++
		case r >= 'À' && r <= 'ÿ':
			accented++
		case unicode.IsLetter(r):
			letters++
		}
	}
	return lost > len(text)/50 && lost > 1 || accented > 5+letters
}

func (s Source) address(slug string) string {
	if rest, fromRoot := strings.CutPrefix(slug, "/"); fromRoot {
		slug = s.Root + rest
	}
	if !s.Moves {
		slug = ""
	}
	return s.Locate(slug)
}

func firstTitle(headings []heading) string {
	if len(headings) > 0 && headings[0].level == 1 {
		return headings[0].text
	}
	return ""
}

func titleOfFile(name string) string {
	name = strings.TrimSuffix(path.Base(name), path.Ext(name))
	return strings.NewReplacer("-", " ", "_", " ").Replace(name)
}

// lines reads what a person saved, with any line ending.
func lines(data []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(payload.Text(data)) + "\n"
}
