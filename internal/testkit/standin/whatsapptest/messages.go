package whatsapptest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"chatgateway/internal/testkit/standin"
)

func (s *Server) messages(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a call that broke off is refused below
	request := gjson.ParseBytes(body)
	if request.Get("status").Str != "read" {
		s.Around(func(w http.ResponseWriter, _ *http.Request) { s.send(w, request) })(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.typing = append(s.typing, request.Get("message_id").Str)
	fmt.Fprint(w, `{"success": true}`)
}

// overLimit names a field that is longer than WhatsApp takes.
func overLimit(request gjson.Result) string {
	for path, most := range map[string]int{
		"text.body": 4096, "*.caption": 1024, "interactive.body.text": 1024, "biz_opaque_callback_data": 512,
		"interactive.action.buttons.#.reply.title": 20, "interactive.action.sections.0.rows.#.title": 24,
	} {
		for _, value := range request.Get(path).Array() {
			if len(utf16.Encode([]rune(value.Str))) > most {
				return path
			}
		}
	}
	if request.Get("interactive.action.buttons.#").Int() > 3 {
		return "buttons"
	}
	return ""
}

func (s *Server) send(w http.ResponseWriter, request gjson.Result) {
	kind := request.Get("type").Str
	held := request.Get(kind)
	switch {
	case request.Get("messaging_product").Str != "whatsapp", !held.IsObject(),
		!request.Get("to").Exists() && !request.Get("recipient").Exists(), overLimit(request) != "":
		refuse(w, 100, "Invalid parameter "+overLimit(request))
		return
	case kind == "template" && (held.Get("name").Str != Template || held.Get("language.code").Str != "en"):
		refuse(w, 132001, "Template name does not exist in the translation")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	m := Message{ID: fmt.Sprint("wamid.OUT", len(s.posted)), Request: request}
	m.Text = held.Get("[body.text,body,caption,name]").Get("0").Str
	if id := held.Get("id").Int(); id > 0 {
		m.Files = s.uploads[id-1 : id]
	}
	for _, option := range options(request) {
		m.Buttons = append(m.Buttons, standin.Button{Label: option.Get("title").Str})
	}
	s.posted = append(s.posted, m)
	if hook := s.hook; hook != "" {
		s.reports.Go(func() { postTo(hook, Webhook("statuses", m.Status("sent"))) })
	}
	fmt.Fprintf(w, `{"messaging_product": "whatsapp", "contacts": [{"input": "x"}], "messages": [{"id": %q}]}`, m.ID)
}

func options(request gjson.Result) []gjson.Result {
	action := request.Get("interactive.action")
	return append(action.Get("buttons.#.reply").Array(), action.Get("sections.0.rows").Array()...)
}

// ReportTo has each further message followed by its status sent, at a hook.
func (s *Server) ReportTo(hook string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// postTo tries once, since the gateway may have stopped.
func postTo(hook string, body []byte) {
	request, _ := http.NewRequest(http.MethodPost, hook, bytes.NewReader(body))
	request.Header, request.Close = Sign(body), true
	if answer, err := http.DefaultClient.Do(request); err == nil {
		_ = answer.Body.Close()
	}
}
