package ledger

import (
	"strings"
	"time"

	"chatgateway/sqlstore"
)

// Past either rate, alerts that differ only in their conversation are a flood.
const (
	alertsPerMinute = 5
	alertsPerHour   = 30
)

func (a Alert) seriesKey(channel string) string {
	return a.Kind + "/" + channel + "/" + strings.Join(a.To, ",")
}

// asFlood returns the one alert that stands for all of a's series. It quotes
// no conversation, since it outlives any that is forgotten.
func (a Alert) asFlood(channel string) Alert {
	a.Subject += " in many conversations on " + channel
	a.Body = "They came too fast for an alert each, so this one counts them. The console's queues list them all."
	a.Fold = "flood/" + strings.Join(a.To, ",")
	return a
}

// flooded reports whether a's series is coming too fast. A flood lasts until it has paused for a minute.
func (tx *Tx) flooded(channel string, a Alert) (bool, error) {
	_, last, err := tx.lastFold(channel, a.asFlood(channel))
	if err != nil || tx.Now().Sub(last) < time.Minute {
		return true, err
	}
	recent, err := sqlstore.Query(tx.Tx, sqlstore.Column[Time],
		`SELECT created_at FROM alerts WHERE series = $1 AND series <> '' ORDER BY id DESC LIMIT $2`, a.seriesKey(channel), alertsPerHour)
	reached := func(n int, period time.Duration) bool { return len(recent) >= n && tx.Now().Sub(recent[n-1]) < period }
	return reached(alertsPerMinute, time.Minute) || reached(alertsPerHour, time.Hour), err
}
