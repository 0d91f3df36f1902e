package httpapi

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/labstack/echo/v4"
)

// The description is kept as one file for each group of routes.
//
//go:embed openapi/*.yaml
var openAPIParts embed.FS

func openAPI() echo.HandlerFunc {
	document := sync.OnceValues(assembleOpenAPI)
	return func(c echo.Context) error {
		body, err := document()
		if err != nil {
			return err
		}
		return send(c, http.StatusOK, "application/json", body)
	}
}

// yamlObject is a mapping of any shape.
type yamlObject = map[string]any

func assembleOpenAPI() ([]byte, error) {
	names, _ := fs.Glob(openAPIParts, "openapi/*.yaml") // fails only for a bad pattern
	whole := yamlObject{}
	for _, name := range names {
		var part yamlObject
		source, err := openAPIParts.ReadFile(name)
		if err == nil {
			err = yaml.Unmarshal(source, &part)
		}
		if err != nil {
			return nil, err
		}
		merge(whole, part)
	}
	return json.Marshal(whole)
}

func merge(whole, part yamlObject) {
	for key, value := range part {
		have, had := whole[key].(yamlObject)
		if more, ok := value.(yamlObject); had && ok {
			merge(have, more)
		} else {
			whole[key] = value
		}
	}
}
