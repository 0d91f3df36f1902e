package config_test

import (
	"testing"
	"time"
)

func TestHours(t *testing.T) {
	const (
		office = `{timezone: Europe/Berlin, mon-fri: "09:00-12:00, 13:00-17:00"}`
		night  = `{timezone: Europe/Berlin, sat: "22:00-06:00"}`
	)
	// 27 March 2026 is a Friday. Berlin's clocks change on 29 March and 25 October.
	for _, c := range []struct{ name, hours, at, want string }{
		{"at opening", office, "03-27 08:00", "03-27 08:00"},
		{"lunch", office, "03-27 11:00", "03-27 12:00"},
		{"into summer time", office, "03-27 16:00", "03-30 07:00"},
		{"into winter time", office, "10-23 15:00", "10-26 08:00"},
		{"the end of a short night", night, "03-29 03:59", "03-29 03:59"},
		{"after a short night", night, "03-29 04:00", "04-04 20:00"},
		{"the end of a long night", night, "10-25 04:59", "10-25 04:59"},
		{"days that wrap", `{Saturday-mon: "00:00-24:00"}`, "03-30 23:59", "03-30 23:59"},
		{"a shift that the clocks skip", `{timezone: Europe/Berlin, sun: "02:30-03:00"}`, "03-22 12:00", "04-05 00:30"},
		{"a week away", `{fri: ["9:00-10:00"]}`, "03-27 10:00", "04-03 09:00"},
	} {
		at, err := time.Parse("2006-01-02 15:04", "2026-"+c.at)
		if err != nil {
			t.Fatal(err)
		}
		next := valid(t, ".", oneChannel+"hours: "+c.hours, nil).Channels["app"].Policy.NextOpen(at)
		equal(t, c.name, next.UTC().Format("01-02 15:04"), c.want)
	}
}
