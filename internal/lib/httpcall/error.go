package httpcall

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"syscall"
)

// Kind says how far a call got that brought no answer.
type Kind int

// The kinds. Only after TimedOut and Broken may the request have arrived.
const (
	BadURL Kind = iota
	NoFileDescriptors
	NotConnected
	TimedOut
	Broken
)

// Error is a call that brought no answer. Of the URL it shows only the host.
type Error struct {
	Kind  Kind
	host  string
	cause string
}

func newError(err error, host string, connected bool) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	kind := Broken
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		kind = NoFileDescriptors
	case !connected:
		kind = NotConnected
	case errors.Is(err, context.DeadlineExceeded):
		kind = TimedOut
	}
	return &Error{Kind: kind, host: host, cause: cause(err)}
}

func (e *Error) Error() string {
	switch e.Kind {
	case BadURL:
		return "the configured address is not a valid URL"
	case NoFileDescriptors, NotConnected:
		return fmt.Sprintf("cannot connect to %s: %s", e.host, e.cause)
	case TimedOut:
		return e.host + " did not answer in time"
	default:
		return fmt.Sprintf("the connection to %s broke before it answered: %s", e.host, e.cause)
	}
}

// cause stops where net/http starts to quote a broken answer, which may echo the request.
func cause(err error) string {
	words, _, _ := strings.Cut(err.Error(), `"`)
	return strings.TrimRight(words, ": ")
}
