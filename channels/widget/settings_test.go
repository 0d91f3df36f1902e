package widget_test

import (
	"errors"
	"testing"

	"chatgateway/channels"
	"chatgateway/channels/widget"
)

func TestBadSettingsNameTheirKey(t *testing.T) {
	for _, bad := range []struct {
		key      string
		settings widget.Settings
	}{
		{"origins", widget.Settings{Origins: []string{"example.com"}}},
		{"origins", widget.Settings{Origins: []string{"https://example.com/shop"}}},
		{"origins", widget.Settings{Origins: []string{"https://example.com; script-src *"}}},
		{"secrets", widget.Settings{Secrets: []channels.Secret{"short"}}},
		{"require_identity", widget.Settings{RequireIdentity: true}},
		{"color", widget.Settings{Color: "red"}},
		{"strings.snd", widget.Settings{Strings: map[string]string{"snd": "Go"}}},
	} {
		_, err := widget.New(bad.settings, channels.Env{})
		if fault, ok := errors.AsType[*channels.SettingError](err); !ok || fault.Key != bad.key {
			t.Errorf("%+v gives %v, want a fault in %s", bad.settings, err, bad.key)
		}
	}
}
