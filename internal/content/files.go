package content

import (
	"bytes"
	"cmp"
	"encoding/json"
	"mime"
	"net/http"
	"path"
	"strings"
	"unicode"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

func checkFiles(files []channels.Attachment) (checked []channels.Attachment, err error) {
	if err := CheckSize(files); err != nil {
		return nil, err
	}
	for i, given := range files {
		if len(given.Data) == 0 {
			const cure = "send its bytes in base64 as data, since the gateway fetches no url"
			return nil, malformed("attachment %d is empty; %s", i+1, cure)
		}
		checked = append(checked, File(given.Name, given.ContentType, given.Data))
	}
	return checked, nil
}

// CheckSize refuses more files, or more bytes, than one message may carry.
func CheckSize(files []channels.Attachment) error {
	size := 0
	for _, file := range files {
		size += len(file.Data)
	}
	if len(files) > MaxFiles || size > MaxFileBytes {
		const tooMuch = "a message may carry %d files of %d bytes in all; send less"
		return channels.Refuse(channels.TooLarge, tooMuch, MaxFiles, MaxFileBytes)
	}
	return nil
}

// File returns an upload under a name that has no folders, and a type that fits its bytes.
func File(name, claimedType string, data []byte) channels.Attachment {
	return channels.Attachment{Name: FileName(name), ContentType: contentType(claimedType, data), Data: data}
}

// FileName drops folders and control characters from a name.
func FileName(given string) string {
	visible := func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}
	_, name := path.Split(strings.ReplaceAll(strings.Map(visible, given), `\`, "/"))
	return payload.Clip(cmp.Or(strings.TrimSpace(name), "file"), maxName)
}

// contentType believes the sender only where the bytes say little, and never that they are a picture.
func contentType(claimedType string, data []byte) string {
	sniffed, _, _ := strings.Cut(http.DetectContentType(data), ";")
	claimed, _, err := mime.ParseMediaType(claimedType)
	vague := sniffed == "application/octet-stream" || sniffed == "application/zip" || sniffed == "text/plain"
	if vague && err == nil && claimed != "application/octet-stream" && !strings.HasPrefix(claimed, "image/") {
		return payload.Clip(claimed, maxName)
	}
	return sniffed
}

// NotBase64 is what a sender is told of an attachment whose data JSON cannot decode.
const NotBase64 = "an attachment's data is not base64; send the standard alphabet, padded, without a data: prefix"

// FieldName returns the JSON path of a field of the wrong type, in a body that embeds a [channels.Content].
func FieldName(wrong *json.UnmarshalTypeError) string {
	return strings.Replace(wrong.Field, "Content.", "", 1)
}

// FormIsWhole reports whether a multipart body has its last boundary. Its reader takes some cuts for the end.
func FormIsWhole(body []byte, boundary string) bool {
	const epilogue = 256
	return bytes.Contains(body[max(0, len(body)-epilogue):], []byte("--"+boundary+"--"))
}
