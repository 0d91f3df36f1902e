package twilio

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/backoff"
)

const (
	// markValue names the time before which everything has been read.
	markValue = "mark"
	// reach is how far back messages are read. A forgotten message stays a duplicate for as long.
	reach      = 7 * 24 * time.Hour
	roundPause = time.Minute
	// headStart lets a webhook come first, since it says more than the list does.
	headStart = 20 * time.Second
	// overlap allows for Twilio's clock, and for a message that is listed late.
	overlap = 2 * time.Minute
	// A carrier may take days to give a reply up, so the first round, and one an hour, looks that far for failures.
	failureReach  = 72 * time.Hour
	roundsPerHour = int(time.Hour / roundPause)
	maxPages      = 50
	pageSize      = "200"
	callTime      = 30 * time.Second
	// storedKept is as many as one round reads.
	storedKept = 10_000
)

// Listen reads what the webhooks did not bring, since Twilio gives one up within seconds.
func (a *adapter) Listen(ctx context.Context, host channels.Host) error {
	for round := 0; ; round++ {
		var lookBack time.Duration
		if round%roundsPerHour == 0 {
			lookBack = failureReach
		}
		if err := a.catchUp(ctx, host, time.Now(), lookBack); err != nil {
			return err
		}
		host.Report(true, "caught up")
		if !backoff.Sleep(ctx, roundPause) {
			return nil
		}
	}
}

// catchUp makes one round. The mark moves only after a whole one.
func (a *adapter) catchUp(ctx context.Context, host channels.Host, now time.Time, lookBack time.Duration) error {
	values, err := host.Values(ctx, markValue)
	if err != nil {
		return fmt.Errorf("read the mark: %w", err)
	}
	mark, err := time.Parse(time.RFC3339, values[markValue])
	if err != nil { // what was written before the first start is not answered
		if err := host.Save(ctx, markValue, now.UTC().Format(time.RFC3339)); err != nil {
			return fmt.Errorf("store the mark: %w", err)
		}
		return a.Probe(ctx)
	}
	if oldest := now.Add(-reach); mark.Before(oldest) {
		mark = oldest
		if err := tellOfGap(ctx, host, "what was written over seven days ago was not read"); err != nil {
			return err
		}
	}
	err = errors.Join(a.readMessages(ctx, host, mark, now), a.readFailures(ctx, host, mark.Add(-lookBack)))
	if err != nil {
		return err
	}
	if next := now.Add(-overlap); next.After(mark) {
		return host.Save(ctx, markValue, next.UTC().Format(time.RFC3339))
	}
	return nil
}

func (a *adapter) readMessages(ctx context.Context, host channels.Host, since, now time.Time) error {
	listed, cut, err := a.list(ctx, "To", since)
	if err == nil && cut {
		err = tellOfGap(ctx, host, "there were too many messages, so the earlier ones were not read")
	}
	for _, m := range slices.Backward(listed) {
		at, _ := time.Parse(time.RFC1123Z, m.Get("date_created").Str)
		mayBeOnItsWay := at.After(a.started) && now.Sub(at) < headStart
		if err == nil && m.Get("direction").Str == "inbound" && !mayBeOnItsWay {
			err = a.store(ctx, host, m, at)
		}
	}
	return err
}

func (a *adapter) store(ctx context.Context, host channels.Host, m gjson.Result, at time.Time) error {
	sid := m.Get("sid").Str
	if a.stored.Contains(sid) {
		return nil
	}
	ev := a.eventOf(sid, m.Get("from").Str, m.Get("body").Str, at)
	// Its webhook may have had more in its text. Under a scope of its own that is no conflict, and the twin finds it.
	ev.Scope, ev.Refs, ev.SoleParty = "listed", []string{ev.Thread.Key}, a.isWhatsApp()
	if m.Get("num_media").Int() > 0 {
		path := a.account() + "/Messages/" + url.PathEscape(sid) + "/Media"
		media, err := a.callInTime(ctx, path+".json")
		if err != nil {
			return err
		}
		for _, file := range media.Get("media_list").Array() {
			address := a.APIURL + path + "/" + url.PathEscape(file.Get("sid").Str)
			ev.Attachments = append(ev.Attachments, a.attachmentAt(address, file.Get("content_type").Str))
		}
		a.readCards(ctx, &ev)
	}
	if err := admit(ctx, host, withSomethingToRead(ev)); err != nil {
		return err
	}
	a.stored.Add(sid, struct{}{})
	return nil
}

// readFailures finds the replies that failed while their reports could not be taken.
func (a *adapter) readFailures(ctx context.Context, host channels.Host, since time.Time) error {
	listed, _, err := a.list(ctx, "From", since)
	for _, m := range listed {
		ev := reportEvent(m.Get("sid").Str, m.Get("status").Str, m.Get("error_code").String(), "")
		if err == nil && ev.Report.Progress == channels.Undelivered {
			err = admit(ctx, host, ev)
		}
	}
	return err
}

// list returns the messages that have the sender on one side, newest first.
func (a *adapter) list(ctx context.Context, side string, since time.Time) (all []gjson.Result, cut bool, err error) {
	query := url.Values{side: {a.From}, "DateSent>": {since.UTC().Format(time.RFC3339)}, "PageSize": {pageSize}}
	path := a.account() + "/Messages.json?" + query.Encode()
	for range maxPages {
		page, err := a.callInTime(ctx, path)
		if err != nil {
			return nil, false, fmt.Errorf("catch up with Twilio: %w", err)
		}
		for _, m := range page.Get("messages").Array() {
			if at, err := time.Parse(time.RFC1123Z, m.Get("date_created").Str); err == nil && !at.Before(since) {
				all = append(all, m)
			}
		}
		// A path that begins otherwise could lead the credentials to another host.
		if path = page.Get("next_page_uri").Str; !strings.HasPrefix(path, a.account()+"/") {
			return all, false, nil
		}
	}
	return all, true, nil
}

func (a *adapter) callInTime(ctx context.Context, path string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	return a.call(ctx, path, nil)
}

// tellOfGap puts a notice in quarantine, which alerts operators.
func tellOfGap(ctx context.Context, host channels.Host, what string) error {
	return admit(ctx, host, channels.Event{ID: what, Malformed: "while catching up, " + what + "; look in Twilio's logs"})
}

// admit fails only if the event must be offered again.
func admit(ctx context.Context, host channels.Host, ev channels.Event) error {
	_, err := host.Admit(ctx, ev)
	if _, refused := errors.AsType[*channels.Refusal](err); refused {
		return nil
	}
	return err
}
