// Package assets makes what browsers fetch from embedded sources: bundled, minified and compressed on first use.
package assets

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"sync"
)

// Asset is something that browsers fetch, ready to send.
type Asset struct {
	ContentType string
	// Policy is a page's Content-Security-Policy.
	Policy         string
	ETag           string
	Plain, Gzipped []byte
}

// Of returns content as it is, with a type that follows from name.
func Of(name, policy string, content []byte) *Asset {
	var packed bytes.Buffer
	// The level is valid, and a buffer takes every write.
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = packer.Write(content)
	_ = packer.Close()
	// The policy is in the tag so that a change of origins alone reaches browsers.
	sum := sha256.Sum256(append([]byte(policy), content...))
	return &Asset{
		ContentType: contentType(name), Policy: policy, ETag: `W/"` + hex.EncodeToString(sum[:12]) + `"`,
		Plain: content, Gzipped: packed.Bytes(),
	}
}

// contentType does not ask the system, whose table may be wrong about scripts.
func contentType(name string) string {
	switch path.Ext(name) {
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	case ".json":
		return "application/json; charset=utf-8"
	default:
		return "text/html; charset=utf-8"
	}
}

// Set is the assets of some embedded folders. It is safe for concurrent use.
type Set struct {
	// Folders each have a folder named web. Those are read as one, and the first to have a file wins.
	Folders []fs.FS
	// Policy is that of every asset.
	Policy string

	mu    sync.Mutex
	built map[string]*Asset
}

// Get returns a file, or nil if there is none. A script comes as one module with all that it imports.
func (s *Set) Get(name string) *Asset { return s.get(name, module) }

// Classic returns a script that needs no type="module", as small as it can be made.
func (s *Set) Classic(name string) *Asset { return s.get(name, classic) }

func (s *Set) get(name string, as format) *Asset {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := fmt.Sprint(as, name)
	if asset := s.built[key]; asset != nil {
		return asset
	}
	content, err := s.read(name)
	if err != nil || path.Ext(name) == ".ts" {
		return nil
	}
	if ext := path.Ext(name); ext == ".js" || ext == ".css" {
		content = s.bundle(name, as)
	}
	if s.built == nil {
		s.built = map[string]*Asset{}
	}
	s.built[key] = Of(name, s.Policy, content)
	return s.built[key]
}

func (s *Set) read(name string) (content []byte, err error) {
	for _, folder := range s.Folders {
		content, err = fs.ReadFile(folder, "web/"+name)
		if err == nil {
			break
		}
	}
	return content, err
}
