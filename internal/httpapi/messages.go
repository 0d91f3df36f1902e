package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/content"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/operator/desk"
)

// previewWait is within the time after which proxies end a silent request.
const previewWait = 25 * time.Second

type messageRequest struct {
	ID agents.Label `json:"id"`
	channels.Content
	Note            bool   `json:"note"`
	Draft           bool   `json:"draft"`
	Confirm         bool   `json:"confirm"`
	ExpectedVersion *int64 `json:"expected_version"`
	SeenSeq         *int64 `json:"seen_seq"`
}

func (s *server) message(c *call) error {
	r, err := s.readMessage(c)
	if err != nil {
		return err
	}
	entry, repeat, err := s.Desk.Write(c.ctx, c.operator, c.id, ledger.Message{
		ID: string(r.ID), Written: ledger.Written{Content: r.Content}, Note: r.Note, Draft: r.Draft,
		Confirm: r.Confirm, ExpectedVersion: r.ExpectedVersion, SeenSeq: r.SeenSeq,
	})
	if err != nil || repeat {
		return ok(entry, err)(c)
	}
	return answer(c, http.StatusCreated, entry)
}

func (s *server) readMessage(c *call) (r messageRequest, err error) {
	mediaType, params, _ := mime.ParseMediaType(c.Request().Header.Get("Content-Type"))
	if mediaType != "multipart/form-data" {
		err = decodeUpTo(s, c, content.MaxBody, &r)
		return r, err
	}
	body, err := s.readSlowly(c, s.Memory.Bodies, content.MaxBody)
	if err != nil {
		return r, err
	}
	err = r.readForm(body, params["boundary"])
	return r, err
}

// readForm takes id and text as they are, any other field as JSON, and each file under the name "file".
func (r *messageRequest) readForm(body []byte, boundary string) error {
	form := multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) && content.FormIsWhole(body, boundary) {
			return nil
		}
		var data []byte
		if err == nil {
			data, err = io.ReadAll(part)
		}
		if err != nil {
			return channels.Refuse(channels.Malformed, "the form broke off, and nothing was stored; send it again")
		}
		if err := r.setField(part, data); err != nil {
			return err
		}
	}
}

func (r *messageRequest) setField(part *multipart.Part, data []byte) error {
	switch name := part.FormName(); name {
	case "id":
		r.ID = agents.Label(data)
	case "text":
		r.Text = strings.ReplaceAll(payload.Text(data), "\r\n", "\n") // forms rewrite line ends
	case "file", "attachments":
		r.Attachments = append(r.Attachments, content.File(part.FileName(), part.Header.Get("Content-Type"), data))
	default:
		if !json.Valid(data) {
			const cure = `write it as JSON, such as true, 3 or [{"label": "Yes"}]; a file's field is named file`
			return channels.Refuse(channels.Malformed, "the form's field %q cannot be read; %s",
				payload.Clip(name, maxQuoted), cure)
		}
		key, _ := json.Marshal(name) // a string always encodes
		return decodeText("{"+string(key)+":"+string(data)+"}", r)
	}
	return nil
}

func (s *server) eraseEntry(c *call) error {
	seq, err := strconv.ParseInt(c.Param("seq"), 10, 64)
	if err != nil {
		return channels.Refuse(channels.Malformed, "an entry is named by its seq, which is a whole number")
	}
	return c.noContent(s.Desk.Erase(c.ctx, c.operator, c.id, seq))
}

type rendered struct {
	HTML string `json:"html"`
}

func (s *server) markdown(c *call) error {
	var r struct {
		Text string `json:"text"`
	}
	if err := decode(s, c, &r); err != nil {
		return err
	}
	return answer(c, http.StatusOK, rendered{s.Views.Markdown.HTML(r.Text)})
}

// preview waits for an answer so far other than the one whose tag the caller names, if they name one.
func (s *server) preview(c *call) error {
	release(memoryOf(c).work) // it makes no page
	ctx, cancel := s.whileEntitled(c)
	defer cancel()
	waiting, stop := context.WithTimeout(ctx, previewWait)
	defer stop()
	writing, err := s.Views.Writing(c.ctx, waiting, c.operator, c.id, c.filter("tag"))
	if err == nil && ctx.Err() != nil {
		// The wait may have ended with the caller's rights.
		if err = s.authenticateAgain(c); err == nil {
			writing, err = s.Views.Writing(c.ctx, waiting, c.operator, c.id, "")
		}
	}
	return ok(writing, err)(c)
}

func (s *server) writeFirst(c *call) error {
	var r struct {
		ID      agents.Label `json:"id"`
		Channel string       `json:"channel"`
		To      agents.Label `json:"to"`
		PartyID agents.Label `json:"party_id"`
		Title   string       `json:"title"`
		channels.Content
		Confirm bool `json:"confirm"`
	}
	if err := decodeUpTo(s, c, content.MaxBody, &r); err != nil {
		return err
	}
	conversation, repeat, err := s.Desk.WriteFirst(c.ctx, c.operator, desk.FirstMessage{
		Channel: r.Channel, To: string(r.To), Title: r.Title, PartyID: string(r.PartyID),
		Message: ledger.Message{ID: string(r.ID), Written: ledger.Written{Content: r.Content}, Confirm: r.Confirm},
	})
	if err != nil || repeat {
		return ok(conversation, err)(c)
	}
	return answer(c, http.StatusCreated, conversation)
}
