package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"chatgateway/internal/lib/payload"
)

// What one file may take.
const (
	maxPDFPages  = 5000
	maxPDFTime   = 5 * time.Minute
	maxPDFMemory = 256 << 20
)

var errNoPDF = errors.New("it is damaged or no PDF; save it again")

// pdfReader runs PDFium, which is Chromium's, as WebAssembly.
type pdfReader struct {
	// compiled is made for the first file, which takes seconds, and serves the rest.
	compiled wazero.CompilationCache
}

func (r *pdfReader) close() {
	if r.compiled != nil {
		_ = r.compiled.Close(context.Background()) // it only unmaps memory
	}
}

// read makes a section of each page, since a PDF's headings are only large letters.
func (r *pdfReader) read(ctx context.Context, data []byte) (page, error) {
	if !bytes.Contains(data, []byte("%PDF")) { // PDFium would say the same, after seconds of compiling
		return page{}, errNoPDF
	}
	ctx, cancel := context.WithTimeout(ctx, maxPDFTime)
	defer cancel()
	pool, err := r.start(ctx)
	if err != nil {
		return page{}, err
	}
	defer pool.Close()
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return page{}, err
	}
	file, err := engine.OpenDocument(&requests.OpenDocument{File: &data})
	switch {
	case errors.Is(err, pdferrors.ErrPassword):
		return page{}, errors.New("it is locked; save it again without a password")
	case err != nil:
		return page{}, errNoPDF
	}
	sections, err := readPDFPages(engine, file.Document)
	if err != nil {
		return page{}, err
	}
	root, err := parseHTML(sections)
	return page{root: root, title: readPDFTitle(engine, file.Document)}, err
}

func readPDFTitle(engine pdfium.Pdfium, file references.FPDF_DOCUMENT) string {
	title, err := engine.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: file, Tag: "Title"})
	if err != nil {
		return "" // it has none
	}
	return payload.Clean(title.Value)
}

// start returns PDFium in a sandbox that sees no file, and ends with ctx.
func (r *pdfReader) start(ctx context.Context) (pdfium.Pool, error) {
	const memoryPage = 64 << 10
	if r.compiled == nil {
		r.compiled = wazero.NewCompilationCache()
	}
	sandbox := wazero.NewRuntimeConfig().
		WithCompilationCache(r.compiled).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxPDFMemory / memoryPage).
		WithCloseOnContextDone(true)
	return webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, RuntimeConfig: sandbox,
		FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
}

// readPDFPages returns the pages that have text, as HTML.
func readPDFPages(engine pdfium.Pdfium, file references.FPDF_DOCUMENT) (string, error) {
	counted, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file})
	if err != nil {
		return "", err
	}
	if counted.PageCount > maxPDFPages {
		return "", fmt.Errorf("it has over %d pages; split it", maxPDFPages)
	}
	var out strings.Builder
	for n := 1; n <= counted.PageCount; n++ {
		which := requests.Page{ByIndex: &requests.PageByIndex{Document: file, Index: n - 1}}
		read, err := engine.GetPageText(&requests.GetPageText{Page: which})
		if err != nil || out.Len() > MaxBytes {
			return "", fmt.Errorf("it is damaged or too much to read, at page %d; split it, or save it as text", n)
		}
		if text := reflow(read.Text); text != "" {
			fmt.Fprintf(&out, `<h2 id="page=%d">Page %[1]d</h2>%s`, n, paragraphs(payload.Clean(text)))
		}
	}
	if out.Len() == 0 {
		return "", errors.New("it has no text, as with a scan; run it through OCR")
	}
	return out.String(), nil
}

// brokenWord is PDFium's mark for a hyphen at the end of a line.
const brokenWord = "\x02"

// reflow joins a page's lines into paragraphs. One ends with a line that is clearly shorter than those around it.
func reflow(text string) string {
	const around, short = 2, 0.75
	lines := strings.Split(strings.ReplaceAll(text, brokenWord, brokenWord+"\n"), "\n")
	lengths := make([]int, len(lines))
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
		lengths[i] = utf8.RuneCountInString(lines[i])
	}
	var out strings.Builder
	for i, line := range lines {
		line, broken := strings.CutSuffix(line, brokenWord)
		out.WriteString(line)
		full := slices.Max(lengths[max(0, i-around):min(len(lines), i+around+1)])
		switch {
		case broken:
		case float64(lengths[i]) < short*float64(full):
			out.WriteString("\n\n")
		default:
			out.WriteByte(' ')
		}
	}
	return strings.TrimSpace(out.String())
}
