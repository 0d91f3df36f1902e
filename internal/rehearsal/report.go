package rehearsal

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"time"

	"chatgateway/internal/lib/markup"
)

//go:embed report.css
var style string

// Summary sums a rehearsal up in a sentence or two.
func Summary(all []Comparison) string {
	var handoffs, texts, failures int
	var was, now []float64
	for _, c := range all {
		switch {
		case c.HandoffChanged:
			handoffs++
		case c.New.Error != "":
			failures++
		case c.TextChanged:
			texts++
		}
		was, now = append(was, c.Old.Seconds), append(now, c.New.Seconds)
	}
	return fmt.Sprintf("Turns: %d. Changed handoffs: %d. Failures: %d. Changed words: %d. Unchanged: %d. "+
		"Median time to answer: %v now, %v then.",
		len(all), handoffs, failures, texts, len(all)-handoffs-failures-texts, median(now), median(was))
}

func median(seconds []float64) time.Duration {
	if len(seconds) == 0 {
		return 0
	}
	slices.Sort(seconds)
	return rounded(seconds[len(seconds)/2])
}

func rounded(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
}

// WriteLines writes one comparison a line, as JSON.
func WriteLines(out io.Writer, all []Comparison) error {
	lines := json.NewEncoder(out)
	for _, c := range all {
		if err := lines.Encode(c); err != nil {
			return err
		}
	}
	return nil
}

// It is written without html/template, whose reflection would keep every method in the binary.
const (
	reportHead = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Rehearsal</title><style>%s</style><main><h1>Rehearsal</h1><p>%s</p>`
	reportTurn = `<article><header><b class="%s">%s</b> <a href="%s">%s</a> on %s, %s</header>
<h2 dir="auto">%s</h2><div class="sides">%s%s</div>%s</article>`
	reportSide = `<section><h3>%s: %s, %v</h3><div dir="auto">%s</div></section>`
)

// WriteHTML writes a page that needs nothing else. console is the address to which a conversation's id is added.
func WriteHTML(out io.Writer, all []Comparison, console string) error {
	markdown, text := markup.New(), html.EscapeString
	page := fmt.Appendf(nil, reportHead, style, text(Summary(all)))
	for _, c := range all {
		class := []string{"handoff", "failed", "changed", "same"}[c.rank()]
		person := ""
		if c.Person != "" {
			person = `<section><h3>A person then said</h3><div dir="auto">` + markdown.HTML(c.Person) + `</div></section>`
		}
		page = fmt.Appendf(page, reportTurn, class, c.verdict(), text(console+c.ConversationID), text(c.ConversationID),
			text(c.Channel), c.At.UTC().Format("2006-01-02 15:04 UTC"), text(c.Question),
			c.Old.side("Then", markdown), c.New.side("Now", markdown), person)
	}
	_, err := out.Write(append(page, "</main>\n"...))
	return err
}

func (c Comparison) verdict() string {
	if c.HandoffChanged && !c.New.Handoff {
		return "No longer fetches a person"
	}
	return []string{"Now fetches a person", "Failed", "Other words", "The same"}[c.rank()]
}

func (o Outcome) side(when string, markdown markup.Markdown) string {
	var body strings.Builder
	body.WriteString(markdown.HTML(o.Text))
	remark := func(class, words string) { fmt.Fprintf(&body, `<p class="%s">%s</p>`, class, html.EscapeString(words)) }
	for _, source := range o.Sources {
		remark("source", strings.TrimSpace(source.Title+" "+source.URL))
	}
	switch {
	case o.Error != "":
		remark("failed", "Failed: "+o.Error)
	case o.Handoff:
		remark("handoff", strings.TrimSuffix("Requested a person: "+o.Reason, ": "))
	case o.Text == "":
		remark("source", "Said nothing.")
	}
	return fmt.Sprintf(reportSide, when, html.EscapeString(o.Agent), rounded(o.Seconds), body.String())
}
