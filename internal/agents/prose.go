package agents

import (
	"regexp"
	"strings"

	"chatgateway/internal/payload"
)

// HandoffMarker requests a person, wherever it stands in an answer of plain text.
const HandoffMarker = "[[handoff]]"

// handoffMarker also takes what models make of the marker: other case, spaces, Markdown around it.
var handoffMarker = regexp.MustCompile("(?i)[ \t]*(?:`" + markerPattern + "`|\\*\\*" + markerPattern + "\\*\\*|" + markerPattern + ")")

const markerPattern = `\\?\[\\?\[\s*hand[-_ ]?off\s*\\?\]\\?\]`

// Prose turns an answer of plain text into a reply, without its reasoning and
// its handoff marker. An answer with nothing in it gives an empty reply.
func Prose(who, text string) (Reply, error) {
	text, whole := withoutReasoning(payload.Clean(text))
	if !whole {
		return Reply{}, Fail("%s stopped in the middle of its reasoning; give the model more tokens", who)
	}
	var reply Reply
	if handoffMarker.MatchString(text) {
		text, reply.Handoff = handoffMarker.ReplaceAllString(text, ""), &HandoffRequest{}
	}
	if text = strings.TrimSpace(text); len(text) > MaxReplyBytes {
		return Reply{}, TooLong(who)
	} else if text != "" {
		reply.Messages = []ReplyMessage{{Text: text}}
	}
	return reply, nil
}

// Spoken is [Prose] for an agent that has no way to choose silence, so that an empty answer is a fault.
func Spoken(who, text string) (Answer, error) {
	reply, err := Prose(who, text)
	if err == nil && reply.Messages == nil && reply.Handoff == nil {
		err = Fail("%s gave an empty answer; have it answer with text, or with %s to request a person", who, HandoffMarker)
	}
	return Answer{Reply: reply}, err
}

// TooLong is the failure of an answer over [MaxReplyBytes].
func TooLong(who string) *Failure {
	return Fail("the answer of %s is over %d bytes; have it answer more briefly", who, MaxReplyBytes)
}
