package httpapi

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/intake"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/budget"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/files"
	"chatgateway/internal/record/views"
	"chatgateway/internal/turns"

	"chatgateway/internal/lib/panics"
)

const unavailableRetry = 2 * time.Second

// problem is an error as RFC 9457 has it, with a stable code.
type problem struct {
	Status     int    `json:"status"`
	Title      string `json:"title"`
	Code       string `json:"code"`
	Detail     string `json:"detail"`
	Limit      string `json:"limit,omitempty"`
	LimitValue int64  `json:"limit_value,omitempty"`
	Actual     int64  `json:"actual,omitempty"`

	retryAfter time.Duration
}

func (p *problem) Error() string { return p.Detail }

func unavailable(detail string) *problem {
	return &problem{
		Status: http.StatusServiceUnavailable, Code: "unavailable",
		Detail: detail, retryAfter: unavailableRetry,
	}
}

// explain turns an error that a caller can act on into a problem, and any other into nil.
func explain(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if r, ok := errors.AsType[*channels.Refusal](err); ok {
		return &problem{
			Status: refusalStatus(r.Code), Code: string(r.Code), Detail: r.Detail,
			Limit: r.Limit, LimitValue: r.LimitValue, Actual: r.Actual, retryAfter: r.RetryAfter,
		}
	}
	noRoom := errors.Is(err, intake.ErrOverloaded) || errors.Is(err, budget.ErrSpent)
	if noRoom || errors.Is(err, intake.ErrQuarantineFull) {
		return unavailable(err.Error() + "; send it again later")
	}
	for _, known := range append(knownErrors(), accountErrors()...) {
		if errors.Is(err, known.err) {
			return &problem{Status: known.status, Code: known.code, Detail: cmp.Or(known.detail, err.Error())}
		}
	}
	return nil
}

// knownError says how another package's error is answered. Without a detail, its own text is shown.
type knownError struct {
	err    error
	status int
	code   string
	detail string
}

func knownErrors() []knownError {
	return []knownError{
		{echo.ErrNotFound, http.StatusNotFound, "not_found", "there is no such route; /openapi.json lists them"},
		{echo.ErrMethodNotAllowed, http.StatusMethodNotAllowed, "method_not_allowed",
			"the route takes another method; see the Allow header"},
		{stored.ErrNotFound, http.StatusNotFound, "not_found",
			"nothing that you may see has this id, or the link has expired"},
		{intake.ErrNotFound, http.StatusNotFound, "not_found", ""},
		{views.ErrBadQuery, http.StatusBadRequest, "malformed", ""},
		{desk.ErrInvalid, http.StatusBadRequest, "malformed", ""},
		{turns.ErrTooMany, http.StatusBadRequest, "malformed", ""},
		{desk.ErrOwnerOnly, http.StatusForbidden, "forbidden", ""},
		{handoff.ErrVersionConflict, http.StatusConflict, "version_conflict",
			"the handoff has changed since you read it; read the conversation again"},
		{handoff.ErrConfirmationRequired, http.StatusConflict, "confirmation_required",
			`another operator holds the conversation; send "confirm": true to take it from them`},
		{handoff.ErrNotHolder, http.StatusConflict, "not_holder",
			`only a request can be dismissed and only a held conversation handed back; for a colleague's, send "confirm": true`},
		{ledger.ErrNewMessages, http.StatusConflict, "new_messages",
			"there is something new after expected_seq; read the conversation again"},
		{ledger.ErrIDReused, http.StatusConflict, "event_conflict",
			"this id was already used for another text; give each message its own"},
		{ledger.ErrWrongState, http.StatusConflict, "wrong_state", ""},
		{ledger.ErrClosed, http.StatusConflict, "wrong_state", ""},
		{ledger.ErrNotAsked, http.StatusConflict, "wrong_state", ""},
		{desk.ErrCannotAddress, http.StatusUnprocessableEntity, "cannot_address", ""},
		{desk.ErrPlatform, http.StatusBadGateway, "platform_unavailable", ""},
		{ledger.ErrNotErasable, http.StatusConflict, "wrong_state", ""},
		{ledger.ErrNotRetryable, http.StatusConflict, "not_retryable", ""},
		{intake.ErrNotReleasable, http.StatusConflict, "not_releasable", ""},
		{turns.ErrLeaseLost, http.StatusConflict, "lease_lost",
			"this attempt is over: its lease ran out or passed to another; drop the work"},
		{turns.ErrCancelled, http.StatusConflict, "turn_cancelled",
			"the turn was cancelled, most likely by a takeover; drop the work"},
		{files.ErrGone, http.StatusBadGateway, "file_unavailable", ""},
	}
}

func refusalStatus(code channels.Code) int {
	switch code {
	case channels.BadSignature:
		return http.StatusUnauthorized
	case channels.UnknownChannel:
		return http.StatusNotFound
	case channels.TooLarge:
		return http.StatusRequestEntityTooLarge
	case channels.TooLong:
		return http.StatusUnprocessableEntity
	case channels.Banned, channels.Suspended:
		return http.StatusForbidden
	case channels.EventConflict, channels.OptedOut, channels.WindowClosed:
		return http.StatusConflict
	case channels.RateLimited:
		return http.StatusTooManyRequests
	default:
		return http.StatusBadRequest
	}
}

// answerError is the one place where errors become answers.
func (s *server) answerError(err error, c echo.Context) {
	p := s.problemOf(err, c)
	if c.Response().Committed {
		return
	}
	header := c.Response().Header()
	if p.retryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(math.Ceil(p.retryAfter.Seconds()))))
	}
	p.Title = http.StatusText(p.Status)
	_ = write(c, p.Status, "application/problem+json", p) // the client has gone
}

func (s *server) problemOf(err error, c echo.Context) *problem {
	if p := explain(err); p != nil {
		return p
	}
	return s.logUnexpected(err, c)
}

// logUnexpected logs a panic or a failure of the store. The caller learns only which it was, and to try again.
func (s *server) logUnexpected(err error, c echo.Context) *problem {
	if errors.Is(err, panics.ErrPanic) {
		s.logOf(c).Error("a request panicked, which is a bug in the gateway", "error", err)
		return unavailable("a bug in the gateway stopped this request; send it again, " +
			"and have the owner look up its X-Request-Id in the log")
	}
	if c.Request().Context().Err() == nil {
		s.logOf(c).Error("a request failed", "error", err)
	}
	return unavailable("the gateway cannot use its store just now; send the same request again")
}
