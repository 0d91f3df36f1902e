package httpapi

import (
	"context"
	"errors"
	"mime"
	"net/http"
	"net/netip"
	"strings"

	"github.com/labstack/echo/v4"

	"chatgateway/channels"
	"chatgateway/internal/visitor"
)

// visit is a request with a visitor's token.
type visit struct {
	echo.Context
	channel *visitor.Channel
	visitor visitor.Visitor
}

func (s *server) routeVisitors(e *echo.Echo) {
	s.routeWidgetPages(e)
	route := func(path string, get, post func(echo.Context, *visitor.Channel) error) {
		for method, handle := range map[string]func(echo.Context, *visitor.Channel) error{
			http.MethodGet: get, http.MethodPost: post, http.MethodOptions: visitorPreflight,
		} {
			if handle != nil {
				e.Add(method, "/widget/:channel"+path, s.onWidget(handle))
			}
		}
	}
	route("/visitors", nil, s.welcomeVisitor)
	route("/messages", s.asVisitor(s.visitorReads), s.asVisitor(s.visitorSays))
	route("/stream", s.asVisitor(s.visitorStream), nil)
	route("/handoff", nil, s.asVisitor(s.visitorAsks))
	route("/email", nil, s.asVisitor(s.visitorLeavesAddress))
	route("/rating", nil, s.asVisitor(s.visitorRates))
	route("/seen", nil, s.asVisitor(s.visitorHasSeen))
}

// onWidget finds the channel, and holds browsers to its origins.
func (s *server) onWidget(handle func(echo.Context, *visitor.Channel) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, header := c.Request(), c.Response().Header()
		channel, origin := s.Visitors[c.Param("channel")], r.Header.Get("Origin")
		if channel == nil {
			header.Set("Access-Control-Allow-Origin", "*") // so that the loader can say what is wrong
			return channels.Refuse(channels.UnknownChannel, "no widget channel has this id; check data-channel or the address")
		}
		header.Add("Vary", "Origin")
		if origin == "" || fromOwnFrame(r, origin) {
			return handle(c, channel)
		}
		if !channel.Allows(origin) {
			header.Set("Access-Control-Allow-Origin", "*") // so that the loader can tell this from an outage
			return &problem{
				Status: http.StatusForbidden, Code: "forbidden_origin",
				Detail: "this site may not use the channel; its owner must add the site to origins",
			}
		}
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "Retry-After")
		return handle(c, channel)
	}
}

// fromOwnFrame recognises the gateway's own pages under any of its names.
func fromOwnFrame(r *http.Request, origin string) bool {
	_, host, _ := strings.Cut(origin, "://")
	return host == r.Host || r.Header.Get("Sec-Fetch-Site") == "same-origin"
}

func visitorPreflight(c echo.Context, _ *visitor.Channel) error {
	header := c.Response().Header()
	header.Set("Access-Control-Allow-Methods", "GET, POST")
	header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID")
	header.Set("Access-Control-Max-Age", "7200")
	return c.NoContent(http.StatusNoContent)
}

func (s *server) asVisitor(handle func(visit) error) func(echo.Context, *visitor.Channel) error {
	return func(c echo.Context, channel *visitor.Channel) error {
		who, err := authenticate(s, c, "a visitor's unexpired", channel.Visitor)
		if err != nil {
			return err
		}
		return handle(visit{c, channel, who})
	}
}

func (s *server) welcomeVisitor(c echo.Context, channel *visitor.Channel) error {
	var body struct {
		Identity string `json:"identity"`
	}
	if err := decode(s, c, &body); err != nil {
		return err
	}
	pass, err := channel.Welcome(body.Identity, address(c))
	if errors.Is(err, visitor.ErrIdentity) {
		return &problem{Status: http.StatusUnauthorized, Code: "bad_identity", Detail: err.Error()}
	} else if err != nil {
		return err
	}
	return answer(c, http.StatusCreated, pass)
}

func (s *server) visitorSays(c visit) error {
	mediaType, params, _ := mime.ParseMediaType(c.Request().Header.Get("Content-Type"))
	if mediaType == "multipart/form-data" {
		return s.upload(c, params["boundary"])
	}
	var message visitor.Message
	if err := decode(s, c, &message); err != nil {
		return err
	}
	return c.store(c.channel.Say, message)
}

func (s *server) visitorAsks(c visit) error {
	var message visitor.Message
	if err := decode(s, c, &message); err != nil {
		return err
	}
	return c.store(c.channel.AskForPerson, message)
}

func (s *server) visitorLeavesAddress(c visit) error {
	var body struct {
		Address string `json:"address"`
	}
	if err := decode(s, c, &body); err != nil {
		return err
	}
	return c.do(func(ctx context.Context) error {
		return c.channel.LeaveAddress(ctx, c.visitor, address(c), body.Address)
	})
}

func (s *server) visitorRates(c visit) error {
	var rating visitor.Rating
	if err := decode(s, c, &rating); err != nil {
		return err
	}
	return c.do(func(ctx context.Context) error { return c.channel.Rate(ctx, c.visitor, address(c), rating) })
}

func (s *server) visitorHasSeen(c visit) error {
	var body struct {
		Seq int64 `json:"seq"`
	}
	if err := decode(s, c, &body); err != nil {
		return err
	}
	return c.do(func(ctx context.Context) error { return c.channel.Seen(ctx, c.visitor, body.Seq) })
}

// do makes a change that has no answer, even if the visitor closes the page meanwhile.
func (c visit) do(change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request().Context()), storeTimeout)
	defer cancel()
	if err := change(ctx); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// admitFunc hands a visitor's message to intake.
type admitFunc func(context.Context, visitor.Visitor, netip.Addr, visitor.Message) (channels.Receipt, error)

// store admits a message even if its sender has gone, as after an upload that broke off.
func (c visit) store(admit admitFunc, message visitor.Message) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request().Context()), storeTimeout)
	defer cancel()
	receipt, err := admit(ctx, c.visitor, address(c), message)
	if err != nil {
		return err
	}
	return answerReceipt(c, receipt)
}
