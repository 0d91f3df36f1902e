package email

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"chatgateway/channels"
	"chatgateway/internal/payload"
)

const (
	// quitTimeout keeps a server that is slow to say goodbye from delaying the record of a send.
	quitTimeout   = time.Second
	maxServerText = 200
)

func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	var r route
	if a.smtp == nil || json.Unmarshal(p.Route, &r) != nil || !isPlain(r.To) || len(r.References) == 0 {
		return channels.Sent{}, channels.Fail(channels.Permanent, "the conversation has no address that takes replies")
	}
	raw, err := compose(a.self, r, p)
	if err != nil {
		return channels.Sent{}, channels.Fail(channels.Permanent, "the reply could not be written as mail")
	}
	client, hangUp, err := a.openSMTP(ctx)
	if err != nil {
		return channels.Sent{}, err
	}
	defer hangUp()
	status, err := submit(client, a.self.address, r.To, raw)
	if err != nil {
		return channels.Sent{}, err
	}
	id := a.self.messageID(p.Key)
	return channels.Sent{ID: id, Names: r.names(append(relayIDs(status), id, r.References[0]))}, nil
}

// openSMTP returns a client that is signed in. Its connection ends with ctx.
func (a *adapter) openSMTP(ctx context.Context) (client *smtp.Client, hangUp func(), err error) {
	conn, err := a.smtp.dial(ctx)
	if err != nil {
		return nil, nil, smtpFailure("the connection", err)
	}
	drop := func() { _ = conn.Close() }
	release := context.AfterFunc(ctx, drop)
	if a.smtp.security == tlsStart {
		client, err = smtp.NewClientStartTLS(conn, a.smtp.tls)
	} else {
		client = smtp.NewClient(conn)
	}
	if err == nil {
		err = client.Hello(a.self.domain())
	}
	if err != nil {
		err = smtpFailure("the greeting", err)
	} else if a.smtp.signsIn() {
		err = a.smtp.signInSMTP(ctx, client)
	}
	if err != nil {
		release()
		drop()
		return nil, nil, err
	}
	return client, func() {
		defer time.AfterFunc(quitTimeout, drop).Stop()
		_ = client.Quit()
		release()
		drop()
	}, nil
}

func (e *endpoint) signInSMTP(ctx context.Context, client *smtp.Client) (err error) {
	var mechanism sasl.Client
	switch {
	case e.tokens != nil:
		if mechanism, err = e.tokens.login(ctx, e.username); err != nil {
			return err
		}
	case !client.SupportsAuth(sasl.Plain) && client.SupportsAuth(sasl.Login):
		mechanism = sasl.NewLoginClient(e.username, string(e.password))
	default:
		mechanism = sasl.NewPlainClient("", e.username, string(e.password))
	}
	if err = client.Auth(mechanism); err == nil {
		return nil
	}
	if e.tokens != nil {
		e.tokens.forget()
	}
	return smtpFailure("the sign-in", withoutText(err))
}

// submit hands one message over, and returns the text with which the server accepted it.
func submit(client *smtp.Client, from, to string, raw []byte) (status string, err error) {
	international := strings.ContainsFunc(from+to, func(r rune) bool { return r > unicode.MaxASCII })
	if supported, _ := client.Extension("SMTPUTF8"); international && !supported {
		return "", channels.Fail(channels.Permanent, "an address is not ASCII, and the SMTP server lacks SMTPUTF8")
	}
	if err := client.Mail(from, &smtp.MailOptions{UTF8: international}); err != nil {
		return "", smtpFailure("the sender", err)
	}
	if err := client.Rcpt(to, nil); err != nil {
		return "", smtpFailure("the recipient", err)
	}
	data, err := client.Data()
	if err == nil {
		_, err = data.Write(raw)
	}
	if err != nil {
		return "", smtpFailure("the message", err)
	}
	// This writes the final dot. From here on only the server's word says that the message did not go.
	response, err := data.CloseWithResponse()
	if refusal, answered := errors.AsType[*smtp.SMTPError](err); answered && refusal.Code >= 400 {
		return "", smtpFailure("the message", withoutText(err))
	} else if err != nil {
		return "", channels.Fail(channels.Unknown, "the SMTP server got the whole message and did not confirm it")
	}
	return response.StatusText, nil
}

// smtpFailure classifies an error that leaves the message unsent.
func smtpFailure(step string, err error) error {
	refusal, answered := errors.AsType[*smtp.SMTPError](err)
	if !answered {
		return channels.Fail(channels.Temporary, "SMTP failed at %s: %s", step, payload.Clip(err.Error(), maxServerText))
	}
	outcome, answer := channels.Temporary, fmt.Sprint(refusal.Code)
	if refusal.Code >= 500 {
		outcome = channels.Permanent
	}
	if code := refusal.EnhancedCode; code[0] > 0 {
		answer += fmt.Sprintf(" %d.%d.%d", code[0], code[1], code[2])
	}
	return channels.Fail(outcome, "the SMTP server refused %s: %s", step, payload.Clip(oneLine(answer+" "+refusal.Message), maxServerText))
}

// withoutText keeps only the codes of an answer that may quote credentials or the message.
func withoutText(err error) error {
	if refusal, answered := errors.AsType[*smtp.SMTPError](err); answered {
		return &smtp.SMTPError{Code: refusal.Code, EnhancedCode: refusal.EnhancedCode}
	}
	return errors.New("the exchange broke off")
}
