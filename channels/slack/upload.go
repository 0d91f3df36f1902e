package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/remote"
)

const (
	maxUpload = 1_000_000_000
	// Slack shares a file a moment after it has answered. The next part waits for that, but no longer than shareWait.
	shareWait, firstSharePause = 5 * time.Second, 100 * time.Millisecond
	// shareTime is how long a file that is not in its thread may yet turn up there.
	shareTime = 30 * time.Second
	// uploadLife is how long an upload's note is kept.
	uploadLife = 24 * time.Hour
)

// upload is the stored note of a file that was about to be shared. A file's message
// takes no metadata, so only this lets Find know it.
type upload struct {
	file string
	at   stamp
}

func (u upload) String() string { return u.at.String() + " " + u.file }

func parseUpload(value string) upload {
	at, file, _ := strings.Cut(value, " ")
	return upload{file, parseStamp(at)}
}

// sendFile uploads a part's one file. Nobody sees it before the last step, so only that one can be in doubt.
func (a *adapter) sendFile(ctx context.Context, to route, p channels.Part) (channels.Sent, error) {
	id, err := a.handOver(ctx, p.Attachments[0])
	if err == nil {
		err = remote.Halted(ctx)
	}
	if err == nil {
		err = a.noteUpload(ctx, p.Key, id)
	}
	if err != nil {
		return channels.Sent{}, remote.NothingSent(err)
	}
	files, _ := json.Marshal([]map[string]string{{"id": id}}) // strings always marshal
	fields := url.Values{"files": {string(files)}, "channel_id": {to.Channel}}
	if to.Thread != "" {
		fields.Set("thread_ts", to.Thread)
	}
	if name := boldName(p); name != "" {
		fields.Set("initial_comment", name)
	}
	if _, err := a.ask(ctx, "files.completeUploadExternal", fields); err != nil {
		return channels.Sent{}, err
	}
	if ts := a.awaitShare(ctx, id); ts != "" {
		return sent(to, ts), nil
	}
	return channels.Sent{ID: id}, nil
}

// handOver gives Slack a file's bytes, and returns its id.
func (a *adapter) handOver(ctx context.Context, file channels.Attachment) (id string, err error) {
	fields := url.Values{"filename": {file.Name}, "length": {strconv.Itoa(len(file.Data))}}
	answer, err := a.ask(ctx, "files.getUploadURLExternal", fields)
	if err != nil {
		return "", err
	}
	id, address := answer.Get("file_id").String(), answer.Get("upload_url").String()
	if id == "" || !a.isAtSlack(address) {
		return "", channels.Fail(channels.Permanent, "the address given for the upload is not Slack's; check api_url")
	}
	// The address is its own credential, so the token stays here.
	header := http.Header{"Content-Type": {"application/octet-stream"}}
	request := httpcall.Request{Method: http.MethodPost, URL: address, Header: header, Body: file.Data}
	resp, err := remote.Do(ctx, a.client, request, maxAnswer)
	if err == nil && !resp.OK() {
		err = remote.Failure(resp, "Slack", time.Now())
	}
	return id, err
}

// awaitShare returns the ts of a file's message, or "" if Slack does not tell it in time.
func (a *adapter) awaitShare(ctx context.Context, id string) (ts string) {
	ctx, cancel := context.WithTimeout(ctx, shareWait)
	defer cancel()
	for pause := firstSharePause; ; pause *= 2 {
		answer, err := a.ask(ctx, "files.info", url.Values{"file": {id}})
		for _, rooms := range answer.Get("file.shares").ForEach {
			for _, shares := range rooms.ForEach {
				ts = cmp.Or(ts, shares.Get("0.ts").String())
			}
		}
		if ts != "" || err != nil || !backoff.Sleep(ctx, pause) {
			return ts
		}
	}
}

func (a *adapter) noteUpload(ctx context.Context, key, id string) error {
	if a.host.Save == nil {
		return nil
	}
	if err := a.host.Save(ctx, uploadPrefix+key, upload{id, stampAt(time.Now())}.String()); err != nil {
		failure := channels.Fail(channels.Temporary, "the gateway could not store the file's id just now")
		failure.Shortage = true
		return failure
	}
	return nil
}

// uploadOf returns the zero note for a part that has no file, or whose file never came to the last step.
func (a *adapter) uploadOf(ctx context.Context, p channels.Part) (upload, error) {
	if len(p.Attachments) == 0 {
		return upload{}, nil
	}
	if a.host.Values == nil {
		return upload{}, channels.Fail(channels.Permanent, "the file's id was not kept")
	}
	values, err := a.host.Values(ctx, uploadPrefix+p.Key)
	if err != nil {
		return upload{}, fmt.Errorf("read the file's id: %w", err)
	}
	return parseUpload(values[uploadPrefix+p.Key]), nil
}

// doubt says why a file that is not in its thread may have been shared all the same, if it may.
func (u upload) doubt(queued, now time.Time) error {
	switch {
	case u.file == "" && now.Sub(queued) > uploadLife:
		return channels.Fail(channels.Permanent, "the file's id is no longer kept, so it cannot be looked for")
	case u.file != "" && now.Sub(u.at.time()) < shareTime:
		return channels.Fail(channels.Temporary, "Slack may still be sharing the file")
	}
	return nil
}
