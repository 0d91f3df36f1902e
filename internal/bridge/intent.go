package bridge

import (
	"regexp"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/handoff"
)

var (
	// noteMark allows for the emphasis and the capital that a phone adds.
	noteMark = regexp.MustCompile("(?i)^[\\s*_~>`]*note[*_~`]*\\s*[:：][*_~`]*\\s*")
	// command is a whole message. A chat may add the bot's name to it.
	command = regexp.MustCompile(`(?i)^/(takeover|handback|close)(@\w+)?$`)
)

// intent is what an operator meant by a message.
type intent struct {
	// action is set for a command.
	action handoff.Action
	text   string
	isNote bool
	// why says what makes it a note, unless its author has said so.
	why string
}

// intentOf errs toward a note, since what has reached the party cannot be called back.
func intentOf(ev *channels.Event) intent {
	text := strings.TrimSpace(ev.Text)
	forwards := slices.ContainsFunc(ev.Context, func(e channels.Excerpt) bool { return e.Kind == channels.Forward })
	note := intent{text: text, isNote: true}
	switch word := command.FindStringSubmatch(text); {
	case ev.Action == channels.Takeover, ev.Action == channels.Handback:
		return intent{action: handoff.Action(ev.Action)}
	case word != nil:
		return intent{action: handoff.Action(strings.ToLower(word[1]))}
	case noteMark.MatchString(text):
		if rest := noteMark.ReplaceAllString(text, ""); rest != "" {
			note.text = rest
		}
	case ev.Aside != "":
		note.why = ev.Aside
	case strings.HasPrefix(strings.TrimLeft(text, "*_~ "), "@"):
		note.why = channels.BeginsWithMention
	case strings.HasPrefix(text, "/"):
		note.why = "it begins like a command, and those are /takeover, /handback and /close"
	case forwards:
		note.why = "it is forwarded"
	default:
		return intent{text: text}
	}
	return note
}
