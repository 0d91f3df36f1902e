package discord

import (
	"cmp"
	"strconv"
	"time"
)

// snowflake is a Discord id. Ids order as the moments at which they were made.
type snowflake string

const (
	epochMilli = 1420070400000
	timeShift  = 22
)

// snowflakeAt returns the least id that could be made at t.
func snowflakeAt(t time.Time) snowflake {
	return snowflake(strconv.FormatUint(uint64(max(t.UnixMilli()-epochMilli, 0))<<timeShift, 10))
}

func (s snowflake) valid() bool {
	_, err := strconv.ParseUint(string(s), 10, 64)
	return err == nil
}

func (s snowflake) number() uint64 {
	n, _ := strconv.ParseUint(string(s), 10, 64)
	return n
}

func (s snowflake) time() time.Time { return time.UnixMilli(int64(s.number()>>timeShift) + epochMilli) }

func (s snowflake) compare(other snowflake) int { return cmp.Compare(s.number(), other.number()) }

func (s snowflake) after(other snowflake) bool { return s.compare(other) > 0 }

func (s snowflake) previous() snowflake {
	return snowflake(strconv.FormatUint(max(s.number(), 1)-1, 10))
}

func later(a, b snowflake) snowflake {
	if b.after(a) {
		return b
	}
	return a
}
