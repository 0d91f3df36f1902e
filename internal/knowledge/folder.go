package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/lib/payload"
)

// reading is what came of one listed file, folder or site.
type reading struct {
	documents []*document.Document
	skipped   []document.Skipped
	// files remembers each file as it was read, so that the next reading takes only those that changed.
	files map[string]fileReading
	// crawl tells one stored reading of a site from another.
	crawl int64
}

type fileReading struct {
	size     int64
	modified time.Time
	document *document.Document
	// problem is why the file has no document.
	problem error
}

// room is what a base may still take.
type room struct{ documents, bytes int }

var errFull = fmt.Errorf("a base holds %d documents and %d MiB of text, so the rest is left out; split it",
	maxDocuments, maxTextBytes>>20)

func (r *room) take(d *document.Document) error {
	r.documents, r.bytes = r.documents-1, r.bytes-d.Size()
	if r.documents < 0 || r.bytes < 0 {
		return errFull
	}
	return nil
}

// folderReader reads the files under one entry of paths.
type folderReader struct {
	reading
	// root is the folder on disk, and name its path from the configuration's.
	root, name string
	links      linker
	earlier    map[string]fileReading
	room       *room
	reader     *document.Reader
}

func (s *Settings) onDisk(listed string) string {
	if filepath.IsAbs(listed) {
		return listed
	}
	return filepath.Join(s.Folder, listed)
}

// MissingPaths returns the entries of Paths that lead to nothing just now.
func (s *Settings) MissingPaths() []string {
	return slices.DeleteFunc(slices.Clone(s.Paths), func(listed string) bool {
		_, err := os.Stat(s.onDisk(listed))
		return err == nil
	})
}

// readPath reads a listed file or folder.
func (s *Settings) readPath(
	ctx context.Context, listed string, earlier reading, room *room, reader *document.Reader,
) (reading, error) {
	full := s.onDisk(listed)
	info, err := os.Stat(full)
	if err != nil {
		return reading{}, fmt.Errorf("%w; check the path, which starts at the configuration's folder", withoutPath(err))
	}
	r := &folderReader{root: full, earlier: earlier.files, room: room, reader: reader}
	r.files = map[string]fileReading{}
	if !info.IsDir() {
		r.root = filepath.Dir(full)
	}
	if r.name, err = filepath.Rel(s.Folder, r.root); err != nil {
		r.name = r.root
	}
	r.name = filepath.ToSlash(r.name)
	r.links = s.linkerFor(r.name)
	if !info.IsDir() {
		err := r.read(ctx, filepath.Base(full))
		return r.reading, err
	}
	err = fs.WalkDir(os.DirFS(full), ".", func(name string, entry fs.DirEntry, err error) error {
		if ctx.Err() != nil || err != nil && name == "." {
			return errors.Join(ctx.Err(), withoutPath(err))
		}
		return r.visit(ctx, name, entry, err)
	})
	if err == nil && len(r.documents) == 0 {
		err = errors.New("it holds no document that can be read: Markdown, MDX, reST, text, HTML or PDF")
	}
	return r.reading, err
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") && name != "." }

func (r *folderReader) visit(ctx context.Context, name string, entry fs.DirEntry, err error) error {
	leftOut := isHidden(entry.Name()) || entry.Name() == "node_modules"
	switch {
	case leftOut && entry.IsDir():
		return fs.SkipDir
	case leftOut:
		return nil
	case err != nil:
	case entry.Type() == fs.ModeSymlink && r.leadsOut(name):
		err = errors.New("it is a link that leads nowhere, out of the folder or to a hidden file; list its target in paths")
	case !entry.IsDir() && (document.Format(name) != "" || isOtherDocument(name)):
		err = r.read(ctx, name)
	}
	if err != nil {
		r.skipped = append(r.skipped, document.Skipped{Path: r.pathOf(name), Reason: withoutPath(err).Error()})
	}
	if errors.Is(err, errFull) {
		return fs.SkipAll
	}
	return nil
}

func (r *folderReader) pathOf(name string) string { return payload.Clean(path.Join(r.name, name)) }

// isOtherDocument reports a file whose owner would expect it to be read, and so is told that it was not.
func isOtherDocument(name string) bool {
	endings := []string{".adoc", ".asciidoc", ".doc", ".docx", ".epub", ".ipynb", ".odt", ".pptx", ".rtf", ".xlsx"}
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

func (r *folderReader) leadsOut(link string) bool {
	root, rootErr := filepath.EvalSymlinks(r.root)
	target, targetErr := filepath.EvalSymlinks(filepath.Join(r.root, link))
	inside, relErr := filepath.Rel(root, target)
	if errors.Join(rootErr, targetErr, relErr) != nil || !filepath.IsLocal(inside) {
		return true
	}
	// Kubernetes mounts files as links into a folder whose name begins with two dots.
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(inside), "/"), func(step string) bool {
		return isHidden(step) && !strings.HasPrefix(step, "..")
	})
}

func (r *folderReader) read(ctx context.Context, name string) error {
	info, err := os.Stat(filepath.Join(r.root, name))
	switch {
	case err != nil:
		return withoutPath(err)
	case !info.Mode().IsRegular():
		return errors.New("it is no ordinary file")
	case info.Size() > document.MaxBytes:
		return document.ErrTooLarge
	case document.Format(name) == "":
		return errors.New("its format is not read; save it as Markdown, HTML, text or PDF")
	}
	file, known := r.earlier[name]
	if !known || file.size != info.Size() || !file.modified.Equal(info.ModTime()) {
		data, err := os.ReadFile(filepath.Join(r.root, name))
		if err != nil {
			return withoutPath(err)
		}
		file = fileReading{size: info.Size(), modified: info.ModTime()}
		file.document, file.problem = r.parse(ctx, name, data)
	}
	if err := ctx.Err(); err != nil {
		return err // the problem is not the file's
	}
	if file.problem != nil {
		r.files[name] = file
		return file.problem
	}
	if err := r.room.take(file.document); err != nil {
		return err
	}
	r.files[name], r.documents = file, append(r.documents, file.document)
	return nil
}

func (r *folderReader) parse(ctx context.Context, name string, data []byte) (*document.Document, error) {
	return r.reader.Read(ctx, document.Source{
		Path: r.pathOf(name), Format: document.Format(name), Data: data, Locate: r.links.from(name),
		Root: "./" + strings.Repeat("../", strings.Count(name, "/")), Moves: r.links.ending != nil,
	})
}

// withoutPath leaves a machine's folders out of what operators read.
func withoutPath(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}
