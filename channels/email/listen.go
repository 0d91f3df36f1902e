package email

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2/imapclient"

	"chatgateway/channels"
)

const (
	describeBatch = 200
	noSentFolder  = "no Sent folder is watched, so a reply from a mail program does not take over; set imap.sent_folder"
)

// Listen reads the mailbox, over one connection for each folder.
func (a *adapter) Listen(ctx context.Context, host channels.Host) error {
	if a.imap == nil {
		return nil
	}
	wake := make(chan struct{}, 1)
	changed := func() {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	inbox, err := a.imap.connect(ctx, changed)
	if err != nil {
		return err
	}
	defer inbox.close()
	sentName, err := a.imap.sentFolder(inbox)
	if err != nil {
		return err
	}
	folders := []*folder{{session: inbox, host: host, name: a.imap.inbox, read: a.readReceived}}
	detail := noSentFolder
	if sentName != "" {
		sent, err := a.imap.connect(ctx, changed)
		if err != nil {
			return err
		}
		defer sent.close()
		// First, so that the agent does not answer what a person answered while the gateway was away.
		folders, detail = slices.Insert(folders, 0, &folder{session: sent, host: host, name: sentName, read: a.reader.sent}), ""
	}
	for _, f := range folders {
		if err := f.open(ctx, a.imap.username); err != nil {
			return err
		}
	}
	for {
		for _, f := range folders {
			if err := f.catchUp(ctx); err != nil {
				return err
			}
		}
		host.Report(true, detail)
		if err := await(ctx, folders, wake, a.imap.pollInterval); err != nil {
			return err
		}
	}
}

func (a *adapter) readReceived(l *letter) []channels.Event {
	ev, err := a.reader.received(l)
	if err != nil {
		ev = unreadable(l.original)
	}
	return []channels.Event{ev}
}

// unreadable is an event without a conversation, which the gateway keeps in quarantine.
func unreadable(original channels.Attachment) channels.Event {
	return channels.Event{ID: digest(string(original.Data), original.Error), Text: errNoSender.Error(), Attachments: []channels.Attachment{original}}
}

// await returns when there may be new mail, or a connection has ended.
func await(ctx context.Context, folders []*folder, wake <-chan struct{}, interval time.Duration) (err error) {
	for _, f := range folders {
		stop, failure := f.idle()
		if failure != nil {
			return failure
		}
		defer func() { err = cmp.Or(err, stop()) }()
	}
	select {
	case <-wake:
	case <-time.After(interval):
	case <-folders[0].client.Closed():
	case <-folders[len(folders)-1].client.Closed():
	case <-ctx.Done():
	}
	return ctx.Err()
}

// folder offers one folder's new messages to the gateway.
type folder struct {
	*session
	host channels.Host
	name string
	read func(*letter) []channels.Event

	cursorName string
	cursor     cursor
}

func (f *folder) open(ctx context.Context, account string) error {
	validity, last, err := f.examine(f.name)
	if err != nil {
		return err
	}
	f.cursorName = "imap/" + identity{address: account}.key() + "/" + f.name
	stored, err := f.host.Values(ctx, f.cursorName)
	if err != nil {
		return err
	}
	f.cursor = resume(stored[f.cursorName], validity, last, time.Now())
	return f.host.Save(ctx, f.cursorName, f.cursor.String())
}

func (f *folder) catchUp(ctx context.Context) error {
	uids, err := f.uidsAfter(f.cursor.UID)
	if err != nil || len(uids) == 0 {
		return err
	}
	for batch := range slices.Chunk(uids, describeBatch) {
		messages, err := f.describe(batch)
		if err != nil {
			return err
		}
		for _, m := range messages {
			if err := f.offer(ctx, m); err != nil {
				return err
			}
		}
	}
	// Messages that made no event have moved the cursor too.
	return f.host.Save(ctx, f.cursorName, f.cursor.String())
}

// offer admits a message's events. The cursor moves with the last of them.
func (f *folder) offer(ctx context.Context, m *imapclient.FetchMessageBuffer) error {
	events, err := f.events(m)
	if err != nil {
		return err
	}
	next := f.cursor.after(m.UID, m.InternalDate, time.Now())
	for i, ev := range events {
		if i == len(events)-1 {
			ev.Cursor = channels.Cursor{Name: f.cursorName, Value: next.String()}
		}
		_, err := f.host.Admit(ctx, ev)
		if _, refused := errors.AsType[*channels.Refusal](err); err != nil && !refused {
			return err
		}
	}
	f.cursor = next
	return nil
}

func (f *folder) events(m *imapclient.FetchMessageBuffer) ([]channels.Event, error) {
	if f.cursor.passed(m.UID, m.InternalDate) {
		return nil, nil
	}
	tooLarge := m.RFC822Size > maxMessage
	raw, err := f.download(m.UID, tooLarge)
	if err != nil || len(raw) == 0 {
		return nil, err
	}
	if tooLarge {
		raw = headerOf(raw)
	}
	l, err := parse(raw)
	if err != nil {
		return []channels.Event{unreadable(original(raw))}, nil
	}
	if written, _ := mail.ParseDate(l.header.Get("Date")); f.cursor.predates(m.UID, m.InternalDate, written) {
		return []channels.Event{{ID: l.id, Ignore: "it is from before the gateway first read this mailbox"}}, nil
	}
	if tooLarge {
		l.original.Data, l.original.Size = nil, m.RFC822Size
		l.original.Error = fmt.Sprintf("the message is over %d MiB, so only its header was read; it is still in the mailbox", maxMessage>>20)
	}
	return f.read(l), nil
}
