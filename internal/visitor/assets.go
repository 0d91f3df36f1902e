package visitor

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"html/template"
	"io/fs"
	"path"
	"strings"

	"chatgateway/internal/lib/assets"
)

// Sources holds the widget's folder web.
//
//go:embed web/loader/*.js web/*.js web/*.css web/*.html
var Sources embed.FS

var built = assets.Set{Folders: []fs.FS{Sources}}

// Loader returns the script that sites embed.
func Loader() *assets.Asset { return built.Classic("loader/main.js") }

// Asset returns a script or a style sheet, or nil.
func Asset(name string) *assets.Asset {
	switch {
	case name == "loader.js":
		return Loader()
	case name == "bridge.js":
		return built.Get("loader/bridge.js")
	case path.Ext(name) == ".html":
		return nil
	}
	return built.Get(name)
}

// Version names the frame's scripts and styles as they now are, so that browsers may keep them under it for good.
func Version() string {
	sum := sha256.New()
	names, _ := fs.Glob(Sources, "web/*.*") // embedded files are always there
	for _, name := range names {
		content, _ := Sources.ReadFile(name)
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; "

// Pages returns what is served under /widget/{channel}/ to anyone, by name:
// config, frame, and demo if the channel has one.
func (c *Channel) Pages() map[string]*assets.Asset {
	look := c.Look()
	encoded, _ := json.Marshal(look) // plain fields always encode
	data := struct {
		Look
		JSON, Channel, PublicURL, Version string
	}{look, string(encoded), c.id, c.core.Files.PublicURL, Version()}
	page := func(name, policy string) *assets.Asset {
		var out bytes.Buffer
		if err := template.Must(template.ParseFS(Sources, "web/"+name)).Execute(&out, data); err != nil {
			panic(err) // a fault in the embedded source, whatever the settings
		}
		return assets.Of(name, pagePolicy+policy, out.Bytes())
	}
	pages := map[string]*assets.Asset{
		"config": assets.Of("config.json", "", encoded),
		"frame":  page("frame.html", strings.Join(append([]string{"frame-ancestors 'self'"}, c.settings.Origins...), " ")),
	}
	if c.settings.Demo {
		pages["demo"] = page("demo.html", "frame-src 'self'; frame-ancestors 'none'")
	}
	return pages
}
