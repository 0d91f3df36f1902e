package outbox

import (
	"context"
	"errors"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/remote"
)

// send sends a part with its files. If the platform will not have those or its buttons, the words still go.
func (t *target) send(ctx context.Context, a attempt) (channels.Sent, error) {
	part := a.part
	part.Attachments = slices.Clone(part.Attachments)
	for i := range part.Attachments {
		file := &part.Attachments[i]
		id := file.Ref
		file.Ref = ""
		if t.traits.Forms.Fields {
			continue
		}
		read, err := t.files.Read(ctx, ledger.File{ID: id, Size: file.Size})
		if err != nil {
			return channels.Sent{}, unreadable(err)
		}
		defer read.Close()
		file.Data = read.Data
	}
	sent, err := t.sender.Send(ctx, part)
	if a.plain == "" || !remote.IsPermanent(err) {
		return sent, err
	}
	*a.listedInstead = len(part.Choices) > 0
	part.Text, part.Attachments, part.Choices = a.plain, nil, nil
	return t.sender.Send(ctx, part)
}

func unreadable(err error) error {
	if errors.Is(err, stored.ErrNotFound) {
		return channels.Fail(channels.Permanent, "its file is no longer stored")
	}
	failure := channels.Fail(channels.Temporary, "the gateway could not read its file just now")
	failure.Shortage = true
	return failure
}
