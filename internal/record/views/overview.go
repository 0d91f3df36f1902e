package views

import (
	"context"
	"fmt"
	"slices"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/search"
	"chatgateway/sqlstore"
)

const maxDays = 366

// Volume counts conversations, and those that the agent answered with no person asked for or stepping in.
type Volume struct {
	Conversations int64 `json:"conversations"`
	AgentAlone    int64 `json:"agent_alone"`
}

func (v *Volume) add(more Volume) {
	v.Conversations, v.AgentAlone = v.Conversations+more.Conversations, v.AgentAlone+more.AgentAlone
}

// Waits are medians, each nil if no conversation has such a time.
type Waits struct {
	MedianFirstReplyMS   *int64 `json:"median_first_reply_ms"`
	MedianTimeToPersonMS *int64 `json:"median_time_to_person_ms"`
}

// Day describes the conversations that began on one day, in UTC.
type Day struct {
	Date string `json:"date"`
	Volume
	Waits
}

// Stats describes the conversations that began in a run of days.
type Stats struct {
	Days []Day `json:"days"`
	Volume
	Waits
}

// Stats covers the last days days, today included, oldest first.
func (r *Reader) Stats(ctx context.Context, o *auth.Operator, channel string, days int64) (Stats, error) {
	if err := checkDays(days); err != nil {
		return Stats{}, err
	}
	if err := search.CatchUp(ctx, r.Ledger.DB); err != nil {
		return Stats{}, err
	}
	return read(ctx, r, func(tx *sqlstore.Tx) (s Stats, err error) {
		start := firstDay(tx.Now(), days)
		for i := range int(days) {
			s.Days = append(s.Days, Day{Date: start.AddDate(0, 0, i).Format(time.DateOnly)})
		}
		names, err := r.chosenChannels(tx, o, channel)
		if err != nil {
			return s, err
		}
		for _, name := range names {
			if err := s.addVolumes(tx, name, search.Day(start)); err != nil {
				return s, fmt.Errorf("read the daily counts of %s: %w", name, err)
			}
		}
		err = s.addWaits(tx, names, start)
		return s, err
	})
}

func checkDays(days int64) error {
	if days < 1 || days > maxDays {
		return fmt.Errorf("%w: days must be from 1 to %d", ErrBadQuery, maxDays)
	}
	return nil
}

// firstDay returns the start of a run of days that ends with today.
func firstDay(now time.Time, days int64) time.Time {
	return now.UTC().Truncate(stored.Day).AddDate(0, 0, 1-int(days))
}

func (s *Stats) addVolumes(tx *sqlstore.Tx, channel string, first int64) error {
	return tx.Each(func(row sqlstore.Row) error {
		var day int64
		var v Volume
		if err := row.Scan(&day, &v.Conversations, &v.AgentAlone); err != nil {
			return err
		}
		s.add(v)
		s.Days[day-first].add(v)
		return nil
	}, `SELECT day, conversations, agent_alone FROM daily_counts WHERE channel = $1 AND day >= $2 AND day < $3`,
		channel, first, first+int64(len(s.Days)))
}

func (s *Stats) addWaits(tx *sqlstore.Tx, channels []string, start time.Time) error {
	toReply, err := s.waitsByDay(tx, channels, start, "asked_at", "replied_at")
	if err != nil {
		return err
	}
	toPerson, err := s.waitsByDay(tx, channels, start, "requested_at", "person_at")
	for i := range s.Days {
		s.Days[i].Waits = Waits{medianMS(toReply[i]), medianMS(toPerson[i])}
	}
	s.Waits = Waits{medianMS(slices.Concat(toReply...)), medianMS(slices.Concat(toPerson...))}
	return err
}

// waitsByDay measures between two columns of summaries, in microseconds, for every conversation of each day.
func (s *Stats) waitsByDay(
	tx *sqlstore.Tx, channels []string, start time.Time, from, to string,
) (waits [][]int64, err error) {
	waits = make([][]int64, len(s.Days))
	first, end := stored.TimeOf(start), stored.TimeOf(start.AddDate(0, 0, len(s.Days)))
	collect := func(row sqlstore.Row) error {
		var createdAt, micros int64
		if err := row.Scan(&createdAt, &micros); err != nil {
			return err
		}
		day := stored.Time(createdAt).Day() - first.Day()
		waits[day] = append(waits[day], micros)
		return nil
	}
	for _, channel := range channels {
		err := tx.Each(collect, `SELECT created_at, `+to+` - `+from+` FROM summaries
			WHERE channel = $1 AND created_at >= $2 AND created_at < $3 AND `+to+` > 0`, channel, first, end)
		if err != nil {
			return waits, fmt.Errorf("read the waiting times of %s: %w", channel, err)
		}
	}
	return waits, nil
}

// medianMS returns the median of microseconds in milliseconds, or nil for none.
func medianMS(micros []int64) *int64 {
	n := len(micros)
	if n == 0 {
		return nil
	}
	slices.Sort(micros)
	return new((micros[(n-1)/2] + micros[n/2]) / 2 / 1000)
}
