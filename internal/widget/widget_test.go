package widget

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"chatgateway/channels"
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

func TestSmallMarkdownCannotBecomeHuge(t *testing.T) {
	for name, source := range map[string]string{
		"a wide table of short rows": strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + "\n" + strings.Repeat("a\n", 4000),
		"a long link used often":     strings.Repeat("[a] ", 1000) + "\n\n[a]: https://example.com/" + strings.Repeat("x", 4000),
	} {
		if got := newMarkdown().render(source); len(got) > 4*len(source) {
			t.Errorf("%s: %d bytes became %d", name, len(source), len(got))
		}
	}
	table := "|a|b|c|\n|-|-|-|\n" + strings.Repeat("|1|2|3|\n", 500)
	if !strings.HasPrefix(newMarkdown().render(table), "<table>") {
		t.Error("an ordinary long table is not rendered")
	}
}

func FuzzMarkdownGivesOnlyHarmlessHTML(f *testing.F) {
	for _, seed := range []string{
		"**a** `b` ~~c~~\n\n# d\n> e\n\n3. f", "[a](https://example.com \"t\") ![b](javascript:x) <a@example.com> www.example.com",
		"|a|\n|:-:|\n|<img src=x>|", "```\"><script>\nx\n```", "[![a](http://b)][r]\n\n[r]: <java&#115;cript:x>",
	} {
		f.Add(seed)
	}
	tags := strings.Fields("p br hr a em strong del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td")
	attributes := strings.Fields("href target rel class align start")
	m := newMarkdown()
	f.Fuzz(func(t *testing.T, source string) {
		rendered := m.render(source)
		for tokens := html.NewTokenizer(strings.NewReader(rendered)); tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			unsafe := token.Type != html.TextToken && !slices.Contains(tags, token.Data)
			for _, a := range token.Attr {
				unsafe = unsafe || !slices.Contains(attributes, a.Key) || a.Key == "href" && !safeLink.MatchString(a.Val)
			}
			if unsafe {
				t.Fatalf("%s in %q", token, rendered)
			}
		}
	})
}

func FuzzAFormStaysWithinItsBounds(f *testing.F) {
	const part = "--b\r\nContent-Disposition: form-data; name="
	f.Add([]byte(part + "text\r\n\r\nHi\r\n" + strings.Repeat(part+"file; filename=a\r\nContent-Type: image/png\r\n\r\n<svg>\r\n", 5) + "--b--"))
	f.Fuzz(func(t *testing.T, body []byte) {
		m, err := ParseForm(body, "b")
		if err != nil {
			return
		}
		whole := slices.DeleteFunc(m.Files, func(file channels.Attachment) bool { return file.Error != "" })
		for i, file := range whole {
			if i >= maxFiles || file.Name == "" || strings.HasPrefix(file.ContentType, "image/") && file.ContentType != http.DetectContentType(file.Data) {
				t.Fatalf("file %d is %+v", i, file)
			}
		}
	})
}
