package markup

import (
	"fmt"
	"strings"
	"testing"

	"chatgateway/internal/testkit/heaptest"
)

// filled repeats a unit up to the size at which a reply is still parsed.
func filled(unit string) string {
	times := maxMarkdown / len(unit)
	if lines := strings.Count(unit, "\n"); lines > 0 {
		times = min(times, maxLines/lines)
	}
	return strings.Repeat(unit, times)
}

func costlyShapes() map[string]string {
	shapes := map[string]string{
		"nested list, blank lines":  strings.Repeat("- ", 3000) + "x" + strings.Repeat("\n", 6000) + "y",
		"half as many of each":      strings.Repeat("- ", 1000) + "x" + strings.Repeat("\n", maxLines) + "y",
		"deepest list, blank lines": strings.Repeat("- ", maxDepth) + "x" + strings.Repeat("\n", maxLines) + "y",
		"paragraphs of many marks":  filled(strings.Repeat("*a_ ", maxMarks/2) + "\n\n"),
		"a long link used often":    strings.Repeat("[a]\n\n", 900) + "[a]: http://a/" + strings.Repeat("x", 11_000),
		"a long text deep in spans": strings.Repeat(
			"*a ",
			190,
		) + strings.Repeat(
			"<",
			10,
		) + strings.Repeat(
			"&",
			14_000,
		) + strings.Repeat(
			" a*",
			190,
		),
		"marks before a long tail": strings.Repeat("[a](", maxMarks/2) + strings.Repeat("a", 15_000),
	}
	for _, unit := range []string{
		">", "> - ", "1. ", "[a](", "*a_ ", "[", "![", "]", "<", "<a:", "`a``", "~a", "(a", "(a@", "(www.", "www.a.b(",
		"a@", "(http://", "[a]:\n", "[a]: b\n", "[a]: b \"\n", "a\n", "a|b\n", "-|-\n", "\\", "&#", "a\n=\n", "- a\n", "\t",
	} {
		shapes[fmt.Sprintf("%q", unit)] = filled(unit)
	}
	return shapes
}

func TestNoShapeTakesMemoryOutOfLineWithItsLength(t *testing.T) {
	m := New()
	for name, source := range costlyShapes() {
		discord := func(reply string) string { return m.Discord(reply, maxHTML) }
		for _, render := range []func(string) string{m.HTML, m.Slack, m.Telegram, discord} {
			heaptest.AtMost(t, name, 8<<20, func() { render(source) })
		}
	}
}

func TestPastALimitAReplyIsShownAsWritten(t *testing.T) {
	m := New()
	for _, c := range []struct{ within, past string }{
		{strings.Repeat("- ", maxDepth) + "**a**", strings.Repeat("- ", maxDepth+1) + "**a**"},
		{strings.Repeat(">", maxDepth) + "**a**", strings.Repeat(">", maxDepth+1) + "**a**"},
		{strings.Repeat("**a** ", maxMarks/2), strings.Repeat("**a** ", maxMarks/2) + "[a]("},
		{filled("**a**\n\n"), filled("**a**\n\n") + "\nmore"},
		{"**a** " + strings.Repeat("b", maxMarkdown-6), "**a** " + strings.Repeat("b", maxMarkdown)},
	} {
		if got := m.HTML(c.within); !strings.Contains(got, "<strong>") {
			t.Errorf("%.40q is not rendered", c.within)
		}
		if got := m.Plain(c.past); got != c.past {
			t.Errorf("%.40q became %.40q", c.past, got)
		}
	}
}

func TestCodeCountsTowardNoLimit(t *testing.T) {
	source := "```\n" + strings.Repeat("- ", 50) + strings.Repeat("a[i] = *p_q;\n", 1000) + "```"
	if got := New().HTML(source); !strings.HasPrefix(got, "<pre>") {
		t.Errorf("got %.60q", got)
	}
}

func BenchmarkCostlyShapes(b *testing.B) {
	m := New()
	for name, source := range costlyShapes() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m.HTML(source)
			}
		})
	}
}
