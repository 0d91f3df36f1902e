package discord

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/remote"
)

// Error codes that discordgo has no name for.
const (
	codeFollowUpCap   = 40094
	codeNoMutualGuild = 50278
	codeAutoMod       = 200000
)

const badToken = "Discord rejects the bot token; reset it under Bot in the developer portal, set token, and restart"

// apiError is a refusal by Discord's API.
type apiError struct {
	failure *channels.SendError
	status  int
	code    int
}

func (e *apiError) Error() string { return e.failure.Reason }
func (e *apiError) Unwrap() error { return e.failure }

func rejection(resp httpcall.Response, secret string, now time.Time) error {
	var body struct {
		Code       int     `json:"code"`
		Message    string  `json:"message"`
		RetryAfter float64 `json:"retry_after"`
		Global     bool    `json:"global"`
	}
	_ = json.Unmarshal(resp.Body, &body) // a proxy's page leaves only the status
	failure := remote.Failure(resp, "Discord", now)
	failure.Gone = threadIsGone(body.Code)
	switch cause := causeOf(body.Code); {
	case resp.Status == http.StatusTooManyRequests:
		failure.Reason = "Discord's rate limit was reached"
		failure.RetryAfter = cmp.Or(httpcall.Wait(body.RetryAfter), failure.RetryAfter, time.Second)
		failure.WholeChannel = body.Global || resp.Header.Get("X-RateLimit-Global") != ""
	case cause != "":
		failure.Reason = fmt.Sprintf("%s (Discord error %d)", cause, body.Code)
	case resp.Status == http.StatusUnauthorized && body.Code == 0:
		failure.Reason = badToken
	case body.Message != "":
		failure.Reason += fmt.Sprintf(": %s (error %d)", httpcall.Quote(body.Message, secret), body.Code)
	}
	return &apiError{failure, resp.Status, body.Code}
}

func causeOf(code int) string {
	switch code {
	case discordgo.ErrCodeUnknownChannel:
		return "the channel or thread no longer exists"
	case discordgo.ErrCodeUnknownMessage:
		return "the message was deleted"
	case discordgo.ErrCodeMissingAccess:
		return "the bot cannot see this channel; invite it with the link from `gateway check`, and give it View Channel there"
	case discordgo.ErrCodeMissingPermissions:
		return "the bot lacks a permission in this channel; it needs " + permissionNames
	case discordgo.ErrCodeCannotSendMessagesToThisUser, codeNoMutualGuild:
		return "this user's DMs are closed to the bot: they blocked it, switched DMs off, or share no server with it"
	case discordgo.ErrCodeThreadIsLocked, discordgo.ErrCodePerformedOperationOnArchivedThread:
		return "the thread is locked or archived; have a moderator reopen it, then retry the delivery"
	case discordgo.ErrCodeRequestEntityTooLarge:
		return "the file is larger than this server allows"
	case codeAutoMod:
		return "the server's AutoMod blocked the text; reword it, or exempt the bot's role"
	}
	return ""
}

func hasCode(err error, codes ...int) bool {
	refused, ok := errors.AsType[*apiError](err)
	return ok && slices.Contains(codes, refused.code)
}

func hasStatus(err error, status int) bool {
	refused, ok := errors.AsType[*apiError](err)
	return ok && refused.status == status
}

// isOutOfReach reports that Discord will never show the bot what it asked for.
// A rejected token is not that: another token will see it.
func isOutOfReach(err error) bool {
	return remote.IsPermanent(err) && !hasStatus(err, http.StatusUnauthorized)
}

func retryAfter(err error) time.Duration {
	if failure, ok := errors.AsType[*channels.SendError](err); ok {
		return failure.RetryAfter
	}
	return 0
}
