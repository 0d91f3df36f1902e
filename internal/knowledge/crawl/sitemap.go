package crawl

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/temoto/robotstxt"
	"golang.org/x/net/html/charset"

	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/lib/httpcall"
)

const (
	maxSitemaps  = 50
	maxRedirects = 5
)

// getOnHost follows redirects within the site's host.
func (c *crawler) getOnHost(ctx context.Context, u *url.URL) (resp httpcall.Response, err error) {
	for range maxRedirects {
		resp, err = c.get(ctx, u)
		u = redirectOf(resp, u)
		if u == nil || !c.sameHost(u) {
			break
		}
	}
	return resp, err
}

func (c *crawler) atRoot(name string) *url.URL { return c.start.ResolveReference(&url.URL{Path: name}) }

// readRobots takes a site without the file for one without rules, and one that fails for one that is down.
func (c *crawler) readRobots(ctx context.Context) error {
	resp, err := c.getOnHost(ctx, c.atRoot("/robots.txt"))
	if err != nil {
		return err
	}
	if !resp.OK() {
		resp.Body = nil
	}
	c.robots, err = robotstxt.FromBytes(resp.Body)
	if err != nil {
		return fmt.Errorf("its robots.txt cannot be understood: %s", httpcall.Quote(err.Error()))
	}
	return nil
}

type sitemap struct {
	Pages    []string `xml:"url>loc"`
	Sitemaps []string `xml:"sitemap>loc"`
}

// readSitemaps queues the pages that they name.
func (c *crawler) readSitemaps(ctx context.Context) error {
	usual := []string{c.start.JoinPath("sitemap.xml").String(), c.atRoot("/sitemap.xml").String()}
	maps := slices.Concat(c.robots.Sitemaps, usual)
	for i := 0; i < min(len(maps), maxSitemaps); i++ {
		u, err := c.start.Parse(strings.TrimSpace(maps[i]))
		if err != nil || !c.sameHost(u) || slices.Contains(maps[:i], maps[i]) || !c.robots.TestAgent(u.Path, robotName) {
			continue
		}
		resp, err := c.getOnHost(ctx, u)
		if errors.Is(err, errPassing) {
			return err // going on might drop the pages that it names
		}
		found := parseSitemap(resp.Body)
		maps = append(maps, found.Sitemaps...)
		for _, address := range found.Pages {
			if page, err := u.Parse(strings.TrimSpace(address)); err == nil {
				c.enqueue(page)
			}
		}
	}
	return nil
}

// parseSitemap finds nothing in what is none, such as a page that says so.
func parseSitemap(data []byte) (found sitemap) {
	var text io.Reader = bytes.NewReader(data)
	if unpacked, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		text = io.LimitReader(unpacked, 2*document.MaxBytes)
	}
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader, decoder.Strict = charset.NewReaderLabel, false
	_ = decoder.Decode(&found) // what came before a fault still counts
	return found
}
