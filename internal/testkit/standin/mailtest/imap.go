package mailtest

import (
	"bytes"
	"net"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/need"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-sasl"
)

// The account's folders.
const (
	Inbox = "INBOX"
	Sent  = "Sent"
)

// IMAP is a server with one account.
type IMAP struct {
	Endpoint
	t    testing.TB
	user *imapmemserver.User

	mu     sync.Mutex
	conns  []net.Conn
	faults map[imap.UID]Fault
}

// Fault is how the server fails to give a message out.
type Fault int

// The faults.
const (
	NoFault Fault = iota
	Refuses       // NO for the body, as Yahoo does
	Omits         // OK and nothing, as Exchange does
	HangsUp       // even when asked for the size, as Dovecot does
)

// NewIMAP runs a server until the test ends.
func NewIMAP(t testing.TB, o Options) *IMAP {
	t.Helper()
	listener, startTLS, endpoint := listen(t, o)
	s := &IMAP{Endpoint: endpoint, t: t, user: imapmemserver.NewUser(Address, Password)}
	s.faults = map[imap.UID]Fault{}
	need.NoError(t, s.user.Create(Inbox, nil))
	need.NoError(t, s.user.Create(Sent, nil))
	store := imapmemserver.New()
	store.AddUser(s.user)
	server := imapserver.New(&imapserver.Options{
		TLSConfig: startTLS, InsecureAuth: endpoint.TLS == "none", Logger: silent{},
		NewSession: func(c *imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.conns = append(s.conns, c.NetConn())
			return imapSession{store.NewSession(), s, c.NetConn()}, nil, nil
		},
	})
	if o.NoIdle {
		listener = noIdleListener{listener}
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		_ = listener.Close()
	})
	return s
}

// Put files a message that arrives now.
func (s *IMAP) Put(folder string, raw []byte) { s.t.Helper(); s.PutAt(folder, time.Now(), raw) }

// PutAt files a message with the given time of arrival.
func (s *IMAP) PutAt(folder string, arrived time.Time, raw []byte) {
	s.t.Helper()
	_, err := s.user.Append(folder, bytes.NewReader(raw), &imap.AppendOptions{Time: arrived})
	need.NoError(s.t, err)
}

// Create makes a folder.
func (s *IMAP) Create(folder string) { s.t.Helper(); need.NoError(s.t, s.user.Create(folder, nil)) }

// Delete removes a folder.
func (s *IMAP) Delete(folder string) { s.t.Helper(); need.NoError(s.t, s.user.Delete(folder)) }

// Break has every FETCH of these messages fail. A folder's first has the UID 1.
func (s *IMAP) Break(fault Fault, uids ...imap.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, uid := range uids {
		s.faults[uid] = fault
	}
}

func (s *IMAP) faultAmong(uids imap.UIDSet) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	for uid, fault := range s.faults {
		if fault != NoFault && uids.Contains(uid) {
			return fault
		}
	}
	return NoFault
}

// Recreate empties a folder and gives it a new UIDVALIDITY.
func (s *IMAP) Recreate(folder string) {
	s.t.Helper()
	need.NoError(s.t, s.user.Delete(folder))
	need.NoError(s.t, s.user.Create(folder, nil))
}

// Unseen counts the messages in a folder that are not marked as read.
func (s *IMAP) Unseen(folder string) int {
	s.t.Helper()
	status, err := s.user.Status(folder, &imap.StatusOptions{NumUnseen: true})
	need.NoError(s.t, err)
	return int(*status.NumUnseen)
}

// Connections counts those that were made since the last HangUp.
func (s *IMAP) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.conns)
}

// HangUp cuts every connection.
func (s *IMAP) HangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_ = conn.Close()
	}
	s.conns = nil
}

type imapSession struct {
	imapserver.Session
	server *IMAP
	conn   net.Conn
}

func (imapSession) AuthenticateMechanisms() []string { return mechanisms() }

func (s imapSession) Authenticate(string) (sasl.Server, error) {
	return oneStep(func(response string) error {
		if !isAccount(response) {
			return imapserver.ErrAuthFailed
		}
		return s.Login(Address, Password)
	}), nil
}

func (s imapSession) Fetch(w *imapserver.FetchWriter, set imap.NumSet, options *imap.FetchOptions) error {
	uids, _ := set.(imap.UIDSet)
	wantsBody := len(options.BodySection) > 0 && options.BodySection[0].Specifier != imap.PartSpecifierHeader
	switch fault := s.server.faultAmong(uids); {
	case fault == HangsUp:
		return s.conn.Close()
	case fault == Refuses && wantsBody:
		return &imap.Error{Type: imap.StatusResponseTypeNo, Code: imap.ResponseCodeUnavailable, Text: "server error"}
	case fault == Omits && len(options.BodySection) > 0:
		return nil
	}
	return s.Session.Fetch(w, set, options)
}

// Idle also announces mail that came just before the command, as mail servers do.
// The library's store holds that back until the next change.
func (s imapSession) Idle(w *imapserver.UpdateWriter, stop <-chan struct{}) error {
	for {
		if err := s.Poll(w, true); err != nil {
			return err
		}
		select {
		case <-stop:
			return nil
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// noIdleListener strikes IDLE from the capabilities, which the server has no option for.
type noIdleListener struct{ net.Listener }

func (l noIdleListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return noIdleConn{conn}, err
}

type noIdleConn struct{ net.Conn }

func (c noIdleConn) Write(p []byte) (int, error) {
	return c.Conn.Write(bytes.ReplaceAll(p, []byte(" IDLE"), []byte(" XNOP")))
}
