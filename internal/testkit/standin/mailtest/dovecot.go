package mailtest

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"chatgateway/internal/testkit/need"

	"github.com/emersion/go-imap/v2/imapclient"
)

const (
	dovecotProgram = "/usr/sbin/dovecot"
	// stockFolders marks both Sent and Sent Messages, and creates neither.
	stockFolders = "/usr/share/dovecot/conf.d/15-mailboxes.conf"
)

const dovecotConfig = `
base_dir = %[1]s/run
state_dir = %[1]s/state
log_path = %[1]s/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <%[1]s/certificate.pem
ssl_key = <%[1]s/key.pem
auth_failure_delay = 0
mail_location = maildir:~/Maildir
mail_fsync = never
mailbox_idle_check_interval = 1s
first_valid_uid = 1
default_login_user = %[3]s
default_internal_user = %[3]s
default_internal_group = %[4]s
passdb {
  driver = static
  args = password=%[5]s
}
userdb {
  driver = static
  args = uid=%[3]s gid=%[4]s home=%[1]s/home
}
service anvil {
  chroot =
}
service imap-login {
  chroot =
  inet_listener imap {
    port = %[2]d
  }
  inet_listener imaps {
    port = 0
  }
}
namespace inbox {
  inbox = yes
}
!include %[6]s
`

// Dovecot is the machine's Dovecot 2.3 with its stock folders, run as the test's own process.
type Dovecot struct {
	Endpoint
	t       testing.TB
	maildir string
}

// NewDovecot runs a server until the test ends. Without the program it skips the test.
func NewDovecot(t testing.TB) *Dovecot {
	t.Helper()
	version, err := exec.Command(dovecotProgram, "--version").Output()
	if _, noIMAP := os.Stat(
		"/usr/lib/dovecot/imap",
	); err != nil || noIMAP != nil ||
		!bytes.HasPrefix(version, []byte("2.3")) {
		need.Missing(t, "Dovecot 2.3 is not installed; on Debian it is dovecot-imapd")
	}
	// Not t.TempDir, whose path is too long for a socket and closed to Dovecot's user.
	dir, err := os.MkdirTemp("", "dovecot")
	need.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, _, endpoint := listen(t, Options{})
	need.NoError(t, listener.Close())
	d := &Dovecot{Endpoint: endpoint, t: t, maildir: filepath.Join(dir, "home", "Maildir")}
	d.configure(dir)

	server := exec.Command(dovecotProgram, "-F", "-c", filepath.Join(dir, "dovecot.conf"))
	server.Stderr = t.Output()
	server.WaitDelay = time.Millisecond // its children outlast it a little
	need.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
		if log, _ := os.ReadFile(filepath.Join(dir, "log")); t.Failed() {
			t.Logf("Dovecot's log:\n%s", log)
		}
	})
	d.as(func(c *imapclient.Client) error { _, err := c.Select(Inbox, nil).Wait(); return err })
	return d
}

func (d *Dovecot) configure(dir string) {
	d.t.Helper()
	account, err := user.Current()
	if os.Geteuid() == 0 { // it refuses to read mail as root
		account, err = user.Lookup("nobody")
	}
	need.NoError(d.t, err)
	group, err := user.LookupGroupId(account.Gid)
	need.NoError(d.t, err)
	uid, err := strconv.Atoi(account.Uid)
	need.NoError(d.t, err)
	need.NoError(d.t, os.Chmod(dir, 0o755))
	need.NoError(d.t, os.Mkdir(filepath.Join(dir, "home"), 0o700))
	need.NoError(d.t, os.Chown(filepath.Join(dir, "home"), uid, -1))
	certificate, key := certify(d.t)
	d.CA = string(certificate)
	config := fmt.Appendf(nil, dovecotConfig, dir, d.Port, account.Username, group.Name, Password, stockFolders)
	for name, content := range map[string][]byte{"dovecot.conf": config, "certificate.pem": certificate, "key.pem": key} {
		need.NoError(d.t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
}

// as acts as the owner's mail program. It waits for a server that is still starting.
func (d *Dovecot) as(act func(*imapclient.Client) error) {
	d.t.Helper()
	address := net.JoinHostPort(d.Host, strconv.Itoa(d.Port))
	client, err := imapclient.DialInsecure(address, nil)
	for end := time.Now().Add(patience); err != nil && time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		client, err = imapclient.DialInsecure(address, nil)
	}
	need.NoError(d.t, err)
	defer client.Close()
	need.NoError(d.t, client.Login(Address, Password).Wait())
	need.NoError(d.t, act(client))
}

// Put files a message, and first makes its folder if need be, as a mail program does.
func (d *Dovecot) Put(folder string, raw []byte) {
	d.t.Helper()
	d.as(func(c *imapclient.Client) error {
		_ = c.Create(folder, nil).Wait() // it may exist
		command := c.Append(folder, int64(len(raw)), nil)
		if _, err := command.Write(raw); err != nil {
			return err
		}
		if err := command.Close(); err != nil {
			return err
		}
		_, err := command.Wait()
		return err
	})
}

// PutUnreadable delivers a message to the inbox in a file that Dovecot may not open.
func (d *Dovecot) PutUnreadable(raw []byte) {
	d.t.Helper()
	name := rand.Text()
	need.NoError(d.t, os.WriteFile(filepath.Join(d.maildir, "tmp", name), raw, 0))
	need.NoError(d.t, os.Rename(filepath.Join(d.maildir, "tmp", name), filepath.Join(d.maildir, "new", name)))
	d.as(func(c *imapclient.Client) error { _, err := c.Select(Inbox, nil).Wait(); return err }) // which gives it its UID
}
