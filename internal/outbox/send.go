package outbox

import (
	"context"
	"errors"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/remote"
	"chatgateway/sqlstore"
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
	ctx = remote.WithHalt(ctx, func() error { return t.halted(ctx, a) })
	sent, err := t.sender.Send(ctx, part)
	if a.plain == "" || !remote.IsPermanent(err) {
		return sent, err
	}
	if err := remote.Halted(ctx); err != nil {
		return channels.Sent{}, err
	}
	*a.listedInstead = len(part.Choices) > 0
	part.Text, part.Attachments, part.Choices = a.plain, nil, nil
	return t.sender.Send(ctx, part)
}

// halted fails an attempt that the fence has overtaken, or may have. Recording that withdraws the delivery.
func (t *target) halted(ctx context.Context, a attempt) error {
	var fenced bool
	err := t.db.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		fenced, err = ledger.IsBehindFence(tx, a.delivery)
		return err
	})
	if err == nil && !fenced {
		return nil
	}
	failure := channels.Fail(channels.Temporary, "the send was stopped between two of its steps")
	failure.Shortage = true // it says nothing of the platform
	return failure
}

func unreadable(err error) error {
	if errors.Is(err, stored.ErrNotFound) {
		return channels.Fail(channels.Permanent, "its file is no longer stored")
	}
	failure := channels.Fail(channels.Temporary, "the gateway could not read its file just now")
	failure.Shortage = true
	return failure
}
