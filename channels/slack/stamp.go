package slack

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// stamp is a message's ts, in microseconds.
type stamp int64

// parseStamp returns 0 for what is no ts.
func parseStamp(ts string) stamp {
	seconds, fraction, _ := strings.Cut(ts, ".")
	micros, _ := strconv.ParseInt(seconds+(fraction + "000000")[:6], 10, 64)
	return stamp(micros)
}

func stampAt(t time.Time) stamp { return stamp(t.UnixMicro()) }

// time returns the zero time for no stamp.
func (s stamp) time() time.Time {
	if s <= 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(s))
}

func (s stamp) String() string { return fmt.Sprintf("%d.%06d", s/1e6, s%1e6) }
