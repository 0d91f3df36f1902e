package discord

import (
	"encoding/json"
	"strings"
	"time"

	"chatgateway/channels"
)

const (
	// tokenLife is an interaction token's 15 minutes, less the time a call may take.
	tokenLife = 15*time.Minute - 20*time.Second
	// responseGrace is how long a token may be unknown because our response is still on its way.
	responseGrace = 5 * time.Second
)

// route says where the answer to a message goes.
type route struct {
	Room snowflake `json:"room"`
	// Starter is a message in Room. The answer goes in its thread, which is opened under Title.
	Starter snowflake `json:"starter,omitempty"`
	Title   string    `json:"title,omitempty"`
	// Token belongs to an interaction that arrived at Asked.
	Token string    `json:"token,omitempty"`
	Asked time.Time `json:"asked,omitzero"`
	// Pressed says that it was a press, which shows no "thinking…".
	Pressed bool `json:"pressed,omitempty"`
}

func (r route) showsThinking(now time.Time) bool { return r.tokenWorks(now) && !r.Pressed }

func (r route) tokenWorks(now time.Time) bool { return r.Token != "" && now.Sub(r.Asked) < tokenLife }

// routeOf falls back on the key, since a conversation that began with /human has no route.
func routeOf(p channels.Part) (route, error) {
	var r route
	if json.Unmarshal(p.Route, &r) != nil {
		id, _, _ := strings.Cut(p.ConversationKey, ":")
		r = route{Room: snowflake(id)}
	}
	if r.Room == "" {
		return r, channels.Fail(channels.Permanent, "the conversation names no Discord channel to answer in")
	}
	return r, nil
}

// encode is for this package's own structs, which always marshal.
func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
