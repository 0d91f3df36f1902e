package httpapi

import (
	"io"
	"net/http"
	"time"

	"chatgateway/internal/widget"
)

// A phone's uplink is far slower than the pace that hooks must keep.
const (
	uploadTime    = 3 * time.Minute
	uploadSilence = 20 * time.Second
)

// readUpload returns as much of a form as arrives, and a function to call when it is no longer needed.
func readUpload(c visit, budget *bodyBudget) (body []byte, done func(), err error) {
	r := c.Request()
	whole := r.Body
	defer func() { r.Body = whole }()
	r.Body = uploadBody{whole, http.NewResponseController(c.Response().Writer), time.Now().Add(uploadTime)}
	return budget.read(c, widget.MaxForm)
}

// uploadBody ends where a body breaks off, so that what did arrive can be used.
type uploadBody struct {
	io.ReadCloser
	control  *http.ResponseController
	deadline time.Time
}

func (b uploadBody) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(min(uploadSilence, time.Until(b.deadline)))) // not every writer has one
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}
