package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/channels"
)

// storeTimeout keeps an answer inside the 10 s that GitHub waits.
const storeTimeout = 8 * time.Second

func (s *server) hook(c echo.Context) error {
	r, channel := c.Request(), c.Param("channel")
	adapter := s.Adapters[channel]
	if adapter == nil {
		refusal := channels.Refuse(channels.UnknownChannel, "no such channel is configured; check the address")
		return s.countRefused("", refusal)
	}
	body, err := s.readBody(c, s.Memory.Bodies, s.maxBody[channel])
	if err != nil {
		return s.countRefused(channel, err)
	}
	secret := strings.Trim(strings.TrimPrefix(r.URL.Path, "/hooks/"+channel), "/")
	request := channels.Request{Header: r.Header, Body: body, PathSecret: secret, At: time.Now()}
	_, request.Rest, _ = strings.Cut(r.RequestURI, "/hooks/"+channel)
	in, err := adapter.Receive(r.Context(), request)

	ctx, cancel := context.WithTimeout(r.Context(), cmp.Or(in.Patience, storeTimeout))
	defer cancel()
	var receipt channels.Receipt
	switch refusal, _ := errors.AsType[*channels.Refusal](err); {
	case err == nil:
		receipt, err = s.Gate.AdmitAll(ctx, channel, append([]channels.Event{in.Event}, in.More...))
	case refusal != nil && refusal.Code == channels.Malformed:
		err = s.Gate.KeepMalformed(ctx, channel, body, refusal)
	case refusal != nil && refusal.Code == channels.BadSignature:
		return s.countRefused(channel, s.forged(c, channel, refusal, secret != ""))
	default:
		return s.countRefused(channel, err)
	}
	if in.Respond != nil {
		if own := in.Respond(receipt, err); own != nil {
			return sendOwn(c, own)
		}
	}
	if err != nil {
		return err
	}
	if receipt.Status == channels.Ignored {
		return answer(c, http.StatusOK, ignored{receipt.Status, receipt.Reason})
	}
	return answerReceipt(c, receipt)
}

// sendOwn answers in a platform's own form.
func sendOwn(c echo.Context, own *channels.Response) error {
	if own.ContentType == "" {
		return send(c, own.Status, "application/json", own.JSON)
	}
	return send(c, own.Status, own.ContentType, own.Body)
}

func (s *server) handshake(c echo.Context) error {
	handshaker, ok := s.Adapters[c.Param("channel")].(channels.Handshaker)
	if !ok {
		c.Response().Header().Set("Allow", http.MethodPost)
		return echo.ErrMethodNotAllowed
	}
	own, err := handshaker.Handshake(c.QueryParams())
	if err != nil && !s.guesses.Spend(address(c), time.Now()) {
		return tooManyGuesses()
	} else if err != nil {
		return err
	}
	return sendOwn(c, own)
}

func answerReceipt(c echo.Context, receipt channels.Receipt) error {
	if receipt.Duplicate {
		return answer(c, http.StatusOK, receipt)
	}
	return answer(c, http.StatusAccepted, receipt)
}

// countRefused counts an event that intake never saw.
func (s *server) countRefused(channel string, err error) error {
	s.Probes.Refused(channel, cmp.Or(explain(err), unavailable("")).Code)
	return err
}

type ignored struct {
	Status channels.Status `json:"status"`
	Reason string          `json:"reason"`
}

// forged refuses a bad signature. A few are logged, since the usual cause is a wrong secret.
func (s *server) forged(c echo.Context, channel string, refusal *channels.Refusal, guessable bool) error {
	now := time.Now()
	if s.forgeLog.Spend(netip.Addr{}, now) {
		s.logOf(c).Warn("a request had a bad signature", "channel", channel, "from", c.RealIP(), "detail", refusal.Detail)
	}
	if s.forgeries.due(channel, now) {
		ctx, cancel := context.WithTimeout(c.Request().Context(), time.Second)
		defer cancel()
		_ = s.Probes.Forged(ctx, channel) // the next one is stored instead
	}
	if guessable && !s.guesses.Spend(address(c), now) {
		return tooManyGuesses()
	}
	return refusal
}
