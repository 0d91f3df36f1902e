package agents_test

import (
	"strings"
	"testing"

	"chatgateway/internal/agents"
)

func BenchmarkPreview(b *testing.B) {
	text := strings.Repeat("Open **Settings**, choose `Billing` and see [the guide](https://example.com/a).\n"+
		"Your parcel left the warehouse on Monday, and should be with you by the end of the week.\n\n", 12)
	for b.Loop() {
		follow := new(agents.Previewer).Following()
		for end := 80; end < len(text); end += 80 {
			follow(text[:end])
		}
	}
}
