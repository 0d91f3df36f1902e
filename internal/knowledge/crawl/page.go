package crawl

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/lib/httpcall"
)

const (
	// robotName is what robots.txt may call this reader.
	robotName   = "ChatGateway"
	pageTime    = 30 * time.Second
	longestWait = 30 * time.Second
)

// errPassing marks a failure that says nothing of the page.
var errPassing = errors.New("it cannot be read just now")

// get asks once more if the site wants a pause.
func (c *crawler) get(ctx context.Context, u *url.URL) (httpcall.Response, error) {
	if c.robots != nil {
		backoff.Sleep(ctx, min(c.robots.FindGroup(robotName).CrawlDelay, longestWait))
	}
	resp, err := c.getOnce(ctx, u)
	if resp.Status == http.StatusTooManyRequests {
		backoff.Sleep(ctx, min(max(resp.RetryAfter(time.Now()), time.Second), longestWait))
		return c.getOnce(ctx, u)
	}
	return resp, err
}

func (c *crawler) getOnce(ctx context.Context, u *url.URL) (httpcall.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTime)
	defer cancel()
	request := httpcall.Request{Method: http.MethodGet, URL: u.String(), UserAgent: robotName}
	opened, err := httpcall.Open(ctx, c.client, request) //nolint:bodyclose // Read closes it
	if err != nil {
		return httpcall.Response{}, fmt.Errorf("%w: %w", errPassing, err)
	}
	switch resp := httpcall.Read(opened, document.MaxBytes); {
	case resp.Status >= 500, resp.Status == http.StatusTooManyRequests:
		return resp, fmt.Errorf("%w: the site answered %s", errPassing, resp.StatusLine())
	case resp.Cut && len(resp.Body) < document.MaxBytes:
		return resp, fmt.Errorf("%w: the answer broke off", errPassing)
	case resp.Cut:
		return resp, document.ErrTooLarge
	default:
		return resp, nil
	}
}

func redirectOf(resp httpcall.Response, from *url.URL) *url.URL {
	if to, err := from.Parse(resp.Header.Get("Location")); err == nil && resp.Status/100 == 3 {
		return to
	}
	return nil
}

// read adds the page at an address, or says why not.
func (c *crawler) read(ctx context.Context, u *url.URL) error {
	if !c.robots.TestAgent(u.RequestURI(), robotName) {
		return errors.New("robots.txt forbids it")
	}
	resp, err := c.get(ctx, u)
	switch to := redirectOf(resp, u); {
	case err != nil:
		return err
	case to != nil && c.covers(to):
		c.enqueue(to)
		return nil
	case to != nil:
		to.RawQuery, to.User = "", nil
		return fmt.Errorf("it redirects to %s, which is not under the site's address", httpcall.Quote(to.String()))
	case !resp.OK():
		return errors.New("the site answered " + resp.StatusLine())
	}
	source := sourceOf(resp, u)
	if source.Format == "" {
		return nil
	}
	rules := strings.Join(resp.Header.Values("X-Robots-Tag"), ",")
	if source.Format == ".html" {
		rules = c.follow(source.Data, u, rules)
	}
	if noIndex.MatchString(rules) {
		return errors.New("it asks not to be indexed")
	}
	d, err := c.reader.Read(ctx, source)
	if err == nil {
		c.add(d)
	}
	return err
}

var (
	noIndex  = regexp.MustCompile(`(?i)(?:^|,)\s*(?:noindex|none)\b`)
	noFollow = regexp.MustCompile(`(?i)(?:^|,)\s*(?:nofollow|none)\b`)
)

func sourceOf(resp httpcall.Response, u *url.URL) document.Source {
	kind, parameters, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")) // a broken one is no document
	formats := map[string]string{
		"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md", "text/plain": ".txt",
		"application/pdf": ".pdf",
	}
	source := document.Source{Path: u.String(), Format: formats[kind], Data: resp.Body}
	if encoding, _ := charset.Lookup(parameters["charset"]); encoding != nil && source.Format != ".pdf" {
		source.Data, _ = encoding.NewDecoder().Bytes(resp.Body) // it replaces what it cannot read
	}
	source.Locate = func(target string) string {
		to, err := u.Parse(strings.TrimSpace(target))
		if err != nil {
			return ""
		}
		return document.WebAddress(to)
	}
	return source
}

// follow queues a page's links if no sitemap does. It returns the rules for robots, with the page's own.
func (c *crawler) follow(page []byte, u *url.URL, rules string) string {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return rules
	}
	for n := range root.Descendants() {
		target := func() *url.URL {
			to, _ := u.Parse(strings.TrimSpace(dom.GetAttributeOr(n, "href", ""))) // a broken link leads nowhere
			return cmp.Or(to, u)
		}
		switch name := dom.NodeName(n); {
		case name == "meta" && strings.EqualFold(dom.GetAttributeOr(n, "name", ""), "robots"):
			rules += "," + dom.GetAttributeOr(n, "content", "")
		case name == "base":
			u = target()
		case name == "a" && c.byLinks && !noFollow.MatchString(rules):
			c.enqueue(target())
		}
	}
	return rules
}

func (c *crawler) add(d *document.Document) {
	digest := sha256.New()
	for _, p := range d.Passages {
		digest.Write([]byte(p.Text))
	}
	if text := [sha256.Size]byte(digest.Sum(nil)); !c.texts[text] {
		c.texts[text], c.Documents, c.bytes = true, append(c.Documents, d), c.bytes+d.Size()
	}
}
