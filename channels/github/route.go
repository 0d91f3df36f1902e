package github

import (
	"encoding/json"
	"fmt"

	"chatgateway/channels"
)

// route says where a reply goes. It is stored with messages, so its JSON names must not change.
type route struct {
	Repository   string `json:"repository"`
	RepositoryID int64  `json:"repository_id,omitempty"`
	Number       int64  `json:"number"`
	Installation int64  `json:"installation,omitempty"`
	// ReviewThread is the id of the first comment of a review thread.
	ReviewThread int64 `json:"review_thread,omitempty"`
	// Discussion and Comment are node ids. Nested says that Comment is itself
	// a reply, which cannot be replied to.
	Discussion string `json:"discussion,omitempty"`
	Comment    string `json:"comment,omitempty"`
	Nested     bool   `json:"nested,omitempty"`
}

func (r route) encode() []byte {
	encoded, _ := json.Marshal(r)
	return encoded
}

func decodeRoute(encoded []byte) (r route, err error) {
	if json.Unmarshal(encoded, &r) != nil || !repositoryName.MatchString(r.Repository) {
		return r, channels.Fail(channels.Permanent, "the conversation has no GitHub thread to answer in")
	}
	return r, nil
}

func (r route) scope() scope {
	return scope{owner: "/repos/" + r.Repository, installation: r.Installation}
}

// listPath lists the comments among which a reply appears.
func (r route) listPath() string {
	if r.ReviewThread != 0 {
		return fmt.Sprintf("/repos/%s/pulls/%d/comments", r.Repository, r.Number)
	}
	return fmt.Sprintf("/repos/%s/issues/%d/comments", r.Repository, r.Number)
}

func (r route) postPath() string {
	if r.ReviewThread != 0 {
		return fmt.Sprintf("%s/%d/replies", r.listPath(), r.ReviewThread)
	}
	return r.listPath()
}

// key is the conversation's, and survives a repository's renaming. Issues and pull requests share one run of numbers.
func (r route) key() string {
	if r.Discussion != "" {
		return fmt.Sprintf("%d/discussions#%d", r.RepositoryID, r.Number)
	}
	return fmt.Sprintf("%d#%d", r.RepositoryID, r.Number)
}
