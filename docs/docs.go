// Package docs carries the manual into the binary, so that the demo can answer from it.
package docs

import "embed"

// Pages are the manual's Markdown files.
//
//go:embed */*.md
var Pages embed.FS
