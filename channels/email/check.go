package email

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-smtp"

	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
)

const (
	// outsider is offered as a recipient, and gets nothing.
	outsider = "check@example.org"
	// sampleSize is how many of the latest messages are looked at for mail that would be held.
	sampleSize    = 20
	maxFolderList = 500
)

// Check signs in to each server, and sends nothing.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	// At once, so that a server that hangs leaves the other its time.
	var sending []string
	var smtpErr, tokenErr error
	var both sync.WaitGroup
	both.Go(func() { sending, smtpErr = a.checkSMTP(ctx) })
	reading, imapErr := a.checkIMAP(ctx)
	both.Wait()
	if a.tokens != nil {
		tokenErr = a.tokens.saveFailure()
	}
	findings := slices.Concat(sending, reading)
	if tokenErr != nil {
		findings = append(findings, tokenErr.Error()+"; if it takes each token only once, obtain another")
	}
	return findings, errors.Join(smtpErr, imapErr)
}

func (a *adapter) checkSMTP(ctx context.Context) ([]string, error) {
	if a.smtp == nil {
		return []string{"there is no smtp, so replies are recorded only"}, nil
	}
	client, hangUp, err := a.smtp.openSMTP(ctx, a.self)
	if err != nil {
		return nil, err
	}
	defer hangUp()
	cure := "the account must be allowed to send from address, and to anyone"
	if !a.smtp.signsIn() {
		cure = "set smtp.password, or have the server relay for this machine"
	}
	if err := client.Mail(a.self.address, nil); err != nil {
		return nil, withCure(smtpFailure("the sender", err), cure)
	}
	// Many servers judge the sender only now.
	if err := client.Rcpt(outsider, nil); refusesOnPolicy(err) {
		return nil, withCure(smtpFailure("mail to an outside address", err), cure)
	}
	return []string{fmt.Sprintf("SMTP at %v takes mail from %s", a.smtp, a.self.address)}, nil
}

// refusesOnPolicy leaves out a server's finding that the outsider does not exist.
func refusesOnPolicy(err error) bool {
	refusal, answered := errors.AsType[*smtp.SMTPError](err)
	if !answered {
		return err != nil
	}
	const security = 7
	return refusal.Code == 530 || refusal.Code >= 500 && refusal.EnhancedCode[1] == security ||
		strings.Contains(strings.ToLower(refusal.Message), "relay")
}

func (a *adapter) checkIMAP(ctx context.Context) ([]string, error) {
	if a.imap == nil {
		return nil, nil
	}
	s, err := a.imap.connect(ctx, func() {})
	if err != nil {
		return nil, err
	}
	defer s.close()
	all, err := s.list("*")
	if err != nil {
		return nil, fmt.Errorf("%w; check that IMAP is on for %s, and that the account may open it",
			err, a.imap.username)
	}
	if slices.ContainsFunc(all, func(f *imap.ListData) bool { return f.Mailbox == a.imap.inbox && isSentFolder(f) }) {
		return nil, errors.New("imap.folder holds sent mail; name the folder that mail arrives in")
	}
	last, err := s.examine(a.imap.inbox)
	if err != nil {
		return nil, fmt.Errorf("%w; set imap.folder to one of: %s", err, folderList(all))
	}
	findings := []string{fmt.Sprintf("IMAP at %v lets %s read %s", a.imap.endpoint, a.imap.username, a.imap.inbox)}
	if !s.client.Caps().Has(imap.CapIdle) {
		findings = append(findings,
			fmt.Sprintf("the server lacks IDLE, so mail waits for up to %v", a.imap.pollInterval))
	}
	findings = append(findings, a.sample(s, last)...)
	if err := s.revive(ctx); err != nil {
		return findings, err
	}
	sent, err := a.imap.checkSent(s, all)
	return append(findings, sent...), err
}

func (m *mailbox) checkSent(s *session, all []*imap.ListData) (findings []string, err error) {
	watched, err := s.sentFolders()
	if err != nil {
		return nil, err
	}
	if len(watched) == 0 && m.sent != nil && !m.ignoresSent() {
		return nil, fmt.Errorf("there is no folder %q; leave imap.sent_folder out, or name one of: %s",
			*m.sent, folderList(all))
	} else if len(watched) == 0 {
		return []string{m.sentWarning(0)}, nil
	}
	for _, name := range watched {
		if _, err := s.examine(name); err != nil {
			return findings, fmt.Errorf("%w; name the folder of sent mail in imap.sent_folder", err)
		}
		findings = append(findings, "a person's reply in "+name+" takes over")
	}
	for _, f := range all {
		if isSentFolder(f) && !slices.Contains(watched, f.Mailbox) {
			findings = append(findings,
				"a reply in "+f.Mailbox+" goes unseen; leave imap.sent_folder out to watch it too")
		}
	}
	return findings, nil
}

func folderList(all []*imap.ListData) string {
	names := make([]string, len(all))
	for i, f := range all {
		names[i] = f.Mailbox
	}
	return payload.Clip(headerLine(strings.Join(names, ", ")), maxFolderList)
}

// sample reads the latest headers, and names the lists and forms whose mail would be held.
func (a *adapter) sample(s *session, last imap.UID) (findings []string) {
	uids, _ := s.uidsAfter(last - min(last, sampleSize)) // a broken connection shows in the next step
	cures := map[string]int{}
	for _, uid := range uids {
		header, err := s.download(uid, headerOnly)
		if err != nil {
			continue
		}
		if l, err := parse(headerOf(header)); err == nil {
			cures[a.reader.admission(l)]++
		}
	}
	delete(cures, "")
	for _, cure := range slices.Sorted(maps.Keys(cures)) {
		findings = append(findings,
			fmt.Sprintf("%d of the latest %d messages would be held; if people wrote them, add %s",
				cures[cure], len(uids), cure))
	}
	return findings
}

// Hints says how mail reaches the channel.
func (a *adapter) Hints() (hints []string) {
	if a.relay == nil {
		hints = append(hints, "mail arrives over IMAP only; the hook takes nothing without secrets")
	} else {
		hints = append(hints,
			"a relay posts each raw message to the hook's address, followed by / and one of the secrets")
	}
	if a.imap == nil {
		hints = append(hints, "without imap, a reply from a mail program is not seen and does not take over")
	} else if a.imap.exposesSignIn() {
		hints = append(hints, "imap.tls is none, so the sign-in crosses the network unencrypted")
	}
	if a.smtp != nil && a.smtp.exposesSignIn() {
		hints = append(hints, "smtp.tls is none, so the sign-in crosses the network unencrypted")
	}
	return hints
}

func (e *endpoint) exposesSignIn() bool {
	return e.security == tlsNone && e.signsIn() && !httpcall.IsLoopback(e.tls.ServerName)
}
