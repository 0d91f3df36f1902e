package httpapi

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"chatgateway/channels"
	"chatgateway/internal/widget"
)

// Visitors is what the widget's routes call.
type Visitors struct {
	// Channels are the widget channels, by id.
	Channels map[string]*widget.Channel
}

// visit is a request with a visitor's token.
type visit struct {
	echo.Context
	channel *widget.Channel
	visitor widget.Visitor
}

func (s *server) routeVisitors(e *echo.Echo) {
	s.routeWidgetPages(e)
	route := func(path string, get, post func(echo.Context, *widget.Channel) error) {
		for method, handle := range map[string]func(echo.Context, *widget.Channel) error{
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
}

// onWidget finds the channel, and holds browsers to its origins.
func (s *server) onWidget(handle func(echo.Context, *widget.Channel) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, header := c.Request(), c.Response().Header()
		channel, origin := s.Visitors.Channels[c.Param("channel")], r.Header.Get("Origin")
		if channel == nil {
			header.Set("Access-Control-Allow-Origin", "*") // so that the loader can say what is wrong
			return channels.Refuse(channels.UnknownChannel, "no widget channel has this id; check data-channel or the address")
		}
		header.Add("Vary", "Origin")
		if origin == "" || fromOwnFrame(r, origin) {
			return handle(c, channel)
		}
		if !channel.Allows(origin) {
			return &problem{Status: http.StatusForbidden, Code: "forbidden_origin", Detail: "this site may not use the channel; its owner must add the site to origins"}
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

func visitorPreflight(c echo.Context, _ *widget.Channel) error {
	header := c.Response().Header()
	header.Set("Access-Control-Allow-Methods", "GET, POST")
	header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID")
	header.Set("Access-Control-Max-Age", "7200")
	return c.NoContent(http.StatusNoContent)
}

func (s *server) asVisitor(handle func(visit) error) func(echo.Context, *widget.Channel) error {
	return func(c echo.Context, channel *widget.Channel) error {
		visitor, err := authenticate(s, c, "a visitor's unexpired", channel.Visitor)
		if err != nil {
			return err
		}
		return handle(visit{c, channel, visitor})
	}
}

func (s *server) welcomeVisitor(c echo.Context, channel *widget.Channel) error {
	var body struct {
		Identity string `json:"identity"`
	}
	if err := decode(s, c, &body); err != nil {
		return err
	}
	pass, err := channel.Welcome(body.Identity, address(c))
	if errors.Is(err, widget.ErrIdentity) {
		return &problem{Status: http.StatusUnauthorized, Code: "bad_identity", Detail: err.Error()}
	} else if err != nil {
		return err
	}
	return answer(c, http.StatusCreated, pass)
}

func (s *server) visitorSays(c visit) error {
	r := c.Request()
	var message widget.Message
	var err error
	if mediaType, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType == "multipart/form-data" {
		whole := r.Body
		r.Body = partialBody{whole}
		body, done, readErr := s.bodies.read(c, widget.MaxForm)
		defer done()
		if r.Body, err = whole, readErr; err == nil {
			message, err = widget.ParseForm(body, params["boundary"])
		}
	} else {
		err = decode(s, c, &message)
	}
	if err != nil {
		return err
	}
	// The text of an upload that broke off is stored although its sender has gone.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), patience)
	defer cancel()
	return c.receipt(c.channel.Say(ctx, c.visitor, address(c), message))
}

// partialBody ends where a body breaks off, so that what did arrive can be used.
type partialBody struct{ io.ReadCloser }

func (b partialBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

func (s *server) visitorAsks(c visit) error {
	var message widget.Message
	if err := decode(s, c, &message); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request().Context()), patience)
	defer cancel()
	return c.receipt(c.channel.AskForPerson(ctx, c.visitor, address(c), message))
}

func (c visit) receipt(receipt channels.Receipt, err error) error {
	switch {
	case err != nil:
		return err
	case receipt.Duplicate:
		return answer(c, http.StatusOK, receipt)
	default:
		return answer(c, http.StatusAccepted, receipt)
	}
}
