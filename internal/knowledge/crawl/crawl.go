// Package crawl reads a site's pages: by its sitemap, or else by its links, and as its robots.txt allows.
package crawl

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/temoto/robotstxt"

	"chatgateway/internal/knowledge/document"
)

const (
	// maxPages bounds the addresses of one site that are asked for.
	maxPages = 5000
	maxBytes = 128 << 20
	// maxFailures in a row show that the site is down.
	maxFailures = 10
)

// Result is a site as it was read.
type Result struct {
	Documents []*document.Document
	Skipped   []document.Skipped
}

type crawler struct {
	Result
	client *http.Client
	reader document.Reader
	start  *url.URL
	robots *robotstxt.RobotsData
	// queue holds the addresses to read, and met all that ever were in it.
	queue []*url.URL
	met   map[string]bool
	// texts knows a page that has several addresses.
	texts map[[sha256.Size]byte]bool
	// byLinks says that no sitemap names the pages.
	byLinks bool
	bytes   int
}

// Site reads every page under an address. One that fails for the moment is taken from earlier.
// The client must follow no redirects.
func Site(ctx context.Context, client *http.Client, address string, earlier []*document.Document) (Result, error) {
	start, err := url.Parse(address)
	if err != nil {
		return Result{}, errors.New("it is no address")
	}
	c := &crawler{client: client, start: start, met: map[string]bool{}, texts: map[[sha256.Size]byte]bool{}}
	defer c.reader.Close()
	if err := c.readRobots(ctx); err != nil {
		return Result{}, err
	}
	if err := c.readSitemaps(ctx); err != nil {
		return Result{}, err
	}
	c.byLinks = len(c.queue) == 0
	if c.byLinks {
		c.enqueue(start)
	}
	switch err := c.readQueue(ctx, earlier); {
	case err != nil:
		return Result{}, err
	case len(c.Documents) > 0:
		return c.Result, nil
	case len(c.Skipped) > 0:
		return Result{}, errors.New("no page could be read; the first: " + c.Skipped[0].Reason)
	default:
		return Result{}, errors.New("it has no page of HTML, Markdown, text or PDF")
	}
}

func (c *crawler) readQueue(ctx context.Context, earlier []*document.Document) error {
	before := map[string]*document.Document{}
	for _, d := range earlier {
		before[d.Path] = d
	}
	failures := 0
	for i := 0; i < len(c.queue); i++ {
		address := c.queue[i].String()
		if i == maxPages || c.bytes > maxBytes {
			const full = "a site has %d pages and %d MiB of text, so the rest is left out; name narrower addresses"
			c.skip(address, fmt.Errorf(full, maxPages, maxBytes>>20))
			break
		}
		err := c.read(ctx, c.queue[i])
		failures++
		switch {
		case !errors.Is(err, errPassing):
			failures = 0
		case failures == maxFailures, failures == len(c.queue), ctx.Err() != nil:
			return err
		case before[address] != nil:
			c.add(before[address])
			err = fmt.Errorf("%w; its last reading stands", err)
			c.enqueueAgain(earlier)
		}
		c.skip(address, err)
	}
	return nil
}

// enqueueAgain finds the pages that only a failing one links to.
func (c *crawler) enqueueAgain(earlier []*document.Document) {
	for _, d := range earlier {
		if u, err := url.Parse(d.Path); err == nil && c.byLinks {
			c.enqueue(u)
		}
	}
}

func (c *crawler) skip(address string, why error) {
	if why != nil {
		c.Skipped = append(c.Skipped, document.Skipped{Path: address, Reason: why.Error()})
	}
}

// covers reports whether an address is the site's own, or under it.
func (c *crawler) covers(u *url.URL) bool {
	folder := strings.TrimSuffix(c.start.Path, "/")
	if document.Format(folder) != "" {
		folder = strings.TrimSuffix(path.Dir(folder), "/")
	}
	return c.sameHost(u) && strings.HasPrefix(path.Clean("/"+u.Path)+"/", folder+"/")
}

func (c *crawler) sameHost(u *url.URL) bool {
	return u.Scheme == c.start.Scheme && strings.EqualFold(u.Host, c.start.Host) && u.User == nil
}

func (c *crawler) enqueue(u *url.URL) {
	const longestAddress = 2000
	u.Fragment, u.RawFragment = "", ""
	address := u.String()
	if c.covers(u) && !c.met[address] && len(c.queue) <= maxPages && len(address) <= longestAddress && !isAsset(u.Path) {
		c.met[address], c.queue = true, append(c.queue, u)
	}
}

func isAsset(name string) bool {
	const endings = " .avif .css .dmg .exe .gif .gz .ico .jpeg .jpg .js .json .mp3 .mp4 .png .svg .webp .woff2 .xml .zip "
	isSource := strings.Contains(name, "/_sources/") // Sphinx's copy of each page
	return isSource || strings.Contains(endings, " "+strings.ToLower(path.Ext(name))+" ")
}
