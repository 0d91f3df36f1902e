package slacktest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/slack-go/slack"

	"chatgateway/internal/testkit/standin"
)

// uploadPath takes a file's bytes, and needs no token.
const uploadPath = "/upload/"

// upload is a file on its way through the three steps.
type upload struct {
	standin.File
	length int
	// share is its message, once the last step is done. That has a TS once it shows.
	share *Message
}

// RefuseFiles has every further upload refused.
func (s *Server) RefuseFiles() { s.refusesFiles.Store(true) }

// ShareLate has a file show only after files.info has been asked about it, as Slack shares one after its answer.
func (s *Server) ShareLate() { s.sharesLate.Store(true) }

func (s *Server) beginUpload(w http.ResponseWriter, r *http.Request) {
	name := r.FormValue("filename")
	length, _ := strconv.Atoi(r.FormValue("length"))
	switch {
	case !s.allows(w, "files:write"):
	case name == "" || length <= 0:
		refuse(w, "invalid_arguments")
	case s.refusesFiles.Load():
		refuse(w, "file_uploads_disabled")
	default:
		s.uploading.Lock()
		defer s.uploading.Unlock()
		id := fmt.Sprint("FUP", len(s.uploads))
		s.uploads[id] = &upload{File: standin.File{Name: name}, length: length}
		answer(w, slack.GetUploadURLExternalResponse{SlackResponse: ok(), FileID: id, UploadURL: s.URL + uploadPath + id})
	}
}

func (s *Server) takeBytes(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	s.uploading.Lock()
	defer s.uploading.Unlock()
	u := s.uploads[r.PathValue("id")]
	if err != nil || u == nil || len(data) != u.length {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	u.Data = data
}

func (s *Server) completeUpload(w http.ResponseWriter, r *http.Request) {
	var files []slack.FileSummary
	if json.Unmarshal([]byte(r.FormValue("files")), &files) != nil || len(files) != 1 {
		refuse(w, "invalid_arguments")
		return
	}
	s.uploading.Lock()
	defer s.uploading.Unlock()
	switch u := s.uploads[files[0].ID]; {
	case !s.allows(w, "files:write"):
	case u == nil || u.Data == nil || u.share != nil: // it may be called only once
		refuse(w, "file_not_found")
	case !isMember(r.FormValue("channel_id")):
		refuse(w, "not_in_channel")
	default:
		listed, _ := json.Marshal([]slack.File{{ID: files[0].ID, Name: u.Name, Size: u.length}})
		// Without a bot_id, only its user tells whose it is.
		u.share = &Message{
			Subtype: "file_share", Channel: r.FormValue("channel_id"), Thread: r.FormValue("thread_ts"),
			User: BotUser, Text: r.FormValue("initial_comment"), Files: listed, uploaded: []standin.File{u.File},
		}
		s.checkText(u.share.Text)
		if !s.sharesLate.Load() {
			*u.share = s.Write(*u.share)
		}
		answer(w, slack.CompleteUploadExternalResponse{SlackResponse: ok(), Files: files})
	}
}

// describeUpload reports false for a file that is none of the app's.
func (s *Server) describeUpload(id string) (file slack.File, known bool) {
	s.uploading.Lock()
	defer s.uploading.Unlock()
	u := s.uploads[id]
	if u == nil || u.share == nil {
		return file, false
	}
	file = slack.File{ID: id, Name: u.Name}
	if u.share.TS == "" {
		*u.share = s.Write(*u.share)
		return file, true
	}
	file.Shares.Public = map[string][]slack.ShareFileInfo{u.share.Channel: {{Ts: u.share.TS, ThreadTs: u.share.Thread}}}
	return file, true
}
