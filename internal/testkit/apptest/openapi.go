package apptest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"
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
	served, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	doc, err := loadStrictly(served)
	if err != nil {
		return nil, err
	}
	doc.Servers = nil // every test has its own address
	return legacy.NewRouter(doc)
}

// loadStrictly makes a fault of a field that the document does not name, where it leaves room for later ones.
func loadStrictly(served []byte) (*openapi3.T, error) {
	doc, err := openapi3.NewLoader().LoadFromData(served)
	if err != nil {
		return nil, err
	}
	for _, named := range doc.Components.Schemas {
		schema := named.Value
		// Each part would refuse the others' fields, so they become one.
		for _, part := range schema.AllOf {
			for name, property := range part.Value.Properties {
				schema.WithPropertyRef(name, property)
			}
			schema.Required = append(schema.Required, part.Value.Required...)
		}
		schema.AllOf = nil
		if len(schema.Properties) > 0 {
			schema.AdditionalProperties.Has = new(false)
		}
	}
	return doc, nil
}

// conforms checks a real answer against the description of its route.
func (c *Client) conforms(req *http.Request, resp *http.Response, body []byte) error {
	description.once.Do(func() { description.router, description.err = c.loadDescription() })
	if description.err != nil {
		return description.err
	}
	base, page, published := strings.Cut(strings.TrimPrefix(req.URL.Path, "/knowledge/"), "/")
	if published && base != "" {
		req = req.Clone(req.Context()) // OpenAPI has no parameter that holds slashes
		req.URL.Path, req.URL.RawPath = "/knowledge/"+base+"/"+path.Base(page), ""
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
