package widget

// defaultStrings returns every word that the widget shows or speaks.
// A refusal's string has the name of its code.
func defaultStrings() map[string]string {
	return map[string]string{
		"open":         "Open chat",
		"close":        "Close chat",
		"unread":       "Open chat, {count} unread",
		"conversation": "Conversation",
		"placeholder":  "Write a message…",
		"send":         "Send",
		"attach":       "Attach a file",
		"remove":       "Remove {name}",
		"ask_person":   "Talk to a person",

		"you":        "You",
		"agent":      "Assistant",
		"agent_mark": "AI",
		"operator":   "Support",
		"typing":     "{name} is typing",

		"choices": "Choices",
		"sources": "Sources",
		"new_tab": "Opens in a new tab",
		"erased":  "This message was removed.",

		"status_agent":     "Ask us anything",
		"status_requested": "Waiting for a person",
		"status_person":    "You are talking to {name}",
		"status_closed":    "This conversation has ended",
		"loading":          "Loading…",
		"reconnecting":     "Reconnecting…",
		"closed":           "This conversation has ended. Write again if you need anything else.",

		"sending":   "Sending…",
		"retrying":  "Not sent yet. Trying again…",
		"retry":     "Try again",
		"discard":   "Discard",
		"keep_open": "Keep this page open until it is sent.",

		"file_broken":     "{name} did not arrive",
		"file_too_large":  "{name} does not fit.",
		"file_refused":    "{name} is larger than this site's server accepts.",
		"file_unreadable": "{name} could not be read.",
		"attach_again":    "Please attach {name} again.",

		"email_ask":         "Need to go? Get the reply by email.",
		"email_placeholder": "you@example.com",
		"email_save":        "Save",
		"email_saved":       "Replies that you miss go to {address}.",
		"email_change":      "Change",
		"email_refused":     "That address cannot be used. Check it, or write it in a message.",

		"rating_ask":     "How was our help?",
		"rating_thanks":  "Thank you.",
		"rating_comment": "Anything to add?",

		"too_long":     "That message is too long. Please keep it within {limit} characters.",
		"too_large":    "A message can carry 5 files and 10 MB in all.",
		"rate_limited": "Too many messages just now. Please try again later.",
		"banned":       "You can no longer write in this chat.",
		"suspended":    "This chat is paused. Please try again later.",
		"unauthorized": "Please sign in again to use this chat.",
		"failed":       "That could not be sent.",
	}
}
