package a2a

import "chatgateway/internal/agents"

// dialect is how one version of A2A spells a request. Answers of both are read alike.
type dialect struct {
	version                   string
	send, stream, get, cancel string
	// blank is a message of the party's with nothing in it.
	blank message
	text  func(string) part
	file  func(agents.File) part
	// atOnce asks for the task before it ends, since only a task that is known can be cancelled.
	atOnce configuration
}

type message struct {
	Kind      string       `json:"kind,omitempty"`
	MessageID string       `json:"messageId"`
	Role      string       `json:"role"`
	ContextID string       `json:"contextId,omitempty"`
	TaskID    string       `json:"taskId,omitempty"`
	Parts     []part       `json:"parts"`
	Metadata  agents.Facts `json:"metadata"`
}

type part struct {
	Kind      string     `json:"kind,omitempty"`
	Text      string     `json:"text,omitempty"`
	Raw       []byte     `json:"raw,omitempty"`
	Filename  string     `json:"filename,omitempty"`
	MediaType string     `json:"mediaType,omitempty"`
	File      *olderFile `json:"file,omitempty"`
}

type olderFile struct {
	Bytes    []byte `json:"bytes"`
	Name     string `json:"name"`
	MimeType string `json:"mimeType"`
}

type configuration struct {
	ReturnImmediately bool  `json:"returnImmediately,omitempty"`
	Blocking          *bool `json:"blocking,omitempty"`
}

func currentDialect() dialect {
	return dialect{
		version: "1.0", send: "SendMessage", stream: "SendStreamingMessage", get: "GetTask", cancel: "CancelTask",
		blank:  message{Role: "ROLE_USER"},
		text:   func(text string) part { return part{Text: text} },
		file:   func(f agents.File) part { return part{Raw: f.Data, Filename: f.Name, MediaType: f.ContentType} },
		atOnce: configuration{ReturnImmediately: true},
	}
}

func olderDialect() dialect {
	return dialect{
		version: "0.3", send: "message/send", stream: "message/stream", get: "tasks/get", cancel: "tasks/cancel",
		blank:  message{Kind: "message", Role: "user"},
		text:   func(text string) part { return part{Kind: "text", Text: text} },
		file:   func(f agents.File) part { return part{Kind: "file", File: &olderFile{f.Data, f.Name, f.ContentType}} },
		atOnce: configuration{Blocking: new(false)},
	}
}
