package document_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/testkit/need"
)

func readSaved(t *testing.T, name string) (*document.Document, error) {
	return reader.Read(t.Context(), source(name, string(need.Value(os.ReadFile("testdata/"+name)))))
}

// The files are one page of HTML, printed by two programs. LibreOffice's was then encrypted with AES-256 by qpdf.
func TestAPDFReadsAlikeWhicheverProgramSavedIt(t *testing.T) {
	const want = "Refund policy Page 1#page=1: Refund policy We refund the first office order within five days. " +
		"The efficient workflow costs €49 — that’s “final”. Café owners in Zürich may ask for a different certificate, " +
		"and each request is confirmed by email before the money leaves our account. " +
		"Возврат занимает пять дней. Η επιστροφή διαρκεί πέντε ημέρες. Plan Price Team 120 " +
		"Page 2#page=2: Shipping Parcels to Norway arrive on Tuesday."
	for _, name := range []string{"chromium.pdf", "libreoffice-no-editing.pdf"} {
		got := strings.NewReplacer("¶¶", " ", "\n", " ").Replace(outline(need.Value(readSaved(t, name))))
		if got != want {
			t.Errorf("%s reads as\n%s", name, got)
		}
	}
	if _, err := readSaved(t, "libreoffice-password.pdf"); err == nil || !strings.Contains(err.Error(), "password") {
		t.Errorf("with a password: %v", err)
	}
}

func TestAPDFsLinesBecomeParagraphs(t *testing.T) {
	file := pdf(`BT /F 12 Tf 14 TL 50 700 Td (Returns) Tj
		(Send the parcel back with its certifi-) ' (cate, and we will refund you within) ' (five days.) '
		(Gifts cannot be sent back to us at all.) ' ET`)
	const want = "a\nPage 1#page=1: Returns¶¶Send the parcel back with its certificate, " +
		"and we will refund you within five days.¶¶Gifts cannot be sent back to us at all."
	if got := outline(need.Value(reader.Read(t.Context(), source("a.pdf", file)))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestReadingAPDFEndsWithItsContext(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if d, err := reader.Read(ctx, source("a.pdf", pdf("BT /F 12 Tf 50 700 Td (Words) Tj ET"))); err == nil {
		t.Errorf("it was read: %s", outline(d))
	}
}
