package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/remote"
)

const (
	maxFile = 25 << 20
	// stubPrefix marks the ref of a file that is known only by its id, as in a Slack Connect channel.
	stubPrefix = "id:"
)

func attachments(files gjson.Result) (all []channels.Attachment) {
	for _, file := range files.Array() {
		all = append(all, attachment(file))
	}
	return all
}

func attachment(file gjson.Result) channels.Attachment {
	a := channels.Attachment{
		Name: cmp.Or(file.Get("name").String(), "file"), ContentType: file.Get("mimetype").String(),
		Size: file.Get("size").Int(), Ref: file.Get("url_private").String(),
	}
	switch {
	case a.Ref == "" && file.Get("file_access").String() == "check_file_info":
		a.Ref = stubPrefix + file.Get("id").String()
	case a.Ref == "" || file.Get("is_external").Bool():
		a.Ref, a.Error = "", "Slack does not give this file out"
	case a.Size > maxFile:
		a.Ref, a.Error = "", "the file is over 25 MiB"
	}
	return a
}

// describeStubs fills in the files that are known only by their ids. Where that fails, Fetch tries again.
func (a *adapter) describeStubs(ctx context.Context, files []channels.Attachment) {
	for i, stub := range files {
		if id, isStub := strings.CutPrefix(stub.Ref, stubPrefix); isStub {
			if file, err := a.describeFile(ctx, id); err == nil {
				files[i] = file
			}
		}
	}
}

func (a *adapter) describeFile(ctx context.Context, id string) (channels.Attachment, error) {
	answer, err := a.ask(ctx, "files.info", url.Values{"file": {id}})
	return attachment(answer.Get("file")), err
}

// isAtSlack reports whether an address is on one of Slack's own hosts, or on that of api_url.
func (a *adapter) isAtSlack(link string) bool {
	address, err := url.Parse(link)
	if err != nil {
		return false
	}
	own := address.Scheme == "https" && strings.HasSuffix(address.Host, ".slack.com")
	return own || strings.HasPrefix(a.APIURL+"/", address.Scheme+"://"+address.Host+"/")
}

// Fetch downloads a private file. The token goes to Slack's own hosts only.
func (a *adapter) Fetch(ctx context.Context, ref string) ([]byte, error) {
	if id, isStub := strings.CutPrefix(ref, stubPrefix); isStub {
		file, err := a.describeFile(ctx, id)
		if err != nil {
			return nil, err
		}
		if file.Error != "" {
			return nil, errors.New(file.Error)
		}
		ref = file.Ref
	}
	if !a.isAtSlack(ref) {
		return nil, errors.New("the file is not kept by Slack")
	}
	request := httpcall.Request{Method: http.MethodGet, URL: ref, Header: a.authorization()}
	resp, err := remote.Do(ctx, a.client, request, maxFile)
	switch {
	case err != nil:
		return nil, err
	case !resp.OK():
		return nil, fmt.Errorf("Slack answered %s; "+
			"the file is gone, or the app lacks the scope files:read", resp.StatusLine())
	case resp.Cut:
		return nil, errors.New("the file broke off or is over 25 MiB")
	}
	return resp.Body, nil
}
