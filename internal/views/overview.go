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

// DayVolume is the volume of the conversations that began on one day, in UTC.
type DayVolume struct {
	Date string `json:"date"`
	Volume
}

// Stats describes the conversations that began in a run of days.
type Stats struct {
	Days []DayVolume `json:"days"`
	Volume
	MedianFirstReplyMS   *int64 `json:"median_first_reply_ms"`
	MedianTimeToPersonMS *int64 `json:"median_time_to_person_ms"`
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
			s.Days = append(s.Days, DayVolume{Date: start.AddDate(0, 0, i).Format(time.DateOnly)})
		}
		names, err := r.chosenChannels(tx, o, channel)
		for i := 0; err == nil && i < len(names); i++ {
			err = s.addVolumes(tx, names[i], search.Day(start))
		}
		if err == nil {
			s.MedianFirstReplyMS, err = medianWait(tx, names, start, "asked_at", "replied_at")
		}
		if err == nil {
			s.MedianTimeToPersonMS, err = medianWait(tx, names, start, "requested_at", "person_at")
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

// medianWait measures between two columns of summaries.
func medianWait(tx *sqlstore.Tx, channels []string, start time.Time, from, to string) (*int64, error) {
	type sample struct{ createdAt, wait int64 }
	var samples []sample
	for _, channel := range channels {
		more, err := sqlstore.Query(tx, func(row sqlstore.Row) (s sample, err error) {
			err = row.Scan(&s.createdAt, &s.wait)
			return s, err
		}, `SELECT created_at, `+to+` - `+from+` FROM summaries WHERE channel = $1 AND created_at >= $2 AND `+to+` > 0
			ORDER BY created_at DESC LIMIT $3`, channel, ledger.TimeOf(start), maxSamples)
		if err != nil {
			return nil, err
		}
		samples = append(samples, more...)
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(b.createdAt, a.createdAt) })
	var waits []int64
	for _, s := range samples[:min(len(samples), maxSamples)] {
		waits = append(waits, s.wait)
	}
	return medianMS(waits), nil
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
