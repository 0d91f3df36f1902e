package twiliotest

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twilio/twilio-go/client"
)

// Ada is a person's number.
const Ada = "+16505551234"

// Receive has a person write to a sender, and returns the webhook's form. Posting that is up to the test.
func (s *Server) Receive(from, to, text string, withCard bool) url.Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := Message{From: from, To: to, Body: text, Status: "received"}
	if withCard {
		m.Media = []string{"ME1"}
	}
	m = s.add(m)
	switch word := strings.ToUpper(text); {
	case to == WhatsApp:
	case word == "STOP" || word == "CANCEL":
		s.optedOut = append(s.optedOut, from)
	case word == "START" || word == "YES":
		s.optedOut = slices.DeleteFunc(s.optedOut, func(number string) bool { return number == from })
	}
	form := url.Values{
		"MessageSid": {m.SID}, "SmsSid": {m.SID}, "AccountSid": {Account}, "From": {from}, "To": {to}, "Body": {text},
		"SmsStatus": {"received"}, "NumMedia": {strconv.Itoa(len(m.Media))}, "FromCity": {""},
	}
	if withCard {
		form.Set("MediaUrl0", s.URL+account+"/Messages/"+m.SID+"/Media/ME1")
		form.Set("MediaContentType0", "text/vcard")
	}
	return form
}

// Sign returns the headers of a webhook to an address.
func (s *Server) Sign(address string, form url.Values) http.Header {
	mac, fields := hmac.New(sha1.New, []byte(Token)), map[string]string{}
	mac.Write([]byte(address))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		fields[name] = form.Get(name)
		mac.Write([]byte(name + form.Get(name)))
	}
	signature := base64.StdEncoding.EncodeToString(mac.Sum(nil))
	if validator := client.NewRequestValidator(Token); !validator.Validate(address, fields, signature) {
		s.t.Errorf("the library refuses the signature for %s", address)
	}
	return http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Twilio-Signature": {signature}}
}

// Report posts a status of a message to its callback, once, and returns the answer's status, or 0 without one.
func (s *Server) Report(m Message, status string) int {
	form := url.Values{"MessageSid": {m.SID}, "MessageStatus": {status}, "SmsStatus": {status}, "To": {m.To}}
	if status == "undelivered" {
		form.Set("ErrorCode", "30003")
		s.mu.Lock()
		kept := &s.all[slices.IndexFunc(s.all, func(other Message) bool { return other.SID == m.SID })]
		kept.Status, kept.ErrorCode = status, 30003
		s.mu.Unlock()
	}
	address, _, _ := strings.Cut(m.Callback, "#")
	request, _ := http.NewRequest(http.MethodPost, address, strings.NewReader(form.Encode()))
	request.Header, request.Close = s.Sign(address, form), true
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer answer.Body.Close()
	return answer.StatusCode
}

// Age moves a message into the past.
func (s *Server) Age(m Message, by time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all[slices.IndexFunc(s.all, func(other Message) bool { return other.SID == m.SID })].At = m.At.Add(-by)
}
