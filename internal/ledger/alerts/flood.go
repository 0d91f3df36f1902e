package alerts

import (
	"strings"
	"time"

	"chatgateway/internal/ledger/stored"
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

// AsFlood returns the one alert that stands for all of a's series. It quotes
// no conversation, since it outlives any that is forgotten.
func (a Alert) AsFlood(channel string) Alert {
	a.Subject += " in many conversations on " + channel
	a.Body = "They came too fast for an alert each, so this one counts them. The console's queues list them all."
	a.conversation = 0
	a.Fold = "flood/" + strings.Join(a.To, ",")
	return a
}

// flooded reports whether a's series is coming too fast. A flood lasts until it has paused for a minute.
func (w Writer) flooded(channel string, a Alert) (bool, error) {
	if a.Kind == Mentioned || a.Kind == SnoozeEnded { // an operator asked for each, and no queue lists them
		return false, nil
	}
	flood, err := w.newestOfFold(channel, a.AsFlood(channel))
	if err != nil || w.now.Sub(flood.updated) < time.Minute {
		return true, err
	}
	recent, err := sqlstore.Query(w.tx, sqlstore.Column[stored.Time], `SELECT created_at FROM alerts
		WHERE series = $1 AND series <> '' ORDER BY id DESC LIMIT $2`, a.seriesKey(channel), alertsPerHour)
	return tooFast(recent, w.now), err
}

func tooFast(newestFirst []stored.Time, now stored.Time) bool {
	reached := func(n int, period time.Duration) bool {
		return len(newestFirst) >= n && now.Sub(newestFirst[n-1]) < period
	}
	return reached(alertsPerMinute, time.Minute) || reached(alertsPerHour, time.Hour)
}
