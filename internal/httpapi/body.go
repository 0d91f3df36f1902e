package httpapi

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/budget"
	"chatgateway/internal/lib/payload"
)

const (
	defaultMaxBody = 1 << 20

	// A body gets bodyTime, and a second more for each minBodyRate bytes that have arrived.
	bodyTime    = 10 * time.Second
	minBodyRate = 256 << 10

	firstRead = 2 << 10
)

// readBody returns the request's body, once there is also room to parse it.
func (s *server) readBody(c echo.Context, from *budget.Budget, limit int64) ([]byte, error) {
	hold := from.Empty()
	memoryOf(c).body = hold
	body, err := receive(c, hold, limit)
	if err == nil && len(body) > budget.Free {
		err = awaitWork(c, s.Memory.Parsing, parsingCost*len(body))
	}
	if err != nil {
		hold.Release()
		return nil, err
	}
	return body, nil
}

// receive takes memory as a large body's bytes arrive, so the promise of one costs nothing.
func receive(c echo.Context, hold *budget.Hold, limit int64) ([]byte, error) {
	r, began := c.Request(), time.Now()
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	most := limit + 1 // one byte more shows the end, or the excess
	if r.ContentLength >= 0 {
		most = r.ContentLength + 1
	}
	control := http.NewResponseController(c.Response().Writer)
	var body []byte
	for {
		if len(body) == cap(body) {
			room := nextRoom(int64(cap(body)), most)
			if err := hold.Resize(int(room)); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, room), body...)
		}
		_ = control.SetReadDeadline(bodyDeadline(began, len(body))) // not every writer has one
		n, err := r.Body.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		switch {
		case int64(len(body)) > limit:
			return nil, tooLarge(limit)
		case errors.Is(err, io.EOF):
			_ = control.SetReadDeadline(time.Time{})
			return body, nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			const detail = "the body did not arrive in time; send it again, faster"
			return nil, &problem{Status: http.StatusRequestTimeout, Code: "too_slow", Detail: detail}
		case err != nil:
			return nil, channels.Refuse(channels.Malformed, "the body broke off; send it again")
		}
	}
}

// bodyDeadline returns when more of a body must have come.
func bodyDeadline(began time.Time, arrived int) time.Time {
	return began.Add(bodyTime + time.Duration(arrived/minBodyRate)*time.Second)
}

// nextRoom returns the size that a full buffer grows to. A small body gets all its room at once.
func nextRoom(room, most int64) int64 {
	if most <= budget.Free {
		return most
	}
	return min(most, max(firstRead, 4*room))
}

func tooLarge(limit int64) error {
	return channels.Refuse(channels.TooLarge, "the body may have %d bytes; send less", limit)
}

// decode reads an optional JSON object into target. An unknown field is refused:
// a misspelt "note" must not send the text to the party.
func decode[T any](s *server, c echo.Context, target *T) error {
	return decodeUpTo(s, c, defaultMaxBody, target)
}

func decodeUpTo[T any](s *server, c echo.Context, limit int64, target *T) error {
	body, err := s.readBody(c, s.Memory.Bodies, limit)
	text := payload.Text(body)
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	return decodeText(text, target)
}

func decodeText[T any](text string, target *T) error {
	parsed, err := payload.JSON(text)
	if err != nil {
		return channels.Refuse(channels.Malformed, "%v; send a JSON object", err)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		return refuseFields(err)
	}
	return checkFieldsOnce(parsed)
}

// refuseFields explains why valid JSON does not fit a route.
func refuseFields(err error) error {
	if _, bad := errors.AsType[base64.CorruptInputError](err); bad {
		return channels.Refuse(channels.Malformed, content.NotBase64)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.TrimSpace("the body's " + content.FieldName(wrong))
		return channels.Refuse(channels.Malformed, "%s cannot be a JSON %s; /openapi.json gives its type", field, wrong.Value)
	}
	cause := payload.Clip(strings.TrimPrefix(err.Error(), "json: "), 200)
	return channels.Refuse(channels.Malformed, "%s; /openapi.json lists this route's fields", cause)
}
