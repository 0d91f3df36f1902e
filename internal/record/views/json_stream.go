package views

import (
	"encoding/json"
	"fmt"
	"io"
)

// jsonStream writes objects whose last field is a list too long to hold. It keeps its first error.
type jsonStream struct {
	to  io.Writer
	err error
	// comma is what the next item needs before it.
	comma string
}

// open writes an object's fields, and begins its list.
func (s *jsonStream) open(object any, list string) {
	if encoded := s.encode(object); s.err == nil {
		_, s.err = fmt.Fprintf(s.to, "%s%s,%q:[", s.comma, encoded[:len(encoded)-len("}")], list)
	}
	s.comma = ""
}

func (s *jsonStream) item(value any) {
	if encoded := s.encode(value); s.err == nil {
		_, s.err = fmt.Fprintf(s.to, "%s%s", s.comma, encoded)
	}
	s.comma = ",\n"
}

// close ends the list and its object.
func (s *jsonStream) close() {
	if s.err == nil {
		_, s.err = io.WriteString(s.to, "]}")
	}
	s.comma = ",\n"
}

func (s *jsonStream) encode(value any) (encoded []byte) {
	if s.err == nil {
		encoded, s.err = json.Marshal(value)
	}
	return encoded
}
