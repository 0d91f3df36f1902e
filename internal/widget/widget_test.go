package widget

import (
	"strings"
	"testing"
)

func TestWhatBrowsersFetchStaysSmall(t *testing.T) {
	assets := Assets()
	if size := len(assets[Loader].Gzipped); size >= 3000 {
		t.Errorf("the loader is %d bytes gzipped, want under 3 KB", size)
	}
	whole := 4000 // room for the frame and the settings, which the end-to-end tests hold to that
	for name, asset := range assets {
		if name != "demo.css" {
			whole += len(asset.Gzipped)
		}
	}
	if whole >= 25_000 {
		t.Errorf("the widget is %d bytes gzipped, want under 25 KB", whole)
	}
	t.Logf("loader %d bytes, scripts and styles %d", len(assets[Loader].Gzipped), whole-4000)
}

func TestMarkdownIsSafe(t *testing.T) {
	link := func(address, label string) string {
		return `<a href="` + address + `" target="_blank" rel="noopener noreferrer nofollow">` + label + `</a>`
	}
	m := newMarkdown()
	for source, want := range map[string]string{
		"**a**\n`<b>`":                        "<strong>a</strong><br>\n<code>&lt;b&gt;</code>",
		"<script>alert(1)</script>":           "&lt;script&gt;alert(1)&lt;/script&gt;",
		"[a](https://example.com)":            link("https://example.com", "a"),
		"see www.example.com":                 "see " + link("http://www.example.com", "www.example.com"),
		"<a@example.com>":                     link("mailto:a@example.com", "a@example.com"),
		"![a](https://example.com/x.png)":     link("https://example.com/x.png", "a"),
		`[a](https://example.com/"onclick=x)`: link("https://example.com/%22onclick=x", "a"),
		"![a](data:image/png;base64,AA)":      "a",
		"[a](javascript:alert(1))":            "a",
		"[a](JaVaScRiPt&#58;alert(1))":        "a",
		"[a][r]\n\n[r]: javascript:alert(1)":  "a",
		"[a](/console) [b](//example.com)":    "a b",
		"<javascript:alert(1)>":               "javascript:alert(1)",
		"![](<x:\\<img src=x\\>>)":            "x:&lt;img src=x&gt;",
		strings.Repeat("<", maxMarkdown+1):    strings.Repeat("&lt;", maxMarkdown+1),
	} {
		if got := strings.TrimSpace(m.render(source)); got != "<p>"+want+"</p>" {
			t.Errorf("%.80q gives %.200q, want %.200q", source, got, want)
		}
	}
}

func TestAFormCutAnywhereNeverPassesAsWhole(t *testing.T) {
	const head = "--b\r\nContent-Disposition: form-data; name=\"text\"\r\n\r\nHello\r\n--b\r\n"
	const form = head + "Content-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\ncontent\r\n--b--"
	for cut := range len(form) {
		m, err := ParseForm([]byte(form[:cut]), "b")
		if err != nil && cut < len(head) {
			continue
		}
		if err != nil || m.Text != "Hello" || len(m.Files) == 0 || m.Files[len(m.Files)-1].Error == "" {
			t.Errorf("cut at %d: %+v, %v", cut, m, err)
		}
	}
	if m, err := ParseForm([]byte(form), "b"); err != nil || len(m.Files) != 1 || string(m.Files[0].Data) != "content" {
		t.Errorf("whole: %+v, %v", m, err)
	}
}
