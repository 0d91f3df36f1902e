package channels

// Content is what a reply or a note carries. Its Text is Markdown.
type Content struct {
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Choices     []Choice     `json:"choices,omitempty"`
	Sources     []Source     `json:"sources,omitempty"`
}

// Choice is a button under a reply. One with a URL only leads there; any other has an ID, and can be pressed.
type Choice struct {
	ID    string `json:"id,omitempty"`
	Label string `json:"label"`
	URL   string `json:"url,omitempty"`
	// Token is set in a [Part], on a choice that can be pressed. It is at most 64 ASCII
	// characters, cannot be guessed, and comes back as [Event.Pressed].
	Token string `json:"-"`
}

// Source is where an answer comes from.
type Source struct {
	Title string `json:"title"`
	URL   string `json:"url,omitempty"`
}

// Press names one choice of the reply at Seq.
type Press struct {
	ID  string `json:"id"`
	Seq int64  `json:"seq"`
}

// Forms says what a channel's Send takes beside text. The gateway writes the rest into the text: files and
// sources as links, and choices as a numbered list. It does the same after a [Permanent] refusal of a part
// with files or buttons. The zero value takes only text.
type Forms struct {
	// MaxFile is the size of the largest file that it uploads. Each comes as a part of its own, after the text.
	MaxFile int64
	// FilesWithText has those files come with the last part of the text instead.
	FilesWithText bool
	// MaxCaption has the first of those files come with the last part of the text, if that weighs no more.
	MaxCaption int
	// Buttons has choices come with the last part of the text.
	Buttons bool
	// Fields has everything come as it was written, in one part, and each file as its URL alone.
	Fields bool
}
