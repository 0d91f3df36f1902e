package agents

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"chatgateway/channels"
)

// Caller pushes turns to one configured agent. It must be safe for concurrent use.
type Caller interface {
	// Call makes one attempt. An error that is not a [*Failure] is retried.
	// Errors are shown to operators, so they hold no secret and no message text.
	Call(ctx context.Context, turn Turn) (Answer, error)
}

// Answer is what came of a call.
type Answer struct {
	Reply Reply
	// Later says that the agent took the turn and will reply through the API.
	Later bool
	// Remarks tell the owner what the call has learnt of the service. They hold no secret and no message text.
	Remarks []string
}

// Failure is a failed attempt that says more than its reason.
type Failure struct {
	Reason string
	// Permanent says that no retry can help, so the turn is dead at once.
	Permanent bool
	// RetryAfter is the least wait that the agent asked for.
	RetryAfter time.Duration
	// Status is the HTTP status that it failed with, if any.
	Status int
}

// Fail returns a failure that is retried.
func Fail(format string, args ...any) *Failure { return &Failure{Reason: fmt.Sprintf(format, args...)} }

func (f *Failure) Error() string { return f.Reason }

// Env is what a kind's constructor gets beside its own settings.
// A constructor must not use the network.
type Env struct {
	// HTTP follows no redirects and has no time-out of its own.
	HTTP *http.Client
	// Header is added to each call. Its values may be secrets.
	Header http.Header
	// HasKnowledge says that its turns come with passages.
	HasKnowledge bool
}

// Settings are the keys that every kind of agent takes.
type Settings struct {
	// Timeout is the lease of one attempt.
	Timeout     time.Duration `yaml:"timeout" validate:"gt=0"`
	MaxAttempts int           `yaml:"max_attempts" validate:"min=1,max=100"`
	RetryBase   time.Duration `yaml:"retry_base" validate:"gt=0"`
	TurnTTL     time.Duration `yaml:"turn_ttl" validate:"gt=0"`
	// RecoverWithin is how long a turn that died because the agent could not be reached is still tried again.
	RecoverWithin time.Duration `yaml:"recover_within"`
	// Concurrency bounds the calls in flight from one gateway.
	Concurrency int `yaml:"concurrency" validate:"min=1,max=1000"`
	// CancelGrace is how long a call may go on after its turn is cancelled, so
	// that an answer which is nearly done is kept for operators.
	CancelGrace time.Duration              `yaml:"cancel_grace"`
	Headers     map[string]channels.Secret `yaml:"headers" validate:"dive,keys,header_name,endkeys,header_value"`
	// Knowledge names the bases whose passages come with each turn.
	Knowledge []string `yaml:"knowledge"`
}

// DefaultSettings returns the settings of an agent that sets none.
func DefaultSettings() Settings {
	return Settings{
		Timeout: 2 * time.Minute, MaxAttempts: 3, RetryBase: 5 * time.Second,
		TurnTTL: time.Hour, RecoverWithin: 24 * time.Hour, Concurrency: 32,
	}
}

// Agent is a configured agent.
type Agent struct {
	ID   string
	Kind string
	Settings
	// Caller is nil for an agent that pulls its turns, with Token.
	Caller Caller
	Token  channels.Secret
}
