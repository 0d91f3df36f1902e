package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
)

type bulkRequest struct {
	IDs     []string `json:"ids"`
	All     bool     `json:"all"`
	Channel string   `json:"channel"`
}

type bulkResult struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Code   string `json:"code,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// listAll returns the ids of all that an action could take up, oldest first.
type listAll func(context.Context, *auth.Operator, views.WorkFilter) ([]string, error)

// ids returns what the request names, oldest first. all is nil for an action that takes only a list.
func (r bulkRequest) ids(c *call, all listAll) ([]string, error) {
	switch {
	case r.All && all != nil && len(r.IDs) == 0:
		return all(c.ctx, c.operator, views.WorkFilter{Channel: payload.Clip(r.Channel, maxFilter)})
	case !r.All && r.Channel == "" && len(r.IDs) > 0 && len(r.IDs) <= maxPage:
		// Ids of one kind differ only in their number.
		slices.SortStableFunc(r.IDs, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
		return r.IDs, nil
	case all == nil:
		return nil, channels.Refuse(channels.Malformed, "ids must list from 1 to %d ids", maxPage)
	default:
		const cure = `send either from 1 to %d ids, or "all": true and perhaps a channel`
		return nil, channels.Refuse(channels.Malformed, cure, maxPage)
	}
}

// inBulk works oldest first, so that messages and replies keep their order.
// If the store fails midway the request may be repeated whole.
func inBulk[T any](s *server, done string, all listAll, act actionByID[T]) func(*call) error {
	return func(c *call) error {
		var r bulkRequest
		if err := decode(s, c, &r); err != nil {
			return err
		}
		return actOnEach(c, r, done, all, act)
	}
}

func actOnEach[T any](c *call, r bulkRequest, done string, all listAll, act actionByID[T]) error {
	ids, err := r.ids(c, all)
	if err != nil {
		return err
	}
	items := make([]bulkResult, len(ids))
	for i, id := range ids {
		items[i] = bulkResult{ID: id, Status: done}
		if _, err := act(c.ctx, c.operator, id); err != nil {
			p := explain(err)
			if p == nil || p.Status >= http.StatusInternalServerError {
				return err
			}
			items[i].Status, items[i].Code, items[i].Detail = "refused", p.Code, p.Detail
		}
	}
	return answer(c, http.StatusOK, struct {
		Items []bulkResult `json:"items"`
	}{items})
}
