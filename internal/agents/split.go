package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

var errNotJSON = errors.New("not JSON")

// valueSplitter cuts a run of JSON objects and arrays apart. It keeps its place
// between calls, so that a large value is read once.
type valueSplitter struct {
	at, depth       int
	quoted, escaped bool
}

func (s *valueSplitter) split(data []byte, atEOF bool) (advance int, value []byte, err error) {
	for ; s.at < len(data); s.at++ {
		switch c := data[s.at]; {
		case s.escaped:
			s.escaped = false
		case s.quoted:
			s.quoted, s.escaped = c != '"', c == '\\'
		case c == '{' || c == '[':
			s.depth++
		case s.depth == 0 && c > ' ':
			return 0, nil, errNotJSON
		case c == '"':
			s.quoted = true
		case c == '}' || c == ']':
			if s.depth--; s.depth == 0 {
				advance, s.at = s.at+1, 0
				return advance, data[:advance], nil
			}
		}
	}
	if atEOF && s.depth > 0 {
		return 0, nil, io.ErrUnexpectedEOF
	}
	return 0, nil, nil
}

// eventSplitter yields the data of server-sent events. Every service here puts
// one document on one line, so it does not wait for the blank line, which some leave out.
type eventSplitter struct{ searched int }

func (s *eventSplitter) split(data []byte, atEOF bool) (advance int, event []byte, err error) {
	for advance < len(data) {
		rest := data[advance:]
		length := bytes.IndexAny(rest[s.searched:], "\r\n")
		if length < 0 && !atEOF {
			s.searched = len(rest)
			break
		}
		line := rest
		if length >= 0 {
			line = rest[:s.searched+length+1]
		}
		advance, s.searched = advance+len(line), 0
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimSpace(value); {
		case string(field) == "data" && length < 0 && !bytes.Equal(value, []byte("[DONE]")) && !json.Valid(value):
			return 0, nil, io.ErrUnexpectedEOF
		case string(field) == "data" && len(value) > 0:
			return advance, value, nil
		case string(field) == "error" && json.Valid(value): // older builds of llama.cpp
			return advance, []byte(`{"error":` + string(value) + `}`), nil
		}
	}
	return advance, nil, nil
}
