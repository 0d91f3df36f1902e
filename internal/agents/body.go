package agents

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/lib/payload"
)

// Bounds on a service's answer, which holds much beside its text.
const (
	// MaxDocumentBytes bounds one JSON document: a whole answer, or an event of a stream.
	MaxDocumentBytes = 8 << 20
	// maxStreamBytes bounds a stream, where each word comes in its own envelope.
	maxStreamBytes = 64 << 20
)

// Body is a service's answer. Its form is told from its bytes, since servers and proxies mislabel it.
type Body struct {
	io.Closer
	who    string
	limit  *io.LimitedReader
	reader *bufio.Reader
}

func newBody(who string, body io.ReadCloser) *Body {
	limit := &io.LimitedReader{R: body, N: maxStreamBytes + 1}
	return &Body{Closer: body, who: who, limit: limit, reader: bufio.NewReader(limit)}
}

// first skips white space and a byte order mark, and returns the byte that follows.
func (b *Body) first() (byte, error) {
	for {
		c, err := b.reader.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return 0, Fail("%s answered with no body; check that url is right and that it sends its answer", b.who)
		case err != nil:
			return 0, b.BrokeOff()
		case c == '<':
			return 0, Fail("%s answered with HTML, not JSON; check that url is its API and not a page or a sign-in", b.who)
		case strings.IndexByte(" \t\r\n\xef\xbb\xbf", c) < 0:
			return c, b.reader.UnreadByte()
		}
	}
}

// BrokeOff is the failure of an answer that ends before its protocol says that it is whole.
func (b *Body) BrokeOff() *Failure {
	if b.limit.N <= 0 {
		return Fail("the stream of %s is over %d bytes; have it answer more briefly", b.who, maxStreamBytes)
	}
	return Fail("the answer of %s broke off before its end; see its log, and the time-outs of any proxy before it", b.who)
}

func (b *Body) notJSON() *Failure {
	return Fail("%s answered with something other than JSON; check that url is its API", b.who)
}

// Documents yields each JSON document of the answer, whether that is one
// document, one to a line, or server-sent events. It ends after an error, and
// at an event "[DONE]".
func (b *Body) Documents() iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		if err := b.eachDocument(func(document gjson.Result) bool { return yield(document, nil) }); err != nil {
			yield(gjson.Result{}, err)
		}
	}
}

// FirstDocument returns the one document of what a post returned, and closes the body.
func FirstDocument(b *Body, err error) (first gjson.Result, _ error) {
	if err != nil {
		return first, err
	}
	defer b.Close()
	err = b.eachDocument(func(document gjson.Result) bool {
		first = document
		return false
	})
	return first, err
}

// eachDocument visits documents until they end, or visit wants no more.
func (b *Body) eachDocument(visit func(gjson.Result) (more bool)) error {
	first, err := b.first()
	if err != nil {
		return err
	}
	texts := eventData(b.reader)
	if opensDocument(first) {
		texts = jsonValues(b.reader)
	}
	found := false
	for text, err := range texts {
		if err != nil {
			return b.explain(err)
		}
		if text == endOfStream {
			return nil
		}
		document, err := payload.JSON(text)
		if err != nil {
			return b.notJSON()
		}
		found = true
		if !visit(document) {
			return nil
		}
	}
	if b.limit.N <= 0 {
		return b.BrokeOff()
	}
	if !found {
		return b.notJSON()
	}
	return nil
}

func (b *Body) explain(err error) *Failure {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return Fail("%s sent a JSON document of over %d bytes; have it send less", b.who, MaxDocumentBytes)
	case errors.Is(err, payload.ErrNotJSON) && b.limit.N > 0:
		return b.notJSON()
	default:
		return b.BrokeOff()
	}
}
