package email

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"chatgateway/channels"
)

const (
	// commandTimeout leaves time to fetch the largest message over a slow line.
	commandTimeout = 3 * time.Minute
	// signInPause keeps a wrong password from getting the account locked.
	signInPause = time.Minute
)

// mailbox is an IMAP account and the folders to watch in it.
type mailbox struct {
	*endpoint
	inbox        string
	sent         *string
	pollInterval time.Duration
}

// session is one signed-in connection. It changes nothing in the mailbox.
type session struct {
	conn    net.Conn
	client  *imapclient.Client
	release func() bool
}

// connect signs in. The connection ends with ctx, and calls changed when its folder grows.
func (m *mailbox) connect(ctx context.Context, changed func()) (*session, error) {
	conn, err := m.dial(ctx)
	if err != nil {
		return nil, fmt.Errorf("the IMAP server could not be reached: %w", err)
	}
	s := &session{conn: conn}
	s.release = context.AfterFunc(ctx, s.drop)
	defer s.watchdog()()
	options := &imapclient.Options{TLSConfig: m.tls, UnilateralDataHandler: &imapclient.UnilateralDataHandler{
		Mailbox: func(data *imapclient.UnilateralDataMailbox) {
			if data.NumMessages != nil {
				changed()
			}
		},
	}}
	if m.security == tlsStart {
		s.client, err = imapclient.NewStartTLS(conn, options)
	} else {
		s.client = imapclient.New(conn, options)
		err = s.client.WaitGreeting()
	}
	if err != nil {
		err = fmt.Errorf("the IMAP server at %v did not begin a session: %w", m.endpoint, err)
	} else {
		err = m.signInIMAP(ctx, s.client)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (e *endpoint) signInIMAP(ctx context.Context, client *imapclient.Client) (err error) {
	if e.tokens == nil {
		err = client.Login(e.username, string(e.password)).Wait()
	} else {
		var mechanism xoauth2
		if mechanism, err = e.tokens.login(ctx, e.username); err != nil {
			return err
		}
		if err = client.Authenticate(mechanism); err != nil {
			e.tokens.forget()
		}
	}
	// Never permanent: servers refuse good credentials during an outage. Their text may quote them.
	if _, refused := errors.AsType[*imap.Error](err); refused {
		return &channels.SendError{
			Outcome: channels.Temporary, RetryAfter: signInPause,
			Reason: "the IMAP server refused the sign-in; check imap.username, and imap.password or oauth2",
		}
	} else if err != nil {
		return errors.New("the IMAP connection broke during the sign-in")
	}
	return nil
}

func (s *session) drop() { _ = s.conn.Close() }

func (s *session) close() {
	s.release()
	s.drop()
	if s.client != nil {
		_ = s.client.Close()
	}
}

// watchdog cuts a connection that has gone silent, unless the result is called in time.
func (s *session) watchdog() (stop func() bool) { return time.AfterFunc(commandTimeout, s.drop).Stop }

// sentFolder returns the folder of sent mail, or nothing if none is to be watched.
func (m *mailbox) sentFolder(s *session) (string, error) {
	if m.sent != nil {
		return *m.sent, nil
	}
	defer s.watchdog()()
	var options *imap.ListOptions
	if caps := s.client.Caps(); caps.Has(imap.CapSpecialUse) && caps.Has(imap.CapListExtended) {
		options = &imap.ListOptions{ReturnSpecialUse: true}
	}
	folders, err := s.client.List("", "*", options).Collect()
	if err != nil {
		return "", fmt.Errorf("the IMAP folders could not be listed: %w", err)
	}
	usualNames := []string{"sent", "sent items", "sent messages", "sent mail", "inbox.sent", "inbox/sent"}
	byName := ""
	for _, f := range folders {
		switch {
		case strings.EqualFold(f.Mailbox, m.inbox):
		case slices.Contains(f.Attrs, imap.MailboxAttrSent):
			return f.Mailbox, nil
		case byName == "" && slices.Contains(usualNames, strings.ToLower(f.Mailbox)):
			byName = f.Mailbox
		}
	}
	return byName, nil
}

// examine opens a folder, and returns its UIDVALIDITY and the highest UID in use.
func (s *session) examine(folder string) (validity uint32, last imap.UID, err error) {
	defer s.watchdog()()
	state, err := s.client.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil {
		return 0, 0, fmt.Errorf("the IMAP folder %q could not be opened: %w", folder, err)
	}
	if state.UIDNext > 0 {
		return state.UIDValidity, state.UIDNext - 1, nil
	}
	uids, err := s.uidsAfter(0)
	if len(uids) > 0 {
		last = uids[len(uids)-1]
	}
	return state.UIDValidity, last, err
}

// uidsAfter lists the later messages in order.
func (s *session) uidsAfter(last imap.UID) ([]imap.UID, error) {
	defer s.watchdog()()
	// Some servers show new mail only after a command that lets them announce it.
	err := s.client.Noop().Wait()
	var found *imap.SearchData
	if err == nil {
		found, err = s.client.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{{{Start: last + 1}}}}, nil).Wait()
	}
	if err != nil {
		return nil, fmt.Errorf("the IMAP folder could not be searched: %w", err)
	}
	// A range that ends in * always holds the last message, even an earlier one.
	uids := slices.DeleteFunc(found.AllUIDs(), func(uid imap.UID) bool { return uid <= last })
	slices.Sort(uids)
	return uids, nil
}

// describe returns the size and arrival time of those messages that still exist, in order.
func (s *session) describe(uids []imap.UID) ([]*imapclient.FetchMessageBuffer, error) {
	defer s.watchdog()()
	found, err := s.client.Fetch(imap.UIDSetNum(uids...), &imap.FetchOptions{UID: true, RFC822Size: true, InternalDate: true}).Collect()
	if err != nil {
		return nil, fmt.Errorf("new IMAP messages could not be listed: %w", err)
	}
	// A change of flags can arrive in the middle, in the same form.
	found = slices.DeleteFunc(found, func(m *imapclient.FetchMessageBuffer) bool { return m.InternalDate.IsZero() })
	slices.SortFunc(found, func(a, b *imapclient.FetchMessageBuffer) int { return cmp.Compare(a.UID, b.UID) })
	return found, nil
}

// download returns a message or only its header, or nothing if it was deleted meanwhile.
func (s *session) download(uid imap.UID, headerOnly bool) ([]byte, error) {
	defer s.watchdog()()
	section := &imap.FetchItemBodySection{Peek: true}
	if headerOnly {
		section.Specifier = imap.PartSpecifierHeader
	}
	found, err := s.client.Fetch(imap.UIDSetNum(uid), &imap.FetchOptions{UID: true, BodySection: []*imap.FetchItemBodySection{section}}).Collect()
	if err != nil {
		return nil, fmt.Errorf("IMAP message %d could not be fetched: %w", uid, err)
	}
	for _, m := range found {
		if len(m.BodySection) > 0 {
			return m.BodySection[0].Bytes, nil
		}
	}
	return nil, nil
}

// idle asks to be told of new mail until stop is called. Without IDLE it does nothing.
func (s *session) idle() (stop func() error, err error) {
	defer s.watchdog()()
	if !s.client.Caps().Has(imap.CapIdle) {
		return func() error { return nil }, nil
	}
	command, err := s.client.Idle()
	if err != nil {
		return nil, fmt.Errorf("IMAP IDLE failed: %w", err)
	}
	return func() error {
		defer s.watchdog()()
		if err := cmp.Or(command.Close(), command.Wait()); err != nil {
			return fmt.Errorf("the IMAP connection broke: %w", err)
		}
		return nil
	}, nil
}
