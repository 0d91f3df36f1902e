package apptest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
)

// description is the served /openapi.json, which is the same for every gateway of a test binary.
var description struct {
	once   sync.Once
	router routers.Router
	err    error
}

func (c *Client) loadDescription() (routers.Router, error) {
	resp, err := c.HTTP.Get(c.URL + "/openapi.json")
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	doc, err := openapi3.NewLoader().LoadFromIoReader(resp.Body)
	if err != nil {
		return nil, err
	}
	// The document leaves room for later fields. Here, one that it does not name is a fault.
	for _, schema := range doc.Components.Schemas {
		schema.Value.AdditionalProperties.Has = new(false)
	}
	return legacy.NewRouter(doc)
}

// conforms checks a real answer against the description of its route.
func (c *Client) conforms(req *http.Request, resp *http.Response, body []byte) error {
	description.once.Do(func() { description.router, description.err = c.loadDescription() })
	if description.err != nil {
		return description.err
	}
	route, params, err := description.router.FindRoute(req)
	if err != nil {
		if resp.StatusCode >= http.StatusBadRequest {
			return nil
		}
		return errors.New("the route works but is not described")
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: req, PathParams: params, Route: route},
		Status:                 resp.StatusCode, Header: resp.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}
