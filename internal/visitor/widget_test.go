package visitor

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"chatgateway/channels"
)

func TestWhatBrowsersFetchStaysSmall(t *testing.T) {
	loader := len(Loader().Gzipped)
	if loader >= 3000 {
		t.Errorf("the loader is %d bytes gzipped, want under 3 KB", loader)
	}
	whole := loader + 4000 // room for the frame and the settings, which the end-to-end tests hold to that
	for _, name := range []string{"launcher.css", "bridge.js", "frame.js", "frame.css"} {
		whole += len(Asset(name).Gzipped)
	}
	if whole >= 35_000 {
		t.Errorf("the widget is %d bytes gzipped, want under 35 KB", whole)
	}
	t.Logf("loader %d bytes, scripts and styles %d", loader, whole-4000)
}

func TestAFormCutAnywhereNeverPassesAsWhole(t *testing.T) {
	const head = "--b\r\nContent-Disposition: form-data; name=\"text\"\r\n\r\nHello\r\n--b\r\n"
	const form = head + "Content-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\ncontent\r\n--b--"
	for cut := range len(form) {
		_, err := ParseForm([]byte(form[:cut]), "b")
		broken, ok := errors.AsType[*BrokenForm](err)
		if !ok {
			t.Fatalf("cut at %d: %v, want a broken form", cut, err)
		}
		m, err := broken.Salvage()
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

func FuzzAFormStaysWithinItsBounds(f *testing.F) {
	const part = "--b\r\nContent-Disposition: form-data; name="
	f.Add(
		[]byte(
			part + "text\r\n\r\nHi\r\n" + strings.Repeat(
				part+"file; filename=a\r\nContent-Type: image/png\r\n\r\n<svg>\r\n",
				5,
			) + "--b--",
		),
	)
	f.Fuzz(func(t *testing.T, body []byte) {
		m, err := ParseForm(body, "b")
		if err != nil {
			return
		}
		whole := slices.DeleteFunc(m.Files, func(file channels.Attachment) bool { return file.Error != "" })
		for i, file := range whole {
			if i >= maxFiles || file.Name == "" ||
				strings.HasPrefix(file.ContentType, "image/") && file.ContentType != http.DetectContentType(file.Data) {
				t.Fatalf("file %d is %+v", i, file)
			}
		}
	})
}
