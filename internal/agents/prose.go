package agents

import (
	"cmp"
	"slices"

	"chatgateway/internal/agents/modeltext"
	"chatgateway/internal/lib/payload"
)

const maxReasonChars = 500

// Prose turns a model's text, and the calls that came beside it, into a reply.
// Its Messages are nil if the model said nothing, and empty if it chose silence.
func Prose(who, text string, calls ...modeltext.Call) (Reply, error) {
	if len(text) > MaxReplyBytes {
		return Reply{}, TooLong(who)
	}
	read := modeltext.Read(payload.Clean(text))
	calls = append(read.Calls, calls...)
	request, requested := callOf(modeltext.RequestPerson, calls)
	_, silent := callOf(modeltext.StaySilent, calls)
	foreign := slices.ContainsFunc(calls, func(c modeltext.Call) bool {
		return c.Tool != modeltext.RequestPerson && c.Tool != modeltext.StaySilent
	})

	var reply Reply
	text = read.Answer
	switch {
	case requested:
		reply.Handoff = &HandoffRequest{Reason: payload.Clip(request.Reason, maxReasonChars), Summary: request.Summary}
		text = cmp.Or(text, modeltext.Read(payload.Clean(request.Message)).Answer)
	case foreign:
		return Reply{}, Fail("%s called a tool that it was not offered, or that its server did not run; "+
			"take other tools out of its prompt, or give the server this model's tool parser", who)
	case read.Unfinished && !silent:
		return Reply{}, Fail("%s stopped in the middle of its reasoning; give the model more tokens", who)
	}
	if rest, reason, found := withoutMarkers(text); found {
		reply.Handoff = cmp.Or(reply.Handoff, &HandoffRequest{Reason: payload.Clip(reason, maxReasonChars)})
		text = rest
	}
	if silent {
		reply.Messages = []ReplyMessage{} // what comes beside the call is about the silence
	} else if text != "" {
		reply.Messages = []ReplyMessage{Says(text)}
	}
	return reply, nil
}

func callOf(tool string, calls []modeltext.Call) (call modeltext.Call, found bool) {
	for _, call := range calls {
		if call.Tool == tool {
			return call, true
		}
	}
	return call, false
}

// Spoken is [Prose] for a finished answer, which is a fault if it is empty.
func Spoken(who, text string, calls ...modeltext.Call) (Answer, error) {
	reply, err := Prose(who, text, calls...)
	if err == nil && reply.Messages == nil && reply.Handoff == nil {
		err = Fail("%s gave an empty answer; have it answer with text, or with %s to request a person", who, HandoffMarker)
	}
	return Answer{Reply: reply}, err
}

// Paused is the answer of a flow that waits for someone's input. What it has said so far is sent, if it can be.
func Paused(who, text string) Answer {
	reply, _ := Prose(who, text) // a person is requested either way, and a retry would start the flow anew
	reason := "the flow in " + who + " is paused for a person's input; what it says after that is not sent"
	reply.Handoff = &HandoffRequest{Reason: reason}
	return Answer{Reply: reply}
}

// TooLong is the failure of an answer over [MaxReplyBytes].
func TooLong(who string) *Failure {
	return Fail("the answer of %s is over %d bytes; have it answer more briefly", who, MaxReplyBytes)
}
