package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/turns"
)

// A claim that asks for more gets these.
const (
	maxClaim = 100
	maxWait  = time.Minute
)

// duration is written as "25s", or as a number of seconds.
type duration time.Duration

func (d *duration) UnmarshalJSON(raw []byte) error {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		text = string(raw) + "s"
	}
	if text == "" {
		return nil
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return errors.New(`a length of time is written like "25s" or "2m"`)
	}
	*d = duration(parsed)
	return nil
}

type claimed struct {
	Items []agents.Turn `json:"items"`
}

func (s *server) claim(c echo.Context) error {
	agent, err := authenticate(s, c, "a pull agent's", s.PullAgents.Holder)
	if err != nil {
		return err
	}
	r := struct {
		Max   int      `json:"max"`
		Wait  duration `json:"wait"`
		Lease duration `json:"lease"`
	}{Max: 1, Wait: duration(25 * time.Second)}
	if err := decode(s, c, &r); err != nil {
		return err
	}
	if r.Max < 1 {
		return channels.Refuse(channels.Malformed, "max must be 1 or more")
	}
	ctx, cancel := s.untilStopping(c.Request().Context())
	defer cancel()
	wait := min(time.Duration(r.Wait), maxWait)
	items, err := s.Turns.Claim(ctx, agent, min(r.Max, maxClaim), wait, time.Duration(r.Lease))
	if err != nil {
		return err
	}
	leases := s.leasesOf(items)
	chargeAnswer(c, s.Memory.Answers)
	err = c.Request().Context().Err()
	if err == nil {
		err = answer(c, http.StatusOK, claimed{append([]agents.Turn{}, items...)})
	}
	if err != nil {
		// The worker will never see these, so they must not cost an attempt.
		for _, lease := range leases {
			_ = lease.Release(context.WithoutCancel(ctx)) // or else the lease runs out
		}
	}
	return err
}

func (s *server) leasesOf(items []agents.Turn) (leases []turns.Lease) {
	for _, turn := range items {
		if lease, err := s.Turns.Lease(turn.ID, turn.Token); err == nil {
			leases = append(leases, lease)
		}
	}
	return leases
}

func (s *server) withLease(handle func(echo.Context, turns.Lease) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		lease, err := authenticate(s, c, "the turn's", func(token string) (turns.Lease, bool) {
			lease, err := s.Turns.Lease(c.Param("id"), token)
			return lease, err == nil
		})
		if err != nil {
			return err
		}
		return handle(c, lease)
	}
}

type decided struct {
	Messages      []ledger.Said `json:"messages"`
	UnknownFields []string      `json:"unknown_fields,omitempty"`
}

func (s *server) reply(c echo.Context, lease turns.Lease) error {
	body, err := s.readBody(c, s.Memory.Bodies, agents.MaxReplyBody)
	if err != nil {
		return err
	}
	reply, err := agents.ParseReply(body)
	if refusal, refused := errors.AsType[*channels.Refusal](err); refused {
		return refusal
	} else if err != nil {
		return channels.Refuse(channels.Malformed, "%v", err)
	}
	said, err := lease.Reply(c.Request().Context(), reply)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, decided{said, reply.UnknownFields})
}

func (s *server) showPreview(c echo.Context, lease turns.Lease) error {
	var r struct {
		Text string `json:"text"`
	}
	if err := decode(s, c, &r); err != nil {
		return err
	}
	if err := lease.Preview(c.Request().Context(), r.Text); err != nil {
		return err
	}
	return answer(c, http.StatusOK, status{"accepted"})
}

type renewed struct {
	ExpiresAt time.Time `json:"expires_at"`
}

func (s *server) renew(c echo.Context, lease turns.Lease) error {
	var r struct {
		Lease duration `json:"lease"`
	}
	if err := decode(s, c, &r); err != nil {
		return err
	}
	expires, err := lease.Renew(c.Request().Context(), time.Duration(r.Lease))
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, renewed{expires})
}

func (s *server) release(c echo.Context, lease turns.Lease) error {
	if err := lease.Release(c.Request().Context()); err != nil {
		return err
	}
	return answer(c, http.StatusOK, status{"released"})
}

func (s *server) fail(c echo.Context, lease turns.Lease) error {
	var r struct {
		Error string `json:"error"`
	}
	if err := decode(s, c, &r); err != nil {
		return err
	}
	if err := lease.Fail(c.Request().Context(), r.Error); err != nil {
		return err
	}
	return answer(c, http.StatusOK, status{"failed"})
}
