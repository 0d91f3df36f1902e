package knowledge

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chatgateway/internal/knowledge/document"
)

// linker turns the paths under one listed file or folder into addresses.
type linker struct {
	// base is nil if the files are published nowhere.
	base *url.URL
	// ending is nil if a file keeps its own.
	ending *string
}

// linkerFor takes the name of a listed folder from the configuration's, or of the folder that a listed file is in.
func (s *Settings) linkerFor(folder string) linker {
	base, err := url.Parse(s.BaseURL)
	if err != nil || s.BaseURL == "" {
		return linker{}
	}
	base.Path, base.RawPath = strings.TrimSuffix(base.Path, "/"), ""
	l := linker{base, s.LinkEnding}
	// A site begins inside the folder. A repository's pages, and the gateway's, show files under their whole paths.
	switch {
	case s.Publish:
		base.Path += rooted(folder)
	case !strings.Contains(base.Path, "/blob/"):
		l.ending = cmp.Or(l.ending, new(""))
	case !strings.HasSuffix(base.Path, rooted(path.Base(folder))):
		base.Path += rooted(s.inRepository(folder))
	}
	base.Path += "/"
	return l
}

// rooted returns a path with a slash in front, or nothing for the root.
func rooted(name string) string { return strings.TrimSuffix(path.Clean("/"+name), "/") }

// inRepository returns a folder's path from the root of its clone. Without a clone of its own,
// the configuration's folder stands for that root.
func (s *Settings) inRepository(folder string) string {
	dir, inside := filepath.Clean(folder), ""
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Folder, dir)
	}
	for ; dir != s.Folder && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return inside
		}
		inside = path.Join(filepath.Base(dir), inside)
	}
	return folder
}

// from returns where the links in a file lead. name is its path under the listed folder.
func (l linker) from(name string) func(target string) string {
	return func(target string) string {
		to, err := url.Parse(strings.TrimSpace(target))
		switch {
		case err != nil:
			return ""
		case to.IsAbs():
			return document.WebAddress(to)
		case l.base == nil:
			return ""
		}
		page := l.base.ResolveReference(&url.URL{Path: "./" + name}).ResolveReference(to)
		if page.Host == l.base.Host {
			page.Path, page.RawPath = l.published(page.Path), ""
		}
		return page.String()
	}
}

// published returns a file's path as its site has it.
func (l linker) published(name string) string {
	if l.ending == nil || !slices.Contains([]string{".md", ".markdown", ".mdx", ".rst"}, document.Format(name)) {
		return name
	}
	folder, file := path.Split(strings.TrimSuffix(name, path.Ext(name)))
	if slices.Contains([]string{"index", "_index", "readme"}, strings.ToLower(file)) {
		return folder
	}
	return folder + file + *l.ending
}
