package agents

import (
	"strings"
	"sync/atomic"

	"chatgateway/internal/agents/modeltext"
	"chatgateway/internal/lib/payload"
)

// Previewer judges one agent's unfinished texts. It is safe for concurrent use.
type Previewer struct {
	// reasonsFirst says that an answer has begun inside reasoning, with nothing to mark that.
	reasonsFirst atomic.Bool
}

// Showable returns as much of an unfinished text as is surely answer.
func (p *Previewer) Showable(text string) string {
	text = payload.Clean(text)
	ended, unopened := modeltext.ReasoningEnd(text)
	if unopened {
		p.reasonsFirst.Store(true)
	}
	if p.reasonsFirst.Load() && !ended {
		return ""
	}
	answer, _, _ := withoutMarkers(modeltext.Beginning(text))
	return answer
}

// Finished takes a whole answer. One without the end of reasoning shows that not all begin inside it.
func (p *Previewer) Finished(text string) {
	if !p.reasonsFirst.Load() {
		return
	}
	if ended, _ := modeltext.ReasoningEnd(text); !ended {
		p.reasonsFirst.Store(false)
	}
}

// Following returns [Previewer.Showable] for one text as it grows.
func (p *Previewer) Following() func(text string) string { return (&follower{Previewer: p}).showable }

// follower spares the judging of sentences that it has shown, for as long as what follows them is plain.
type follower struct {
	*Previewer
	// read is the start of the text that is settled, and shown what it came to.
	read, shown string
}

func (f *follower) showable(text string) string {
	if rest, grew := strings.CutPrefix(text, f.read); grew && f.read != "" {
		if more, plain := plainStart(rest); plain {
			answer := strings.TrimSpace(f.shown + more)
			if at := lastSentence(more); at > 0 && standsAlone(more[at:]) {
				f.read, f.shown = f.read+more[:at], f.shown+more[:at]
			}
			return answer
		}
	}
	answer := f.Showable(text)
	f.read = ""
	last := answer[lastSentence(answer):]
	// A word added to the text shows only if the text does not end inside something hidden.
	const probe = " word"
	if at := lastSentence(text); at > 0 && strings.HasPrefix(text[at:], last) && standsAlone(last) &&
		strings.HasSuffix(f.Showable(text+probe), text[at:]+probe) {
		f.read, f.shown = text[:at], strings.TrimSuffix(answer, last)
	}
	return answer
}

// lastSentence returns where the space before a text's last sentence or line begins, or 0.
func lastSentence(text string) int {
	text = strings.TrimRight(text, " \n")
	at := max(strings.LastIndex(text, ". ")+1, strings.LastIndexByte(text, '\n'))
	if stop := strings.LastIndex(strings.TrimSuffix(text, "。"), "。"); stop >= at {
		return stop + len("。")
	}
	return at
}

// standsAlone reports a piece that shows as it is, and so ends no code or bracket from before it.
func standsAlone(piece string) bool {
	start, _ := plainStart(piece)
	return start == piece && !strings.Contains(piece, "```")
}

// plainStart returns as much of a piece of text as is surely answer, with the space before it.
// plain is false if anything had to be taken out, or the piece has a say about what came before.
func plainStart(piece string) (start string, plain bool) {
	words := strings.TrimLeft(piece, " \n")
	start, _, _ = withoutMarkers(modeltext.Beginning(payload.Clean(words)))
	ended, _ := modeltext.ReasoningEnd(words)
	const mostHeldBack = 40
	plain = !ended && strings.HasPrefix(words, start) && len(words)-len(start) < mostHeldBack
	return piece[:len(piece)-len(words)] + start, plain
}

// Show previews a model's whole text so far. It is cheap, and never waits.
func (t Turn) Show(text string) {
	if t.Gateway.Show != nil {
		t.Gateway.Show(text)
	}
}
