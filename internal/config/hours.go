package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a bare container has no zones
)

// hours are when people are at work.
type hours struct {
	zone   *time.Location
	shifts [7][]shift
}

// writtenHours has the times by their days, and the timezone.
type writtenHours map[string][]string

// shift is in minutes from a day's midnight. One that runs overnight ends past 24 hours.
type shift struct{ from, to int }

var shiftShape = regexp.MustCompile(`^\d\d?:[0-5]\d-\d\d?:[0-5]\d$`)

func (b *builder) hours(n *node) *hours {
	h := &hours{zone: time.UTC}
	var written writtenHours
	b.value(n, "hours", reflect.ValueOf(&written).Elem())
	for key, values := range written {
		if err := h.set(key, strings.Join(values, ",")); err != nil {
			b.faultAt(n, "hours", key, "%v", err)
		}
	}
	delete(written, "timezone")
	if len(written) == 0 {
		b.fault(n.line, "hours", `names no day; add one such as mon-fri: "09:00-17:00", or remove hours`)
	}
	return h
}

func (h *hours) set(key, text string) error {
	if key != "timezone" {
		return h.add(key, text)
	}
	zone, err := time.LoadLocation(text)
	if err != nil {
		return errors.New("is not a known time zone; use a name such as Europe/Berlin or America/New_York")
	}
	h.zone = zone
	return nil
}

// add reads days such as "mon-fri" or "sat,sun", and times such as "09:00-12:00, 13:00-17:00".
func (h *hours) add(days, times string) error {
	var shifts []shift
	for text := range strings.SplitSeq(strings.ReplaceAll(strings.Join(strings.Fields(times), ""), "–", "-"), ",") {
		var fromHour, fromMinute, toHour, toMinute int
		n, _ := fmt.Sscanf(text, "%d:%d-%d:%d", &fromHour, &fromMinute, &toHour, &toMinute)
		s := shift{fromHour*60 + fromMinute, toHour*60 + toMinute}
		if n != 4 || !shiftShape.MatchString(text) || max(s.from, s.to) > 24*60 {
			return errors.New(`must be times on the 24-hour clock, such as "09:00-17:00" or "09:00-12:00, 13:00-17:00"`)
		}
		if s.to <= s.from {
			s.to += 24 * 60
		}
		shifts = append(shifts, s)
	}
	for run := range strings.SplitSeq(days, ",") {
		first, last, isRange := strings.Cut(run, "-")
		if !isRange {
			last = first
		}
		from, to := weekday(first), weekday(last)
		if from < 0 || to < 0 {
			return errors.New("unknown key; use timezone, a day such as sat, or days such as mon-fri")
		}
		for i := range (to-from+7)%7 + 1 {
			h.shifts[(from+i)%7] = append(h.shifts[(from+i)%7], shifts...)
		}
	}
	return nil
}

func weekday(name string) int {
	name = strings.ToLower(strings.TrimSpace(name))
	return slices.IndexFunc([]string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"},
		func(day string) bool { return len(name) >= 3 && strings.HasPrefix(day, name) })
}

// nextOpen returns the first moment from t on that lies in a shift.
func (h *hours) nextOpen(t time.Time) time.Time {
	year, month, today := t.In(h.zone).Date()
	var first time.Time
	// Two weeks, since a change of the clocks may skip the only shift of one.
	for day := today - 1; day <= today+14; day++ {
		at := func(minutes int) time.Time { return time.Date(year, month, day, 0, minutes, 0, 0, h.zone) }
		for _, s := range h.shifts[at(12*60).Weekday()] {
			switch start := at(s.from); {
			case !t.Before(at(s.to)), !start.Before(at(s.to)):
			case !t.Before(start):
				return t
			case first.IsZero() || start.Before(first):
				first = start
			}
		}
	}
	return first
}
