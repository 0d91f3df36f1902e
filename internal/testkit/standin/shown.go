package standin

// Shown is one message as the party sees it.
type Shown struct {
	Text    string
	Files   []File
	Buttons []Button
}

// File is an upload.
type File struct {
	Name string
	Data []byte
}

// Button can be pressed, unless it has a URL.
type Button struct{ Label, URL string }
