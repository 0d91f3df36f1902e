package email

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/emersion/go-smtp"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

const (
	// sendsAtOnce is the most connections that Microsoft 365 takes from one mailbox.
	sendsAtOnce   = 3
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
	if p.Author.Role != channels.RoleOperator && a.sentCheck.answeredByHand(ctx, p.ConversationID) {
		// The next attempt meets the fence, which withdraws the reply.
		return channels.Sent{}, channels.Fail(channels.Temporary, "a person has just written from a mail program")
	}
	client, hangUp, err := a.smtp.openSMTP(ctx, a.self)
	if err != nil {
		return channels.Sent{}, err
	}
	defer hangUp()
	status, err := submit(client, a.self.address, r.To, raw)
	if err != nil {
		return channels.Sent{}, err
	}
	id := a.self.messageID(p.Key)
	names := r.names(append(relayIDs(status), id, r.References[0]))
	return channels.Sent{ID: id, Names: append(names, sharedName(id))}, nil
}

// submit hands one message over, and returns the text with which the server accepted it.
func submit(client *smtp.Client, from, to string, raw []byte) (status string, err error) {
	international := strings.ContainsFunc(from+to, func(r rune) bool { return r > unicode.MaxASCII })
	if supported, _ := client.Extension("SMTPUTF8"); international && !supported {
		return "", channels.Fail(channels.Permanent, "an address is not ASCII, and the SMTP server lacks SMTPUTF8")
	}
	// A server may hang up on a larger one, which would pass for a passing failure.
	if most, _ := client.MaxMessageSize(); most > 0 && len(raw) > most {
		return "", channels.Fail(channels.Permanent,
			"the mail has %d bytes and the SMTP server takes %d; send less, or raise its limit", len(raw), most)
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
		return "", withCure(smtpFailure("the message", withoutText(err)), sendAsCure(refusal))
	} else if err != nil {
		return "", channels.Fail(channels.Unknown, "the SMTP server got the whole message and did not confirm it")
	}
	return response.StatusText, nil
}

// sendAsCure knows the code with which Microsoft 365 refuses a From address, which it does only this late.
func sendAsCure(refusal *smtp.SMTPError) string {
	if refusal.EnhancedCode == (smtp.EnhancedCode{5, 7, 60}) {
		return "give the account the right to send as the channel's address"
	}
	return ""
}

// smtpFailure classifies an error that leaves the message unsent.
func smtpFailure(step string, err error) *channels.SendError {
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
	words := payload.Clip(headerLine(answer+" "+refusal.Message), maxServerText)
	return channels.Fail(outcome, "the SMTP server refused %s: %s", step, words)
}

// withoutText keeps only the codes of an answer that may quote credentials or the message.
func withoutText(err error) error {
	if refusal, answered := errors.AsType[*smtp.SMTPError](err); answered {
		return &smtp.SMTPError{Code: refusal.Code, EnhancedCode: refusal.EnhancedCode}
	}
	return errors.New("the exchange broke off")
}
