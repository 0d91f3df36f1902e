//go:build unix

package main

import (
	"os"
	"regexp"
	"testing"
)

func TestTheEmailRecipesAreValid(t *testing.T) {
	page, err := os.ReadFile("../../docs/channels/email.md")
	if err != nil {
		t.Fatal(err)
	}
	f := newFolder(t, "")
	recipes := regexp.MustCompile("(?s)```yaml\n(channels:.*?)```").FindAllSubmatch(page, -1)
	if len(recipes) != 4 {
		t.Fatalf("the page has %d recipes, want 4", len(recipes))
	}
	for _, recipe := range recipes {
		filled := regexp.MustCompile(`\$\{\w+\}`).ReplaceAllString(string(recipe[1]), "filled-in")
		f.write(usualConfig, "agents: {bot: {kind: faq}}\n"+filled)
		f.expect(0, "mail (email) fetches its events", "check")
	}
}
