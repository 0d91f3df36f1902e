package payload

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const replacement = "\uFFFD"

// UTF8 reads what a platform or an agent sent.
func UTF8(raw []byte) string { return Clean(strings.TrimPrefix(string(raw), "\uFEFF")) }

// Text reads what a person saved: UTF-8, UTF-16 or Windows-1252, with or without a byte order mark.
func Text(raw []byte) string {
	decoder := unicode.BOMOverride(encodingWithoutMark(raw).NewDecoder())
	text, _, _ := transform.String(decoder, string(raw)) // these decoders replace what they cannot read
	return Clean(text)
}

// encodingWithoutMark stands in for charset.DetermineEncoding, which reads only the
// first 1,024 bytes and takes UTF-8 for Windows-1252 whenever those are ASCII.
func encodingWithoutMark(raw []byte) encoding.Encoding {
	switch {
	case startsWithTwoWide(raw, 1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case startsWithTwoWide(raw, 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case utf8.Valid(raw), utf8.RuneCount(raw) < len(raw): // one multi-byte character shows damaged UTF-8
		return encoding.Nop
	}
	return charmap.Windows1252
}

// startsWithTwoWide reports whether each of the first two pairs of bytes has its only zero at the given place.
func startsWithTwoWide(raw []byte, zero int) bool {
	return len(raw) >= 4 && raw[zero] == 0 && raw[zero+2] == 0 && bytes.Count(raw[:4], []byte{0}) == 2
}

// Clean makes s storable in both databases: valid UTF-8 without NUL.
func Clean(s string) string {
	if !utf8.ValidString(s) { // many times quicker than the repair
		s = strings.ToValidUTF8(s, replacement)
	}
	return strings.ReplaceAll(s, "\x00", replacement)
}

// OneLine puts one space for each run of white space, and none at the ends.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Clip cleans s and shortens it to at most limit code points.
func Clip(s string, limit int) string {
	s = Clean(s)
	if len(s) <= limit || utf8.RuneCountInString(s) <= limit {
		return s
	}
	for i := range s {
		limit--
		if limit == 0 {
			return s[:i] + "…"
		}
	}
	return ""
}

// Join joins the texts that are not empty.
func Join(between string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), between)
}
