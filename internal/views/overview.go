package views

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/search"
	"chatgateway/sqlstore"
)

const (
	maxDays = 366
	// maxSamples is how many of the newest conversations a median is taken over.
	maxSamples = 2000
)

// Queues counts the conversations that wait for the operator.
type Queues struct {
	Requested int64 `json:"requested"`
	Mine      int64 `json:"mine"`
	Drafts    int64 `json:"drafts"`
}

// Queues counts within the operator's channels, or within the one asked for.
func (r *Reader) Queues(ctx context.Context, o *auth.Operator, channel string) (Queues, error) {
	return read(ctx, r, func(tx *sqlstore.Tx) (all Queues, err error) {
		names, err := r.chosenChannels(tx, o, channel)
		for i := 0; err == nil && i < len(names); i++ {
			var requested, mine int64
			err = tx.QueryRow(`SELECT (SELECT COUNT(*) FROM conversations WHERE channel = $1 AND queue = 'requested'),
				(SELECT COUNT(*) FROM conversations WHERE channel = $1 AND queue = 'person' AND operator = $2)`, names[i], o.ID).Scan(&requested, &mine)
			all.Requested, all.Mine = all.Requested+requested, all.Mine+mine
		}
		if err != nil {
			return all, err
		}
		q := &query{text: `SELECT COUNT(DISTINCT d.conversation_id) FROM deliveries d WHERE`}
		q.where(ledger.IsDraft).within(o, "d.channel", channel)
		err = tx.QueryRow(q.text, q.args...).Scan(&all.Drafts)
		return all, err
	})
}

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
	if days < 1 || days > maxDays {
		return Stats{}, fmt.Errorf("%w: days must be from 1 to %d", ErrBadQuery, maxDays)
	}
	if err := search.CatchUp(ctx, r.Ledger.DB); err != nil {
		return Stats{}, err
	}
	return read(ctx, r, func(tx *sqlstore.Tx) (s Stats, err error) {
		start := tx.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-int(days))
		for i := range int(days) {
			s.Days = append(s.Days, Day{Date: start.AddDate(0, 0, i).Format(time.DateOnly)})
		}
		names, err := r.chosenChannels(tx, o, channel)
		for i := 0; err == nil && i < len(names); i++ {
			err = s.addVolumes(tx, names[i], search.Day(start))
		}
		if err == nil {
			err = s.addWaits(tx, names, start)
		}
		return s, err
	})
}

func (s *Stats) addVolumes(tx *sqlstore.Tx, channel string, firstDay int64) error {
	_, err := sqlstore.Query(tx, func(row sqlstore.Row) (v Volume, err error) {
		var day int64
		if err = row.Scan(&day, &v.Conversations, &v.AgentAlone); err == nil {
			s.add(v)
			s.Days[day-firstDay].add(v)
		}
		return v, err
	}, `SELECT day, conversations, agent_alone FROM daily_counts WHERE channel = $1 AND day >= $2 AND day < $3`,
		channel, firstDay, firstDay+int64(len(s.Days)))
	return err
}

func (s *Stats) addWaits(tx *sqlstore.Tx, channels []string, start time.Time) error {
	toReply, err := newestWaits(tx, channels, start, "asked_at", "replied_at")
	if err != nil {
		return err
	}
	toPerson, err := newestWaits(tx, channels, start, "requested_at", "person_at")
	within := func(from, to time.Time) Waits {
		return Waits{medianWait(toReply, from, to), medianWait(toPerson, from, to)}
	}
	s.Waits = within(start, start.AddDate(0, 0, len(s.Days)))
	for i := range s.Days {
		s.Days[i].Waits = within(start.AddDate(0, 0, i), start.AddDate(0, 0, i+1))
	}
	return err
}

type wait struct {
	createdAt ledger.Time
	micros    int64
}

// newestWaits measures between two columns of summaries.
func newestWaits(tx *sqlstore.Tx, channels []string, start time.Time, from, to string) (waits []wait, err error) {
	for _, channel := range channels {
		more, err := sqlstore.Query(tx, func(row sqlstore.Row) (w wait, err error) {
			err = row.Scan(&w.createdAt, &w.micros)
			return w, err
		}, `SELECT created_at, `+to+` - `+from+` FROM summaries WHERE channel = $1 AND created_at >= $2 AND `+to+` > 0
			ORDER BY created_at DESC LIMIT $3`, channel, ledger.TimeOf(start), maxSamples)
		if err != nil {
			return nil, err
		}
		waits = append(waits, more...)
	}
	slices.SortFunc(waits, func(a, b wait) int { return cmp.Compare(b.createdAt, a.createdAt) })
	return waits[:min(len(waits), maxSamples)], nil
}

// medianWait covers the conversations that began at or after from, and before to.
func medianWait(waits []wait, from, to time.Time) *int64 {
	first, end := ledger.TimeOf(from), ledger.TimeOf(to)
	var micros []int64
	for _, w := range waits {
		if first <= w.createdAt && w.createdAt < end {
			micros = append(micros, w.micros)
		}
	}
	return medianMS(micros)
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
