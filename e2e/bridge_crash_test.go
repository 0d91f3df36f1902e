package e2e

import (
	"bytes"
	"database/sql"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
)

// posting matches the calls that change a room.
var posting = regexp.MustCompile(`/(createForumTopic|sendMessage|chat\.postMessage|messages|threads)$`)

const doubtWords = "may be missing"

// crashAtEveryPost has the gateway crash at the first attempt of each call that changes the room, before the
// platform has it or after. The next gateway gets the database as it was at that moment. It returns the count.
func (b *bridged) crashAtEveryPost(platformHasIt bool) (crashes *int) {
	var tried sync.Map
	crashing := make(chan chan struct{}, 1)
	var dead sync.RWMutex
	b.Divert(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.Method != http.MethodPost || !posting.MatchString(r.URL.Path) {
			return next.RoundTrip(r)
		}
		if !dead.TryRLock() {
			return nil, errors.New("the gateway has crashed")
		}
		dead.RUnlock()
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if _, again := tried.LoadOrStore(r.URL.Path+string(body), true); again || bytes.Contains(body, []byte(doubtWords)) {
			return next.RoundTrip(r)
		}
		if platformHasIt {
			if answer, err := next.RoundTrip(r); err == nil {
				_ = answer.Body.Close()
			}
		}
		copied := make(chan struct{})
		crashing <- copied
		select {
		case <-copied:
		case <-b.T.Context().Done():
		}
		return nil, errors.New("the gateway has crashed")
	})
	crashes = new(int)
	b.meddle = func() {
		select {
		case copied := <-crashing:
			survivor := copyOfDatabase(b.T, b.Database)
			dead.Lock()
			close(copied)
			b.Stop()
			dead.Unlock()
			b.Database = survivor
			b.Start()
			*crashes++
		default:
		}
	}
	return crashes
}

func copyOfDatabase(t testing.TB, database string) string {
	db, err := sql.Open("sqlite", database)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	copied := filepath.Join(t.TempDir(), "survivor.db")
	if _, err := db.ExecContext(t.Context(), `VACUUM INTO $1`, copied); err != nil {
		t.Fatal(err)
	}
	return copied
}

func TestABridgeLosesAndRepeatsNothingInACrashAtEachStep(t *testing.T) {
	need.FullRun(t)
	t.Parallel()
	for name, start := range teamChats() {
		for moment, platformHasIt := range map[string]bool{"before": false, "after": true} {
			t.Run(name+"/"+moment, func(t *testing.T) {
				t.Parallel()
				b := newBridged(t, dbtest.SQLite(t), start(t), bridgeSetup{})
				crashes := b.crashAtEveryPost(platformHasIt)
				_, thread := b.request("ada", "My parcel")
				again := b.chat.write(thread, leadAccount, "It left today")
				b.wantReceived("It left today")
				again()
				b.post("ada", "Thank you")
				b.awaitQuiet()
				b.Stop()
				if b.chat.writeUnheard != nil {
					b.chat.writeUnheard(thread, leadAccount, "While it was down")
				} else {
					b.chat.write(thread, leadAccount, "While it was down")
				}
				b.Start()
				b.wantReceived("It left today", "While it was down")

				if *crashes < 4 {
					t.Errorf("it crashed only %d times", *crashes)
				}
				if !b.chat.canLookUp && !platformHasIt {
					b.awaitShown(thread, doubtWords)
					return
				}
				b.wantOnceInOrder(thread, "Order 17 is late", "My parcel", "The agent is silent", "Thank you")
				doubts := strings.Contains(b.text(thread), doubtWords)
				if b.chat.canLookUp && (doubts || len(b.chat.threads()) != 1) {
					t.Errorf("the room has %d threads, and the last has:\n%s", len(b.chat.threads()), b.text(thread))
				}
			})
		}
	}
}
