package toolbox_test

import (
	"log/slog"
	"strings"
	"testing"

	"chatgateway/internal/app"
)

func TestAServerThatCannotWorkIsRefusedByName(t *testing.T) {
	const url = "url: https://shop.example.com/mcp, "
	for want, keys := range map[string]string{
		"f:7: agents.a.mcp.shop.url: must be an address": "url: shop.example.com, tools: [a]",
		"mcp.shop.tools: is missing or empty":            url + `tools: [""]`,
		"mcp.shop.tools: must be at least 1":             url,
		"mcp.shop.headers: has a name that is not":       url + "tools: [a], headers: {Authorization Bearer hunter2}",
		"mcp.shop.headers: must be on one line":          url + `tools: [a], headers: {a: "b\nc"}`,
		"mcp.shop.timeout: ":                             url + "tools: [a], timeout: -1s",
		`"a_b" under shop`:                               url + "tools: [a.b, a_b]",
		`"stay_silent" under`:                            url + "tools: [stay_silent]",
	} {
		_, err := app.NewLoader(slog.New(slog.DiscardHandler)).Parse("f", []byte(`agents:
  a:
    kind: openai
    url: https://model.example.com
    model: m
    mcp:
      shop: {`+keys+"}"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no secret", err, want)
		}
	}
}
