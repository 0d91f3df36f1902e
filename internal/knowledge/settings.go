// Package knowledge answers questions from an owner's documents. It knows nothing of channels or conversations.
package knowledge

import (
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/terms"
)

// The bounds of one base.
const (
	maxDocuments = 50_000
	maxTextBytes = 512 << 20
	// maxSkipped is how many of the files that were left out are named.
	maxSkipped = 200
)

// Settings say what a base reads.
type Settings struct {
	// Paths are files and folders, from Folder.
	Paths []string `yaml:"paths"`
	// BaseURL is where the files are published. LinkEnding, if set, replaces a file's ending there.
	BaseURL    string  `yaml:"base_url" validate:"omitempty,http_url"`
	LinkEnding *string `yaml:"link_ending"`
	// Publish has the gateway show the files to anyone, so that their links lead somewhere.
	Publish bool     `yaml:"publish"`
	Sites   []string `yaml:"sites" validate:"dive,http_url"`
	// Refresh is the time between two readings. Zero is never.
	Refresh    time.Duration  `yaml:"refresh"`
	Language   terms.Language `yaml:"language"`
	Embeddings Embeddings     `yaml:"embeddings"`

	// Folder is the configuration's.
	Folder string `yaml:"-"`
}

// Embeddings name a server with OpenAI's embeddings API. The zero value is none.
type Embeddings struct {
	URL    channels.Secret `yaml:"url" validate:"omitempty,http_url"`
	Model  string          `yaml:"model"`
	APIKey channels.Secret `yaml:"api_key"`
}

// DefaultSettings returns those of a base that sets none.
func DefaultSettings() Settings { return Settings{Refresh: time.Hour} }
