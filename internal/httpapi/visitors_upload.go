package httpapi

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/lib/budget"
	"chatgateway/internal/visitor"
)

// A phone's uplink is far slower than the pace that hooks must keep. An upload
// gets uploadTime, and a second more for each minUploadRate bytes that have arrived.
const (
	uploadTime    = 3 * time.Minute
	minUploadRate = 4 << 10
	uploadSilence = 30 * time.Second
)

// upload stores a message that comes as a form.
func (s *server) upload(c visit, boundary string) error {
	end, err := c.channel.BeginUpload(address(c))
	if err != nil {
		return err
	}
	defer end()
	body, err := s.readSlowly(c, s.Memory.Uploads, visitor.MaxForm)
	if err != nil {
		return err
	}
	message, err := visitor.ParseForm(body, boundary)
	if broken, ok := errors.AsType[*visitor.BrokenForm](err); ok {
		if c.QueryParam("whole") == "true" {
			const detail = "the form broke off, and nothing was stored; send it again under the same id"
			return &problem{Status: http.StatusRequestTimeout, Code: "too_slow", Detail: detail}
		}
		message, err = broken.Salvage()
	}
	if err != nil {
		return err
	}
	return c.store(c.channel.Say, message)
}

// readSlowly returns as much of a form as arrives.
func (s *server) readSlowly(c echo.Context, from *budget.Budget, limit int64) ([]byte, error) {
	r := c.Request()
	whole := r.Body
	defer func() { r.Body = whole }()
	r.Body = &uploadBody{ReadCloser: whole, control: http.NewResponseController(c.Response().Writer), began: time.Now()}
	return s.readBody(c, from, limit)
}

// uploadBody ends where a body breaks off, so that what did arrive can be used.
type uploadBody struct {
	io.ReadCloser
	control *http.ResponseController
	began   time.Time
	arrived int
}

func (b *uploadBody) Read(p []byte) (int, error) {
	wait := uploadPatience(time.Since(b.began), b.arrived)
	_ = b.control.SetReadDeadline(time.Now().Add(wait)) // not every writer has one
	n, err := b.ReadCloser.Read(p)
	b.arrived += n
	if err != nil {
		err = io.EOF
	}
	return n, err
}

// uploadPatience returns how long to wait for an upload's next bytes.
func uploadPatience(elapsed time.Duration, arrived int) time.Duration {
	earned := time.Duration(arrived/minUploadRate) * time.Second
	return min(uploadSilence, uploadTime+earned-elapsed)
}
