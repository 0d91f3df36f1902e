package widget

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"html/template"
	"io/fs"
	"path"
	"strings"
)

//go:embed web/*.js web/*.css web/*.html
var web embed.FS

// Loader is the name of the script that sites embed.
const Loader = "loader.js"

// Asset is something that browsers fetch, ready to send.
type Asset struct {
	ContentType string
	// Policy is a page's Content-Security-Policy.
	Policy         string
	ETag           string
	Plain, Gzipped []byte
}

func newAsset(contentType, policy string, content []byte) *Asset {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid, and a buffer takes every write
	_, _ = packer.Write(content)
	_ = packer.Close()
	// The policy is in the tag so that a change of origins alone reaches browsers.
	sum := sha256.Sum256(append([]byte(policy), content...))
	return &Asset{contentType + "; charset=utf-8", policy, `W/"` + hex.EncodeToString(sum[:12]) + `"`, content, packed.Bytes()}
}

// Assets returns the scripts and style sheets by name.
func Assets() map[string]*Asset {
	assets := map[string]*Asset{}
	for pattern, contentType := range map[string]string{"web/*.js": "text/javascript", "web/*.css": "text/css"} {
		names, _ := fs.Glob(web, pattern) // embedded files are always there
		for _, name := range names {
			content, _ := web.ReadFile(name)
			assets[path.Base(name)] = newAsset(contentType, "", content)
		}
	}
	return assets
}

const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "

// Pages returns what is served under /widget/{channel}/ to anyone, by name:
// config, frame, and demo if the channel has one.
func (c *Channel) Pages() map[string]*Asset {
	look := c.Look()
	encoded, _ := json.Marshal(look) // plain fields always encode
	data := struct {
		Look
		JSON, Channel, PublicURL string
	}{look, string(encoded), c.id, c.core.Files.PublicURL}
	page := func(name, policy string) *Asset {
		var out bytes.Buffer
		if err := template.Must(template.ParseFS(web, "web/"+name)).Execute(&out, data); err != nil {
			panic(err) // a fault in the embedded source, whatever the settings
		}
		return newAsset("text/html", pagePolicy+policy, out.Bytes())
	}
	pages := map[string]*Asset{
		"config": newAsset("application/json", "", encoded),
		"frame":  page("frame.html", strings.Join(append([]string{"frame-ancestors 'self'"}, c.settings.Origins...), " ")),
	}
	if c.settings.Demo {
		pages["demo"] = page("demo.html", "frame-src 'self'; frame-ancestors 'none'")
	}
	return pages
}
