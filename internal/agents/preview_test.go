package agents_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"chatgateway/internal/agents"
	"chatgateway/internal/testkit/agentstest"
)

// eachPreview returns what is shown of a text as it grows, a character at a time.
func eachPreview(p *agents.Previewer, text string) (shown []string) {
	for end := range text {
		shown = append(shown, p.Showable(text[:end]))
	}
	return slices.Compact(append(shown, p.Showable(text)))
}

func TestAPreviewShowsNoPartOfACallOrAMarker(t *testing.T) {
	t.Parallel()
	hidden := agentstest.WrittenCalls()
	for _, marker := range []string{"[[handoff: fraud]]", "[handoff]", "**[[HANDOFF]]**", "`[[handoff]]`", "【【handoff】】"} {
		hidden[marker] = marker
	}
	for family, call := range hidden {
		for _, shown := range eachPreview(&agents.Previewer{}, "Wait.\n"+call) {
			if !strings.HasPrefix("Wait.", strings.TrimRight(shown, "*\n")) {
				t.Errorf("%s shows %q", family, shown)
				break
			}
		}
	}
}

func TestAPreviewShowsNoReasoning(t *testing.T) {
	t.Parallel()
	for family, text := range agentstest.Reasonings() {
		var p agents.Previewer
		if strings.HasPrefix(text, agentstest.Thought) {
			p.Showable(text) // nothing marks the first such answer
		}
		shown := eachPreview(&p, text)
		leaks := func(shown string) bool { return strings.Contains(shown, "They") || strings.ContainsAny(shown, "<[◁") }
		if slices.ContainsFunc(shown, leaks) || shown[len(shown)-1] != agentstest.Answer {
			t.Errorf("%s shows %q", family, shown)
		}
	}
}

func TestAPreviewShowsOrdinaryWordsAtOnce(t *testing.T) {
	for _, text := range []string{
		"Hello", "Your parcel is", "你好，包裹", "It costs < 5 or <3.", "See [the form](https://exa", "- One\n- **Tw",
		"Run `ls <dir>` and", "Use:\n```go\nif a { b[0] }\n```\nThen", "Call us on Monday",
	} {
		if got := new(agents.Previewer).Showable(text); got != text {
			t.Errorf("%q shows as %q", text, got)
		}
	}
}

func TestFollowingAGrowingTextShowsNothingThatJudgingItWholeHides(t *testing.T) {
	pieces := []string{
		"It ships. ", "On Monday.\n", "\n", "<think>Hm. so Hm.", "<think>so. Hm. </think>", "</think>",
		"`a. b` ", "```\nx. y\n```\n", "[[handoff: a. b]] ",
		"[a. b](c) ", `{"name": "request_person"}`, "I will call request_person. ", "<|im_end|>", "- one\n", "so ",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		var text string
		for range 7 {
			text += pieces[random.IntN(len(pieces))]
		}
		var whole, growing agents.Previewer
		follow := growing.Following()
		for end := 0; end <= len(text); end += 1 + random.IntN(9) {
			got, want := follow(text[:end]), whole.Showable(text[:end])
			for _, hidden := range []string{"Hm", "<", "{", "request", "hand"} {
				if strings.Count(got, hidden) > strings.Count(want, hidden) {
					t.Fatalf("of %q it shows %q, and the whole only %q", text[:end], got, want)
				}
			}
		}
	}
}

func TestFollowingAPlainTextKeepsUpWithIt(t *testing.T) {
	const text = "<think>Hm. So.</think>It ships. See `a. b`:\n\n```go\nx. y\nz\n```\n- [a. b](c)\n- Done. Really."
	follow := new(agents.Previewer).Following()
	for end := range len(text) + 1 {
		got, want := follow(text[:end]), new(agents.Previewer).Showable(text[:end])
		if got != want {
			t.Fatalf("of %q it shows %q, want %q", text[:end], got, want)
		}
	}
}

func TestOneStrayEndOfReasoningDoesNotEndPreviewsForGood(t *testing.T) {
	var p agents.Previewer
	p.Showable("Hm.</think>Yes.")
	p.Finished("Hm.</think>Yes.")
	held := p.Showable("Plain words")
	p.Finished("Plain words.")
	if shown := p.Showable("More"); held != "" || shown != "More" {
		t.Errorf("it showed %q, then %q", held, shown)
	}
}
