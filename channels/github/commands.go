package github

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"chatgateway/channels"
)

// commandPattern finds a command that begins a line, or follows its last sentence. Elsewhere it is only talked about.
var commandPattern = regexp.MustCompile(`(?i)^(/(?:handback|ask))(?:\s|$)|[.!?][ \t]+(/(?:handback|ask))\s*$`)

// commands are what a comment asks of the gateway, if staff wrote it.
type commands struct {
	handback, ask bool
	// rest is the comment without them.
	rest string
}

func (c commands) any() bool { return c.handback || c.ask }

// commandsOf leaves out what may be the history of a mail.
func commandsOf(p post) commands {
	if p.title != "" { // a thread's opening post
		return commands{}
	}
	found := commandsIn(p.body)
	if !found.any() {
		return commands{}
	}
	own := commandsIn(splitMail(p.body).own)
	found.handback, found.ask = own.handback && found.handback, own.ask && found.ask
	return found
}

// commandsIn reads only plain paragraphs: no quote, code, list or HTML. Past the limits of parsing it finds none.
func commandsIn(markdown string) (c commands) {
	if lower := strings.ToLower(markdown); !strings.Contains(lower, "/handback") && !strings.Contains(lower, "/ask") {
		return c
	}
	literal, _ := literalBytes(markdown)
	var rest strings.Builder
	copied := 0
	walk([]byte(markdown), func(n ast.Node) bool {
		if n.Kind() != ast.KindParagraph {
			return n.Kind() == ast.KindDocument
		}
		for i := range n.Lines().Len() {
			line := n.Lines().At(i)
			for _, match := range commandPattern.FindAllStringSubmatchIndex(markdown[line.Start:line.Stop], -1) {
				start, stop := line.Start+max(match[2], match[4]), line.Start+max(match[3], match[5])
				if literal[start] {
					continue
				}
				isAsk := strings.EqualFold(markdown[start:stop], "/ask")
				c.ask, c.handback = c.ask || isAsk, c.handback || !isAsk
				rest.WriteString(markdown[copied:start])
				copied = stop
			}
		}
		return false
	})
	c.rest = strings.TrimSpace(rest.String() + markdown[copied:])
	return c
}

// obey makes an event of a comment by staff do as its commands say.
func (c commands) obey(ev *channels.Event, staff *channels.Operator) {
	if c.onlyHandsBack() {
		ev.Action, ev.Operator, ev.Text, ev.Context = channels.Handback, staff, "", nil
		return
	}
	if c.rest != "" {
		ev.Text = c.rest
	}
	if c.handback {
		ev.HandbackBy = staff
	}
}

func (c commands) onlyHandsBack() bool { return c.handback && !c.ask && c.rest == "" }
