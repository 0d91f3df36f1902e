package document_test

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/testkit/need"
)

// reader is shared, so that PDFium is compiled once.
var reader document.Reader

func source(name, text string) document.Source {
	page := need.Value(url.Parse("https://d.example/a/page"))
	locate := func(target string) string {
		if to, err := page.Parse(target); err == nil {
			return document.WebAddress(to)
		}
		return ""
	}
	return document.Source{
		Path: name, Format: document.Format(name), Data: []byte(text), Locate: locate, Moves: true, Root: "../",
	}
}

// outline writes a document as its title, and a line for each passage.
func outline(d *document.Document) string {
	lines := []string{d.Title}
	for _, p := range d.Passages {
		text := strings.ReplaceAll(p.Text, "\n", "¶")
		lines = append(lines, fmt.Sprintf("%s#%s: %s", strings.Join(p.Headings, ">"), p.Anchor, text))
	}
	return strings.Join(lines, "\n")
}

// pdf returns a file with a page for each content stream.
func pdf(pages ...string) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"}
	kids := ""
	for _, content := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents %d 0 R >>",
				len(objects)+2),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", kids, len(pages))
	file, table := "%PDF-1.4\n", "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 %d\n%strailer\n<< /Size %[2]d /Root 1 0 R >>\nstartxref\n%[4]d\n%%%%EOF\n",
		file, len(objects)+1, table, len(file))
}

func samples() map[string][2]string {
	const fence = "```"
	return map[string][2]string{
		"front-matter.md": {
			"---\ntitle: \"Set up: the basics\"\ntags: [a]\n---\nFirst.\n\n" +
				"## Größe & Co\nSecond.\n### Deep\nThird.\n## Größe & Co\nAgain.",
			"Set up: the basics\n#: First.\nGröße & Co#größe--co: Second.\n" +
				"Größe & Co>Deep#deep: Third.\nGröße & Co#größe--co-1: Again.",
		},
		"anchors.md": {
			"Title\n=====\n## One {#own}\na\n## Two<a name=\"Two.x\"></a>\nb\\. <!-- secret -->\n\n" +
				fence + "sh\n# no heading\n" + fence,
			"Title\nOne#own: a\nTwo#Two.x: b.¶¶" + fence + "sh¶# no heading¶" + fence,
		},
		"links.md": {
			"# T\n**Topics**\n+ [A](#a)\n+ [B](b.md)\n\nSee [it][r], [this](javascript:x) and ![a cat](c.png).\n\n[r]: ../x#y",
			"T\n#: See [it](https://d.example/x#y), this and a cat.",
		},
		"boxes.md": {
			"!!! note \"Mind\"\n    It is **hot**.\n\n:::tip\nCool it.\n:::\n{{< figure src=\"a\" >}}\n",
			"boxes\n#: Mind¶¶It is **hot**.¶¶Cool it.",
		},
		"placeholders.md": {
			"Send Bearer <token> to <your-domain>.", "placeholders\n#: Send Bearer &lt;token&gt; to &lt;your-domain&gt;.",
		},
		"fields.mdx": {
			"<ParamField path=\"max_x\" default=\"3\">\nYou can\nexport it.\n</ParamField>",
			"fields\n#: **max\\_x**, default 3¶¶You can export it.",
		},
		"accordion.html": {
			`<form><main><h2><button>Why</button></h2><div hidden>So.</div><button>Copy</button>` +
				`<div class="lunch-menu"><h2>Lunch</h2>Soup.</div></main></form>`,
			"accordion\nWhy#: So.\nLunch#: Soup.",
		},
		"myst.md": {
			"(label)=\n# T\n```{toctree}\na\n```\n" +
				"````{admonition} Mind\n:class: tip\nSee {ref}`it <x>`, {file}`f`.\n```\ncode\n```\n````",
			"T\n#: Mind¶¶See it, `f`.¶¶```¶code¶```",
		},
		"components.mdx": {
			"import {A,\n B} from 'x'\n\n# T\n{/* hidden */}\n" +
				"<Tabs on={() => a > b}>\n  <Tab\n    title=\"Linux\">\n    Run `<Foo />`:\n\n" +
				"    " + fence + "js\n    import a from 'a'\n    " + fence + "\n  </Tab>\n</Tabs>\n\n## After\n<Icon />Done.",
			"T\n#: **Linux**¶¶Run `<Foo />`:¶¶" + fence + "js¶import a from 'a'¶" + fence + "\nAfter#after: Done.",
		},
		"sphinx.rst": {
			"=====\nGuide\n=====\n\n.. toctree::\n\n   a\n\n.. _label:\n\n2 Set-up steps\n--------------\n\nUse ``pip`` or " +
				":func:`run`, see `docs <https://p.example>`_::\n\n    pip install\n\n" +
				".. note:: Mind\n   the gap.\n\n.. a comment\n",
			"Guide\n2 Set-up steps#set-up-steps: Use `pip` or `run`, see [docs](https://p.example):¶¶" +
				fence + "¶pip install¶" + fence + "¶¶**note:** Mind the gap.",
		},
		"site.html": {
			`<title>Returns | Shop</title><nav>Menu</nav>` +
				`<div class="has-sidebar"><div class="sidebar">Side</div><header><h1>Returns</h1>` +
				`</header><section id="menu"><h2>How<a class="headerlink" href="#menu">¶</a></h2><p>Post it.<script>x()</script>` +
				`<table><tr><th>To<th>Days<tr><td>EU<td>3</table></section></div>` +
				`<div id="footer">© Shop</div><footer>Legal</footer>`,
			"Returns\nHow#menu: Post it.¶¶| To | Days |¶|---|---|¶| EU | 3 |",
		},
		"shift-jis.html": {
			need.Value(japanese.ShiftJIS.NewEncoder().String(`<meta charset="shift_jis"><h1>返品</h1><p>三日以内です。`)),
			"返品\n#: 三日以内です。",
		},
		"read_me.txt": {"Use <name> here.\n\n# Not a heading", "read me\n#: Use &lt;name&gt; here.¶¶\\# Not a heading"},
		"terms.pdf": {
			pdf("BT /F 12 Tf 50 700 Td (Refunds take) Tj 0 -14 Td (five days.) Tj ET", "",
				"BT /F 12 Tf 50 700 Td (The end.) Tj ET"),
			"terms\nPage 1#page=1: Refunds take five days.\nPage 3#page=3: The end.",
		},
	}
}

func TestEachFormatIsReadUnderItsHeadingsHoweverItWasSaved(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, sample := range samples() {
		saved := []string{sample[0]}
		if windows := strings.ReplaceAll(sample[0], "\n", "\r\n"); utf8.ValidString(windows) && name != "terms.pdf" {
			saved = append(saved, "\uFEFF"+windows, need.Value(utf16.String(windows)))
		}
		for i, text := range saved {
			d, err := reader.Read(t.Context(), source(name, text))
			if err != nil {
				t.Errorf("%s, form %d: %v", name, i, err)
			} else if got := outline(d); got != sample[1] {
				t.Errorf("%s, form %d, reads as\n%s\nwant\n%s", name, i, got, sample[1])
				break
			}
		}
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for _, c := range [][3]string{
		{"a.pdf", "%PDF-1.4 and no more", "damaged"},
		{"a.pdf", pdf("0 0 m 9 9 l S"), "OCR"},
		{"a.md", strings.Repeat("é\x00\xff\x01", 99), "not text"},
		{"a.txt", "\xc2\xee\xe7\xe2\xf0\xe0\xf2 \xf2\xee\xe2\xe0\xf0\xe0", "UTF-8"},
		{"a.md", "---\ndraft: True # not yet\n---\nSoon.", "not published"},
		{"a.md", "# Only a title", "no text"},
		{"a.md", "---\ndraft: true\n---\nSoon.", "not published"},
		{"a.md", "[a]: /" + strings.Repeat("x", 9000) + "\n\n" + strings.Repeat("[a]\n\n", 9000), "many times"},
		{"a.html", strings.Repeat("<div>", 100_000) + "deep", "nested"},
		{"a.html", "<h1>Index</h1><dl>" + strings.Repeat(`<dt>tax, <a href="b.html">Paying taxes</a>`, 200), "an index"},
	} {
		if _, err := reader.Read(t.Context(), source(c[0], c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.30q: %v, want %q", c[1], err, c[2])
		}
	}
}

func TestTheLabelOfABoxBeginsNoSection(t *testing.T) {
	const page = `<h1>Bills</h1><h2 id="pay">Paying</h2><div class="note"><h3>Note</h3><p>No cash.</p></div><p>By card.
		<div class="release-notes"><h3 id="new">New</h3><p>Cheques.</p></div>`
	want := "Bills\nPaying#pay: ### Note¶¶No cash.¶¶By card.\nPaying>New#new: Cheques."
	if got := outline(need.Value(reader.Read(t.Context(), source("a.html", page)))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestASlugMovesAPage(t *testing.T) {
	for slug, want := range map[string]string{"new": "https://d.example/a/new", "/top": "https://d.example/top"} {
		if d := need.Value(reader.Read(t.Context(), source("a.md", "---\nslug: "+slug+"\n---\nText."))); d.URL != want {
			t.Errorf("%s leads to %s", slug, d.URL)
		}
	}
}

func TestALongSectionIsCutWithoutLossAndKeepsItsTableHeadOrFence(t *testing.T) {
	for _, c := range []struct{ head, item, foot string }{
		{"| Key | Value |\n|---|---|\n", "| item | 1 |\n", ""},
		{"```go\n", "item()\n\n", "```"},
		{"", "An item. ", ""},
		{"", "項目item項目", ""},
	} {
		d := need.Value(reader.Read(t.Context(), source("a.md", c.head+strings.Repeat(c.item, 1000)+c.foot)))
		var all bytes.Buffer
		for _, p := range d.Passages {
			all.WriteString(p.Text)
			framed := strings.HasPrefix(p.Text, c.head) && strings.HasSuffix(p.Text, c.foot)
			if len(p.Text) > 2000 || !framed || !utf8.ValidString(p.Text) {
				t.Errorf("a passage is %q", p.Text)
			}
		}
		if n := strings.Count(all.String(), "item"); n != 1000 {
			t.Errorf("%d of 1000 of %q are left", n, c.item)
		}
	}
}

func FuzzAnyTextIsReadOrRefusedWithoutAPanic(f *testing.F) {
	for name, sample := range samples() {
		f.Add(name, sample[0])
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if format := document.Format(name); format != "" && format != ".pdf" {
			if _, err := reader.Read(t.Context(), source(name, text)); err != nil && strings.Contains(err.Error(), "panic") {
				t.Fatal(err)
			}
		}
	})
}
