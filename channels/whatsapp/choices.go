package whatsapp

import (
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/payload"
)

// What WhatsApp takes in an interactive message.
const (
	maxQuestion    = 1024
	maxButtons     = 3
	maxButtonTitle = 20
	maxRowTitle    = 24
	maxDescription = 72
	listOpener     = "Options"
)

type interactive struct {
	Type string `json:"type"`
	Body struct {
		Text string `json:"text"`
	} `json:"body"`
	Action struct {
		Buttons  []button  `json:"buttons,omitempty"`
		Opener   string    `json:"button,omitempty"`
		Sections []section `json:"sections,omitempty"`
	} `json:"action"`
}

type button struct {
	Type  string `json:"type"`
	Reply row    `json:"reply"`
}

type section struct {
	Rows []row `json:"rows"`
}

type row struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
}

func isLink(c channels.Choice) bool { return c.URL != "" }

// withLinks puts the choices that lead somewhere into the text, since they cannot stand beside buttons.
func withLinks(p channels.Part) channels.Part {
	links := slices.DeleteFunc(slices.Clone(p.Choices), func(c channels.Choice) bool { return !isLink(c) })
	p.Text = channels.Append(p.Text, content.ChoiceList(links))
	return p
}

// interactiveOf returns buttons, or else a list. What fits neither is refused, and so goes as a numbered list.
func interactiveOf(question string, choices []channels.Choice) (*interactive, error) {
	var rows []row
	fitButtons := true
	for _, c := range slices.DeleteFunc(slices.Clone(choices), isLink) {
		next := row{ID: choicePrefix + c.Token, Title: c.Label}
		repeats := slices.ContainsFunc(rows, func(r row) bool { return r.Title == c.Label })
		fitButtons = fitButtons && length(c.Label) <= maxButtonTitle && !repeats
		if length(c.Label) > maxRowTitle {
			next.Title, next.Description = clip(c.Label, maxRowTitle), clip(c.Label, maxDescription)
		}
		rows = append(rows, next)
	}
	if len(rows) == 0 || length(question) > maxQuestion {
		return nil, channels.Fail(channels.Permanent, "these choices do not fit WhatsApp's buttons")
	}
	i := &interactive{Type: "list"}
	i.Body.Text = question
	if !fitButtons || len(rows) > maxButtons {
		i.Action.Opener, i.Action.Sections = listOpener, []section{{rows}}
		return i, nil
	}
	i.Type = "button"
	for _, r := range rows {
		i.Action.Buttons = append(i.Action.Buttons, button{"reply", r})
	}
	return i, nil
}

// clip shortens a label to so many of WhatsApp's units, of which an emoji takes two.
func clip(label string, most int) string {
	for n := most; length(label) > most; n-- {
		label = payload.Clip(label, n)
	}
	return label
}
