package email

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/mail"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
)

// Settings are the configuration keys of an email channel.
type Settings struct {
	// Address is what replies come from. It may have a name: Help <help@example.com>.
	Address string `yaml:"address"`
	// Secrets let a relay post to /hooks/{channel}/{secret}.
	Secrets []channels.Secret `yaml:"secrets"`
	// SMTP sends the replies. Without it they are only recorded.
	SMTP *Server `yaml:"smtp"`
	IMAP *IMAP   `yaml:"imap"`
	// OAuth2 signs in to each server that has no password.
	OAuth2 *OAuth2 `yaml:"oauth2"`
	// Lists are the addresses or List-Ids of groups, beside Address, whose mail is answered.
	Lists []string `yaml:"lists"`
	// Forms are the addresses of programs that pass a person's words on, and mark them as automatic.
	Forms []string `yaml:"forms"`
}

// Server is a mail server and an account on it.
type Server struct {
	Host string `yaml:"host"`
	// Port defaults to 587 for SMTP and 993 for IMAP, or to the usual one for TLS.
	Port int `yaml:"port" validate:"min=0,max=65535"`
	// TLS defaults to implicit on the port meant for that, to none on loopback, and otherwise to starttls.
	TLS string `yaml:"tls" validate:"omitempty,oneof=implicit starttls none"`
	// CA is the PEM text of the authorities to trust in place of the system's.
	CA channels.Secret `yaml:"ca"`
	// Username defaults to the channel's address.
	Username string          `yaml:"username"`
	Password channels.Secret `yaml:"password"`
}

// IMAP is the mailbox to read. Its first six keys are those of a [Server].
type IMAP struct {
	Host     string          `yaml:"host"`
	Port     int             `yaml:"port" validate:"min=0,max=65535"`
	TLS      string          `yaml:"tls" validate:"omitempty,oneof=implicit starttls none"`
	CA       channels.Secret `yaml:"ca"`
	Username string          `yaml:"username"`
	Password channels.Secret `yaml:"password"`
	// Folder defaults to INBOX.
	Folder string `yaml:"folder"`
	// SentFolder is watched for people's replies. Nil watches all that are found; empty watches none.
	SentFolder *string `yaml:"sent_folder"`
	// PollInterval is the longest time between two looks. Zero means 30 seconds.
	PollInterval time.Duration `yaml:"poll_interval" validate:"min=0"`
}

// OAuth2 is how access tokens are obtained: with RefreshToken, or else by the client's own credentials.
type OAuth2 struct {
	TokenURL     string          `yaml:"token_url"`
	ClientID     string          `yaml:"client_id"`
	ClientSecret channels.Secret `yaml:"client_secret"`
	RefreshToken channels.Secret `yaml:"refresh_token"`
	// Scopes are asked for with the client's own credentials.
	Scopes []string `yaml:"scopes"`
}

const (
	tlsImplicit = "implicit"
	tlsStart    = "starttls"
	tlsNone     = "none"

	defaultPollInterval = 30 * time.Second
)

// protocol is a section of the settings and its usual ports.
type protocol struct {
	key                                  string
	defaultPort, implicitPort, plainPort int
}

func smtpProtocol() protocol { return protocol{"smtp", 587, 465, 587} }
func imapProtocol() protocol { return protocol{"imap", 993, 993, 143} }

type faults []error

func (f *faults) add(key, problem string) {
	*f = append(*f, &channels.SettingError{Key: key, Problem: problem})
}

func (s Settings) identity(f *faults) identity {
	parsed, err := mail.ParseAddress(s.Address)
	if err != nil || !isPlain(parsed.Address) {
		f.add("address", "must be the mailbox's address, such as help@example.com or Help <help@example.com>")
		return identity{}
	}
	return identity{name: headerLine(parsed.Name), address: parsed.Address}
}

func (s Settings) admitted(f *faults) (a admitted) {
	for _, list := range s.Lists {
		if !isPlain(list) && (!isPlain("id@"+list) || !strings.Contains(list, ".")) {
			f.add("lists", "must hold bare addresses such as team@example.com, or List-Ids such as team.example.com")
		}
		a.lists = append(a.lists, identity{address: list}.key())
	}
	for _, form := range s.Forms {
		if !isPlain(form) {
			f.add("forms", "must hold bare addresses, such as website@example.com")
		}
		a.forms = append(a.forms, identity{address: form}.key())
	}
	return a
}

func (s Server) endpoint(p protocol, self identity, tokens *tokenSource, f *faults) *endpoint {
	if _, err := netip.ParseAddr(s.Host); s.Host == "" || err != nil && strings.ContainsAny(s.Host, ":/@ ") {
		f.add(p.key+".host", "must be the server's bare name, such as "+p.key+".example.com; the port has its own key")
	}
	port, security := s.transport(p)
	e := &endpoint{
		key: p.key, address: net.JoinHostPort(s.Host, strconv.Itoa(port)), security: security,
		tls:      &tls.Config{ServerName: s.Host, MinVersion: tls.VersionTLS12},
		username: cmp.Or(s.Username, self.address), password: s.Password,
	}
	if s.Password == "" {
		e.tokens = tokens
	}
	if !e.signsIn() && (s.Username != "" || p == imapProtocol()) {
		f.add(p.key+".password", "is missing; set it, or set oauth2")
	}
	if s.CA != "" {
		e.tls.RootCAs = x509.NewCertPool()
		if !e.tls.RootCAs.AppendCertsFromPEM([]byte(s.CA)) {
			f.add(p.key+".ca", "holds no certificate; give PEM text, or file:PATH")
		}
	}
	return e
}

// transport fills in whichever of the port and the kind of TLS was left out.
func (s Server) transport(p protocol) (port int, security string) {
	port = cmp.Or(s.Port, p.defaultPort)
	switch {
	case s.TLS == tlsImplicit:
		return cmp.Or(s.Port, p.implicitPort), s.TLS
	case s.TLS != "":
		return cmp.Or(s.Port, p.plainPort), s.TLS
	case port == p.implicitPort:
		return port, tlsImplicit
	case httpcall.IsLoopback(s.Host) && s.CA == "":
		return port, tlsNone
	default:
		return port, tlsStart
	}
}

func (s IMAP) mailbox(self identity, tokens *tokenSource, f *faults) *mailbox {
	server := Server{Host: s.Host, Port: s.Port, TLS: s.TLS, CA: s.CA, Username: s.Username, Password: s.Password}
	m := &mailbox{
		endpoint: server.endpoint(imapProtocol(), self, tokens, f),
		inbox:    cmp.Or(s.Folder, "INBOX"), sent: s.SentFolder, pollInterval: cmp.Or(s.PollInterval, defaultPollInterval),
	}
	if m.sent != nil && (strings.EqualFold(*m.sent, m.inbox) || strings.EqualFold(*m.sent, "INBOX")) {
		f.add("imap.sent_folder",
			"is a folder that mail arrives in, so any sender would count as an operator; name the folder of sent mail")
	}
	return m
}
