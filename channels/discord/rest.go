package discord

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
	"chatgateway/channels/discord/internal/shim"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/remote"
)

const (
	maxAnswer   = 16 << 20
	restTimeout = 15 * time.Second
	pageSize    = 100
)

// rest makes single calls to Discord's API. discordgo builds each request, but
// its errors are dropped, since they quote URLs that hold tokens.
type rest struct {
	base   *url.URL
	token  string
	client *http.Client
	limits *rateLimits
}

// request makes one call on a session.
type request func(*discordgo.Session) error

func newREST(base *url.URL, token string, client *http.Client) *rest {
	return &rest{base: base, token: token, client: client, limits: newRateLimits()}
}

// asBot makes a call with the bot's token and decodes its answer into a T.
func asBot[T any](ctx context.Context, r *rest, do request) (T, error) {
	return call[T](&exchange{ctx: ctx, rest: r, secret: r.token, asBot: true}, do)
}

// asInteraction makes a call that the interaction token in its URL authorises.
func asInteraction[T any](ctx context.Context, r *rest, token string, do request) (T, error) {
	return call[T](&exchange{ctx: ctx, rest: r, secret: token}, do)
}

// nothing is the answer of a call whose body does not matter.
type nothing struct{}

func call[T any](x *exchange, do request) (answer T, err error) {
	// A session for each call has no bucket to wait for.
	session := shim.NewSession(x.record)
	if x.asBot {
		session.Token = "Bot " + x.rest.token
	}
	x.err = channels.Fail(channels.Permanent, "the request to Discord could not be built")
	_ = do(session) // the exchange knows better what happened
	if _, unwanted := any(answer).(nothing); x.err != nil || unwanted {
		return answer, x.err
	}
	if json.Unmarshal(x.body, &answer) != nil {
		return answer, channels.Fail(channels.Unknown, "Discord's answer could not be read; if api_url is set, check it")
	}
	return answer, nil
}

// exchange carries one of discordgo's requests to api_url and keeps the outcome.
type exchange struct {
	ctx    context.Context
	rest   *rest
	secret string
	asBot  bool

	body []byte
	err  error
}

func (x *exchange) record(req *http.Request) ([]byte, error) {
	x.body, x.err = x.carry(req)
	return x.body, x.err
}

func (x *exchange) carry(req *http.Request) ([]byte, error) {
	var body []byte
	if req.Body != nil {
		defer req.Body.Close()
		body, _ = io.ReadAll(req.Body) // from memory
	}
	if len(body) == 0 {
		body = nil
	}
	path := strings.TrimPrefix(req.URL.EscapedPath(), "/api/v"+discordgo.APIVersion)
	bucket := req.Method + path
	if err := x.rest.limits.admit(bucket, x.asBot, time.Now()); err != nil {
		return nil, err
	}
	address := x.rest.base.JoinPath(path)
	address.RawQuery = req.URL.RawQuery
	ctx, cancel := context.WithTimeout(x.ctx, restTimeout)
	defer cancel()
	outgoing := httpcall.Request{Method: req.Method, URL: address.String(), Header: req.Header, Body: body}
	resp, err := remote.Do(ctx, x.rest.client, outgoing, maxAnswer)
	if err != nil {
		return nil, err
	}
	if !resp.OK() {
		err = rejection(resp, x.secret, time.Now())
	}
	failure, _ := errors.AsType[*channels.SendError](err)
	x.rest.limits.note(bucket, resp, failure, time.Now())
	return resp.Body, err
}

// raw is a request for which discordgo has no method, or no fitting body.
func raw(method, endpoint string, body *outgoing) request {
	return func(s *discordgo.Session) error {
		if body == nil {
			return errorOf(s.Request(method, endpoint, nil))
		}
		if len(body.files) > 0 {
			return asForm(s, method, endpoint, body)
		}
		return errorOf(s.Request(method, endpoint, body))
	}
}

func errorOf[T any](_ T, err error) error { return err }

func (r *rest) room(ctx context.Context, id snowflake) (room, error) {
	return asBot[room](ctx, r, func(s *discordgo.Session) error { return errorOf(s.Channel(string(id))) })
}

func (r *rest) message(ctx context.Context, in, id snowflake) (message, error) {
	return asBot[message](ctx, r, func(s *discordgo.Session) error {
		return errorOf(s.ChannelMessage(string(in), string(id)))
	})
}

// messages returns a page, newest first. With neither bound it is the latest page.
func (r *rest) messages(ctx context.Context, in, before, after snowflake) ([]message, error) {
	return asBot[[]message](ctx, r, func(s *discordgo.Session) error {
		return errorOf(s.ChannelMessages(string(in), pageSize, string(before), string(after), ""))
	})
}

func (r *rest) guildRooms(ctx context.Context, id snowflake) ([]room, error) {
	return asBot[[]room](ctx, r, func(s *discordgo.Session) error { return errorOf(s.GuildChannels(string(id))) })
}

func (r *rest) activeThreads(ctx context.Context, id snowflake) ([]room, error) {
	list := func(s *discordgo.Session) error { return errorOf(s.GuildThreadsActive(string(id))) }
	active, err := asBot[guild](ctx, r, list)
	return active.Threads, err
}

func (r *rest) member(ctx context.Context, guild, id snowflake) (*member, error) {
	return asBot[*member](ctx, r, raw(http.MethodGet, discordgo.EndpointGuildMember(string(guild), string(id)), nil))
}

func (r *rest) application(ctx context.Context) (application, error) {
	return asBot[application](ctx, r, func(s *discordgo.Session) error { return errorOf(s.Application("@me")) })
}
