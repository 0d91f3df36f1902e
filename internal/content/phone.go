package content

import (
	"net/url"
	"strings"

	"chatgateway/internal/lib/payload"
)

// Location words a place that someone has shared, with a link to a map.
func Location(latitude, longitude, name, address string) string {
	onMap := "https://www.openstreetmap.org/?" + url.Values{"mlat": {latitude}, "mlon": {longitude}}.Encode()
	return payload.Join("\n", "Location: "+latitude+", "+longitude, name, address, onMap)
}

// NameFor names a file that came with none, so that a program knows how to open it.
func NameFor(stem, contentType string) string {
	_, subtype, _ := strings.Cut(contentType, "/")
	extension, unusual := map[string]string{
		"jpeg": "jpg", "mpeg": "mp3", "3gpp": "3gp", "plain": "txt", "vcard": "vcf", "x-vcard": "vcf",
	}[subtype]
	if !unusual {
		extension = subtype
	}
	return FileName(payload.Join(".", stem, extension))
}
