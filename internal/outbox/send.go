package outbox

import (
	"context"
	"errors"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/files"
	"chatgateway/internal/remote"
	"chatgateway/sqlstore"
)

// send sends a part with its files. If the platform will not have those or its buttons, the words still go.
func (t *target) send(ctx context.Context, a attempt) (channels.Sent, error) {
	ctx = remote.WithHalt(ctx, func() error { return t.halted(ctx, a) })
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
		if errors.Is(err, files.ErrGone) { // its link works again when its platform does
			return t.sendPlain(ctx, a)
		} else if err != nil {
			return channels.Sent{}, unreadable(err)
		}
		defer read.Close()
		file.Data = read.Data
	}
	sent, err := t.sender.Send(ctx, part)
	if a.plain == "" || !remote.IsPermanent(err) {
		return sent, err
	}
	return t.sendPlain(ctx, a)
}

func (t *target) sendPlain(ctx context.Context, a attempt) (channels.Sent, error) {
	if err := remote.Halted(ctx); err != nil {
		return channels.Sent{}, err
	}
	part := a.part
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
