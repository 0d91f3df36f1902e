package discordtest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bwmarrin/discordgo"
)

const postsPerWindow = 5

// answer is a REST call's outcome.
type answer struct {
	status int
	body   any
	header http.Header
}

type apiError struct {
	Code       int     `json:"code"`
	Message    string  `json:"message"`
	RetryAfter float64 `json:"retry_after,omitempty"`
}

func ok(body any) answer { return answer{status: http.StatusOK, body: body} }

func refuse(status, code int, message string) answer {
	return answer{status: status, body: apiError{Code: code, Message: message}}
}

type endpoint func(*http.Request) answer

func (s *Server) routes() http.Handler {
	api := http.NewServeMux()
	for pattern, e := range map[string]endpoint{
		"GET /gateway/bot":             s.gateway,
		"GET /oauth2/applications/@me": s.application,
		"GET /users/@me":               func(*http.Request) answer { return ok(Bot()) },
		"GET /users/@me/guilds":        func(*http.Request) answer { return ok([]guild{{ID: Guild}}) },
		"POST /users/@me/channels":     s.openDM,
		"GET /guilds/{guild}":          s.describeGuild,
		"GET /guilds/{guild}/channels": func(*http.Request) answer { return ok(s.guild().Channels) },
		"GET /guilds/{guild}/threads/active": func(*http.Request) answer {
			return ok(guild{Threads: s.guild().Threads})
		},
		"GET /guilds/{guild}/members/{user}": s.member,
		"GET /applications/{app}/commands": func(*http.Request) answer {
			return ok(append([]Command{}, s.commands...))
		},
		"POST /applications/{app}/commands":           s.createCommand,
		"GET /channels/{room}":                        s.inRoom(func(r *Room, _ *http.Request) answer { return ok(r) }),
		"GET /channels/{room}/messages":               s.inRoom(s.history),
		"GET /channels/{room}/messages/{id}":          s.inRoom(s.message),
		"POST /channels/{room}/messages":              s.inRoom(s.createMessage),
		"POST /channels/{room}/messages/{id}/threads": s.inRoom(s.startThread),
		"POST /channels/{room}/typing":                s.inRoom(s.typing),
	} {
		api.Handle(pattern, s.serve(authorised(e)))
	}
	api.Handle("POST /interactions/{id}/{token}/callback", s.serve(s.callback))
	api.Handle("GET /webhooks/{app}/{token}/messages/@original", s.serve(s.withToken(s.original)))
	api.Handle("PATCH /webhooks/{app}/{token}/messages/@original", s.serve(s.withToken(s.editOriginal)))
	api.Handle("POST /webhooks/{app}/{token}", s.serve(s.withToken(s.followUp)))

	mux := http.NewServeMux()
	mux.Handle("/api/v9/", http.StripPrefix("/api/v9", s.withFaults(api)))
	mux.HandleFunc("GET /attachments/{id}", s.download)
	mux.HandleFunc("GET /socket/{entrance}/", s.connect)
	return mux
}

func (s *Server) serve(e endpoint) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var a answer
		var body []byte
		s.change(func() {
			a = refuse(http.StatusForbidden, 40333, "bad user agent")
			if strings.HasPrefix(r.UserAgent(), "DiscordBot (") {
				a = e(r)
			}
			body, _ = json.Marshal(a.body)
		})
		for name, values := range a.header {
			w.Header()[name] = values
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(a.status)
		_, _ = w.Write(body)
	})
}

func authorised(e endpoint) endpoint {
	return func(r *http.Request) answer {
		if r.Header.Get("Authorization") != "Bot "+Token {
			return refuse(http.StatusUnauthorized, 0, "401: Unauthorized")
		}
		return e(r)
	}
}

func (s *Server) inRoom(e func(*Room, *http.Request) answer) endpoint {
	return func(r *http.Request) answer {
		if room := s.rooms[r.PathValue("room")]; room != nil {
			return e(room, r)
		}
		return refuse(http.StatusNotFound, 10003, "Unknown Channel")
	}
}

func (s *Server) application(*http.Request) answer {
	flags := 1 << 19
	if s.options.NoContentIntent {
		flags = 0
	}
	return ok(discordgo.Application{
		ID: ApplicationID, Name: "Stand-in", Flags: flags, VerifyKey: s.PublicKey,
		BotRequireCodeGrant: s.options.CodeGrant,
	})
}

func (s *Server) member(r *http.Request) answer {
	if u, known := s.users[r.PathValue("user")]; known {
		return ok(member{&u, u.Roles})
	}
	return refuse(http.StatusNotFound, 10007, "Unknown Member")
}

func (s *Server) history(room *Room, r *http.Request) answer {
	query := r.URL.Query()
	limit, _ := strconv.Atoi(cmp.Or(query.Get("limit"), "50"))
	if limit < 1 || limit > 100 {
		return refuse(http.StatusBadRequest, 50035, "Invalid Form Body")
	}
	page := []Message{}
	for _, m := range room.messages {
		id := number(m.ID)
		if !s.options.NoHistory && id > number(query.Get("after")) &&
			(!query.Has("before") || id < number(query.Get("before"))) {
			page = append(page, s.restForm(*m))
		}
	}
	if query.Has("after") {
		page = page[:min(limit, len(page))]
	}
	slices.Reverse(page)
	return ok(page[:min(limit, len(page))])
}

func (s *Server) message(room *Room, r *http.Request) answer {
	if i := slices.IndexFunc(room.messages, func(m *Message) bool { return m.ID == r.PathValue("id") }); i >= 0 {
		return ok(s.restForm(*room.messages[i]))
	}
	return refuse(http.StatusNotFound, 10008, "Unknown Message")
}

// decodeStrictly fails on a field that discordgo's type does not know.
func decodeStrictly[T any](body io.Reader, into *T) error {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func (s *Server) createMessage(room *Room, r *http.Request) answer {
	switch {
	case room.Type == forumChannel:
		return refuse(http.StatusBadRequest, 50008, "Cannot send messages in a non-text channel")
	case room.closed && room.Type == dmChannel:
		return refuse(http.StatusForbidden, 50007, "Cannot send messages to this user")
	case room.closed:
		return refuse(http.StatusForbidden, 160005, "Thread is locked")
	}
	window := cmp.Or(s.options.PostWindow, 5*time.Second)
	if len(room.posts) > 0 && time.Since(room.posts[0]) >= window {
		room.posts = nil
	}
	room.posts = append(room.posts, time.Now())
	refill := (window - time.Since(room.posts[0])).Seconds()
	if len(room.posts) > postsPerWindow {
		s.counts.RateLimited++
		return answer{
			status: http.StatusTooManyRequests,
			body:   apiError{Message: "You are being rate limited.", RetryAfter: refill},
		}
	}
	a := s.withDraft(r, func(d draft) answer {
		if i := slices.IndexFunc(
			room.messages,
			func(m *Message) bool { return d.EnforceNonce && m.Nonce == d.Nonce },
		); i >= 0 {
			return ok(room.messages[i])
		}
		if len(d.files) > 0 && s.denies(room, discordgo.PermissionAttachFiles) {
			return refuse(http.StatusForbidden, 50013, "Missing Permissions")
		}
		return ok(s.add(s.filled(Message{ChannelID: room.ID, Author: Bot(), Nonce: d.Nonce}, d)))
	})
	a.header = http.Header{}
	a.header.Set("X-RateLimit-Remaining", strconv.Itoa(postsPerWindow-len(room.posts)))
	a.header.Set("X-RateLimit-Reset-After", strconv.FormatFloat(refill, 'f', -1, 64))
	return a
}

func (s *Server) startThread(room *Room, r *http.Request) answer {
	var body discordgo.ThreadStart
	switch err := decodeStrictly(r.Body, &body); {
	case s.options.NoThreads:
		return refuse(http.StatusForbidden, 50013, "Missing Permissions")
	case err != nil, body.Name == "", utf8.RuneCountInString(body.Name) > 100:
		return refuse(http.StatusBadRequest, 50035, "Invalid Form Body")
	case !slices.Contains([]int{0, 60, 1440, 4320, 10080}, body.AutoArchiveDuration):
		return refuse(http.StatusBadRequest, 50035, "Invalid Form Body")
	case room.Type != textChannel:
		return refuse(http.StatusBadRequest, 50024, "Cannot execute action on this channel type")
	case s.rooms[r.PathValue("id")] != nil:
		return refuse(http.StatusBadRequest, 160004, "A thread has already been created for this message")
	}
	if starter := s.message(room, r); starter.status != http.StatusOK {
		return starter
	}
	return answer{status: http.StatusCreated, body: s.addThread(r.PathValue("id"), room.ID, BotID, body.Name)}
}

func (s *Server) typing(*Room, *http.Request) answer {
	s.counts.Typing++
	return answer{status: http.StatusNoContent}
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	data := read(s, func() []byte { return s.files[r.PathValue("id")] })
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the bot's token was sent to the file server")
	}
	if data == nil || r.URL.Query().Get("hm") != "fresh" {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(data)
}

// openDM knows one user, whose DM is the first that a test has made.
func (s *Server) openDM(r *http.Request) answer {
	var asked struct {
		Recipient string `json:"recipient_id"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) == nil && asked.Recipient != "" {
		for _, id := range slices.Sorted(maps.Keys(s.rooms)) {
			if s.rooms[id].Type == dmChannel {
				return ok(s.rooms[id])
			}
		}
	}
	return refuse(http.StatusBadRequest, 50033, "Invalid Recipient(s)")
}
