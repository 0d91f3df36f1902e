package httpapi

import (
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/record/views"
)

const (
	defaultPage = 50
	maxPage     = 500
	maxFilter   = 500
)

// call is an authenticated operator's request.
type call struct {
	echo.Context
	ctx      context.Context
	operator *auth.Operator
	id       string
	page     views.Page
	// caller is the operator with their account.
	caller accounts.Caller
}

func (s *server) asOperator(handle func(*call) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		caller, err := s.callerOf(c)
		if err != nil {
			return err
		}
		if err := refuseReadOnly(c, caller); err != nil {
			return err
		}
		if err := s.refuseUnknown(c); err != nil {
			return err
		}
		limit, err := count(c, "limit", defaultPage, 1)
		if err != nil {
			return err
		}
		if c.Request().Method == http.MethodGet {
			chargeAnswer(c, s.Memory.Answers)
			if err := awaitWork(c, s.Memory.Pages, pageCost); err != nil {
				return err
			}
		}
		page := views.Page{Limit: int(min(limit, maxPage)), Cursor: c.QueryParam("cursor")}
		operator := accounts.OperatorOf(caller.Member)
		return handle(&call{c, c.Request().Context(), operator, payload.Clean(c.Param("id")), page, caller})
	}
}

func count(c echo.Context, name string, fallback, least int64) (int64, error) {
	text := c.QueryParam(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least {
		return 0, channels.Refuse(channels.Malformed, "%s must be a whole number, %d or more", name, least)
	}
	return n, nil
}

func (c *call) filter(name string) string { return payload.Clip(c.QueryParam(name), maxFilter) }

// ok answers 200 with a result, or passes its error on.
func ok[T any](result T, err error) func(*call) error {
	return func(c *call) error {
		if err != nil {
			return err
		}
		return answer(c, http.StatusOK, result)
	}
}

// actionByID is what an operator does to, or asks about, one thing.
type actionByID[T any] func(context.Context, *auth.Operator, string) (T, error)

// workLister returns a page of turns, deliveries or quarantined events.
type workLister[T any] func(context.Context, *auth.Operator, views.WorkFilter, views.Page) (T, error)

func byID[T any](do actionByID[T]) func(*call) error {
	return func(c *call) error { return ok(do(c.ctx, c.operator, c.id))(c) }
}

func listWork[T any](list workLister[T]) func(*call) error {
	return func(c *call) error {
		filter := views.WorkFilter{
			State: c.filter("state"), Channel: c.filter("channel"), Stranded: c.filter("stranded"), Order: c.filter("order"),
		}
		return ok(list(c.ctx, c.operator, filter, c.page))(c)
	}
}

func (c *call) noContent(err error) error {
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)

}
