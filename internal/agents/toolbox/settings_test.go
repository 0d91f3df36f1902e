package toolbox_test

import (
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents/toolbox"
)

func TestAServerThatCannotWorkIsRefusedByName(t *testing.T) {
	const url = "https://shop.example.com/mcp"
	for want, server := range map[string]toolbox.Server{
		"shop, whose url":     {URL: "shop.example.com", Tools: []string{"a"}},
		"shop, whose tools":   {URL: url, Tools: []string{""}},
		"shop, whose headers": {URL: url, Tools: []string{"a"}, Headers: map[string]channels.Secret{"a b": "c"}},
		`"a_b" under shop`:    {URL: url, Tools: []string{"a.b", "a_b"}},
		`"stay_silent" under`: {URL: url, Tools: []string{"stay_silent"}},
	} {
		if err := (toolbox.Servers{"shop": server}).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
