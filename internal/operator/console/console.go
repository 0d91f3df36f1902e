// Package console serves the operator console's page and its sources, which
// are the same for everyone. All that it shows comes from the /v1 API.
package console

import (
	"embed"
	"io/fs"

	"chatgateway/internal/lib/assets"
	"chatgateway/internal/visitor"
)

//go:embed web/*.html web/*.js web/*.svg web/*/*.css web/*/*.js web/*/*.svg
var sources embed.FS

// Page is the name of the console's one page.
const Page = "index.html"

// contentPolicy allows nothing inline, nothing from elsewhere, no framing, and no string to become
// markup. The one policy that it names hands replies to a parser outside the page. Blobs are the
// thumbnails of files that have not been sent.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; " +
	"media-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types replies"

// built has the widget's sources too, since the console sets the direction of text by the same rules.
var built = assets.Set{Folders: []fs.FS{sources, visitor.Sources}, Policy: contentPolicy}

// Asset returns the page or one of its files, or nil.
func Asset(name string) *assets.Asset {
	if _, err := fs.Stat(sources, "web/"+name); err != nil {
		return nil
	}
	return built.Get(name)
}
