package httpapi

import (
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

// drainBytes is the most of a refused body that is read.
const drainBytes = 256 << 20

// drainRefused discards what a refused sender is still sending. Many read
// no answer until they have sent everything, and would only see a reset.
// It is as patient as with a body that is wanted, since a sender stalls alike in both.
func drainRefused(c echo.Context) {
	r, status := c.Request(), c.Response().Status
	resetsStreamOnly := r.ProtoMajor > 1
	if status < http.StatusBadRequest || status == http.StatusRequestTimeout || r.ContentLength == 0 || resetsStreamOnly {
		return
	}
	control := http.NewResponseController(c.Response().Writer)
	if control.Flush() != nil {
		return
	}
	const step = 16 << 10
	began := time.Now()
	for drained := 0; drained < drainBytes; drained += step {
		_ = control.SetReadDeadline(bodyDeadline(began, drained)) // not every writer has one
		if _, err := io.CopyN(io.Discard, r.Body, step); err != nil {
			return
		}
	}
}
